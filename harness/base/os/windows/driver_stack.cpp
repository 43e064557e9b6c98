#include "harness/base/os/windows/win32.hpp"
// The rest need windows.h first.
#include <fmt/format.h>

#include "harness/base/os/os.hpp"

namespace headway::os {

std::string nvidia_version(DWORD low_half) {
  const unsigned digits = (HIWORD(low_half) % 10U * 10000U) + LOWORD(low_half);
  return fmt::format("{}.{:02}", digits / 100, digits % 100);
}

DriverStack driver_stack() {
  std::array<wchar_t, 1024> path{};
  HMODULE library = system_library(L"nvcuda.dll");
  if (library == nullptr || GetModuleFileNameW(library, path.data(), static_cast<DWORD>(path.size())) == 0)
    return {};
  std::vector<char> resource(GetFileVersionInfoSizeW(path.data(), nullptr));
  void* fixed = nullptr;
  UINT size = 0;
  if (resource.empty() ||
      GetFileVersionInfoW(path.data(), 0, static_cast<DWORD>(resource.size()), resource.data()) == FALSE ||
      VerQueryValueW(resource.data(), L"\\", &fixed, &size) == FALSE || size < sizeof(VS_FIXEDFILEINFO)) {
    return {};
  }
  return {.version = nvidia_version(static_cast<const VS_FIXEDFILEINFO*>(fixed)->dwFileVersionLS)};
}

}  // namespace headway::os
