#include <fcntl.h>
#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "harness/base/os/os.hpp"

namespace headway::os {
namespace {

std::string first_line(const std::filesystem::path& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

template <class Predicate>
bool any_entry(const std::filesystem::path& folder, const Predicate& predicate) {
  std::error_code unreadable;
  return std::ranges::any_of(std::filesystem::directory_iterator(folder, unreadable), predicate);
}

std::string distribution() {
  constexpr std::string_view key = "PRETTY_NAME=";
  std::ifstream file("/etc/os-release");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(key)) return replace_all(line.substr(key.size()), "\"", "");
  }
  return std::string(unknown_fact);
}

utsname system_names() {
  utsname names{};
  uname(&names);
  return names;
}

}  // namespace

Facts host_facts() {
  const std::string release = system_names().release;
  std::error_code unreadable;
  // A custom WSL2 kernel has another release name, but still the device that leads to the Windows driver.
  const bool wsl2 = lowercase(release).find("microsoft-standard") != std::string::npos ||
                    std::filesystem::exists("/dev/dxg", unreadable);
  Facts facts;
  facts["os"] = wsl2 ? "wsl2" : "linux";
  facts["os_name"] = distribution();
  // What follows the numbers is free text, and can name the machine that built the kernel.
  facts["os_version"] = release.substr(0, release.find_first_not_of("0123456789."));
  return facts;
}

std::string display_system() {
  if (host_facts().at("os") == "wsl2") return "desktop";
  std::string session = environment_variable("XDG_SESSION_TYPE").value_or("");
  if (session == "x11" || session == "wayland") return session;
  // Over ssh the session says nothing about the machine's own screen.
  const auto is_running = [](std::string_view server) {
    return any_entry("/proc",
                     [&](const auto& process) { return first_line(process.path() / "comm") == server; });
  };
  if (is_running("Xorg")) return "x11";
  return is_running("Xwayland") ? "wayland" : std::string(unknown_fact);
}

std::optional<bool> hardware_scheduling(const std::array<char, 8>& /*luid*/) { return std::nullopt; }

bool gpus_are_withheld(const std::filesystem::path& root) {
  const auto is_open_gpu = [](const auto& node) {
    const std::string name = to_text(node.path().filename());
    // access() asks the job's device cgroup too, and wakes no GPU.
    return name != "nvidia" && name.substr(0, name.find_last_not_of("0123456789") + 1) == "nvidia" &&
           access(node.path().c_str(), R_OK | W_OK) == 0;
  };
  std::error_code unreadable;
  const bool loaded =
      exists(root / "sys/module/nvidia", unreadable) || exists(root / "proc/driver/nvidia", unreadable);
  return loaded && !any_entry(root / "dev", is_open_gpu);
}

bool has_nvidia_hardware() {
  return any_entry("/sys/bus/pci/devices", [](const auto& device) {
    return first_line(device.path() / "vendor") == "0x10de" &&
           first_line(device.path() / "class").starts_with("0x03");
  });
}

std::vector<std::string> private_names() {
  const std::string host = system_names().nodename;
  std::vector<std::string> names = {host, std::string(split(host, '.').front())};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the supervisor has one thread
  if (const passwd* user = getpwuid(geteuid())) names.emplace_back(user->pw_name);
  return names;
}

std::filesystem::path kernel_log_path() { return "/dev/kmsg"; }

LogTail::LogTail(const std::filesystem::path& path)
    : handle_(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
  if (handle_ >= 0) lseek(static_cast<int>(handle_), 0, SEEK_END);
}

LogTail::~LogTail() {
  if (handle_ >= 0) close(static_cast<int>(handle_));
}

std::string LogTail::read() const {
  constexpr std::size_t most = 1 << 20;
  std::string added;
  std::array<char, 8192> record{};
  while (handle_ >= 0 && added.size() < most) {
    const ssize_t size = ::read(static_cast<int>(handle_), record.data(), record.size());
    if (size < 0 && errno == EPIPE) continue;  // the kernel overwrote some records
    if (size <= 0) break;
    added.append(record.data(), static_cast<std::size_t>(size));
  }
  return added;
}

}  // namespace headway::os
