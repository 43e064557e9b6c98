#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <fstream>
#include <span>
#include <sstream>

#include "harness/base/os/os.hpp"

namespace headway::os {
namespace {

struct LoadedLibrary {
  std::string path;
  std::vector<std::string_view> constants;  ///< Its read-only segments.
  std::string_view symbol_names;            ///< Of what it defines or uses, each ending in a zero byte.
};

std::string_view memory_at(ElfW(Addr) address, std::size_t size) {
  return {reinterpret_cast<const char*>(address), size};  // NOLINT(performance-no-int-to-ptr)
}

std::string_view symbol_names_in(ElfW(Addr) base, const ElfW(Phdr) & dynamic) {
  ElfW(Addr) address = 0;
  std::size_t size = 0;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  for (const auto* tag = reinterpret_cast<const ElfW(Dyn)*>(base + dynamic.p_vaddr); tag->d_tag != DT_NULL;
       ++tag) {
    if (tag->d_tag == DT_STRTAB) address = tag->d_un.d_ptr;
    if (tag->d_tag == DT_STRSZ) size = tag->d_un.d_val;
  }
  return memory_at(address < base ? base + address : address, size);  // not every loader relocates it
}

std::vector<LoadedLibrary> loaded_libraries() {
  std::vector<LoadedLibrary> libraries;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* list) {
        LoadedLibrary library{info->dlpi_name};
        for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
          if (segment.p_type == PT_DYNAMIC) library.symbol_names = symbol_names_in(info->dlpi_addr, segment);
          if (segment.p_type == PT_LOAD && (segment.p_flags & (PF_R | PF_W)) == PF_R)
            library.constants.push_back(memory_at(info->dlpi_addr + segment.p_vaddr, segment.p_filesz));
        }
        static_cast<std::vector<LoadedLibrary>*>(list)->push_back(std::move(library));
        return 0;
      },
      &libraries);
  return libraries;
}

std::string library_name(const std::string& path) { return to_text(to_path(path).filename()); }

/// The "595.45.04" that the text starts with. The 1.1 of an ordinary library version is no driver's.
std::string leading_driver_version(std::string_view text) {
  const std::string_view version = text.substr(0, text.find_first_not_of("0123456789."));
  return version.find('.') == 3 && !version.ends_with('.') ? std::string(version) : "";
}

/// NVIDIA puts it in the file's name. A copy under another name still spells it in the path of its profiles.
std::string libcuda_version(const LoadedLibrary& library) {
  const auto after = [](std::string_view text, std::string_view prefix) {
    const std::size_t at = text.find(prefix);
    return at == std::string_view::npos ? "" : leading_driver_version(text.substr(at + prefix.size(), 16));
  };
  std::error_code gone;
  std::string version = after(to_text(canonical(to_path(library.path), gone).filename()), "libcuda.so.");
  for (const std::string_view segment : library.constants) {
    if (version.empty()) version = after(segment, "/usr/share/nvidia/nvidia-application-profiles-");
  }
  return version;
}

bool defines(const LoadedLibrary& library, const std::string& symbol) {
  void* const handle = dlopen(library.path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return false;
  Dl_info home{};
  const bool own = dladdr(dlsym(handle, symbol.c_str()), &home) != 0 && library.path == home.dli_fname;
  dlclose(handle);
  return own;
}

bool is_cuda_name(std::string_view symbol) {
  const std::size_t capital = symbol.find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  return capital != std::string_view::npos &&
         (symbol.substr(0, capital) == "cu" || symbol.substr(0, capital) == "cuda");
}

bool interposes(const LoadedLibrary& library) {
  // The static runtime finds the driver with the first three, and the driver reaches the kernel with the
  // last.
  const auto means = std::to_array<std::string_view>({"dlopen", "dlsym", "dlvsym", "ioctl"});
  const auto is_defined = [&](std::string_view symbol) { return defines(library, std::string(symbol)); };
  return std::ranges::any_of(means, is_defined) ||
         std::ranges::any_of(split(library.symbol_names, '\0'), [&](std::string_view symbol) {
           return is_cuda_name(symbol) && is_defined(symbol);
         });
}

std::set<std::string> library_names_in(const std::string& list) {
  std::set<std::string> names;
  std::istringstream paths(replace_all(list, ":", " "));
  for (std::string path; paths >> path;) names.insert(library_name(path));
  return names;
}

std::set<std::string> preloaded_names() {
  std::ostringstream for_all;
  for_all << std::ifstream("/etc/ld.so.preload").rdbuf();
  // The loader splits at spaces, so a path that has one is never loaded.
  return library_names_in(environment_variable("LD_PRELOAD").value_or("") + " " + for_all.str());
}

}  // namespace

DriverStack driver_stack() {
  driver_symbol(DriverLibrary::cuda, "cuInit");  // which loads it
  // An auditor lives apart from the program's libraries, and may redirect any call.
  DriverStack stack{.interposers = library_names_in(environment_variable("LD_AUDIT").value_or(""))};
  const std::set<std::string> preloaded = preloaded_names();
  std::set<std::string> namesakes;
  for (const LoadedLibrary& library : loaded_libraries()) {
    const std::string name = library_name(library.path);
    const bool has_drivers_name = name.starts_with("libcuda.so");
    if (const std::string version = has_drivers_name ? libcuda_version(library) : ""; !version.empty()) {
      if (stack.version.empty()) stack.version = version;
    } else if (preloaded.contains(name)) {
      (interposes(library) ? stack.interposers : stack.preloaded).insert(name);
    } else if (has_drivers_name && !library.path.starts_with("/usr/lib/wsl/")) {  // WSL's own loader
      namesakes.insert(name);
    }
  }
  // On its own, one that tells no version may well be the driver, as on Jetson.
  if (!stack.version.empty()) stack.interposers.merge(namesakes);
  return stack;
}

}  // namespace headway::os
