#include "harness/base/os/windows/win32.hpp"
// The rest need windows.h first.
#include <fmt/format.h>
#include <setupapi.h>

#include <bit>

#include "harness/base/os/os.hpp"

namespace headway::os {
namespace {

/// GetVersionEx reports whatever version the program's manifest asks for.
std::optional<OSVERSIONINFOW> windows_version() {
  const auto get_version = system_function<LONG WINAPI(OSVERSIONINFOW*)>(L"ntdll.dll", "RtlGetVersion");
  OSVERSIONINFOW version{.dwOSVersionInfoSize = sizeof(OSVERSIONINFOW)};
  if (get_version == nullptr || get_version(&version) != 0) return std::nullopt;
  return version;
}

std::string product_name(DWORD build) {
  // Wine poses as Windows, and what it does is no evidence about Windows.
  if (const auto wine_version = system_function<const char*()>(L"ntdll.dll", "wine_get_version")) {
    return fmt::format("Wine {}", wine_version());
  }
  std::array<wchar_t, 256> name{};
  DWORD size = sizeof name;
  if (RegGetValueW(HKEY_LOCAL_MACHINE, LR"(SOFTWARE\Microsoft\Windows NT\CurrentVersion)", L"ProductName",
                   RRF_RT_REG_SZ, nullptr, name.data(), &size) != ERROR_SUCCESS) {
    return std::string(unknown_fact);
  }
  // Windows 11 kept its predecessor's name in the registry.
  constexpr DWORD first_windows_11 = 22000;
  const std::string product = to_utf8(name.data());
  return build < first_windows_11 ? product : replace_all(product, "Windows 10", "Windows 11");
}

std::string tdr_setting(const wchar_t* name, DWORD documented_default) {
  DWORD value = 0;
  DWORD size = sizeof value;
  const LSTATUS status =
      RegGetValueW(HKEY_LOCAL_MACHINE, LR"(System\CurrentControlSet\Control\GraphicsDrivers)", name,
                   RRF_RT_REG_DWORD, nullptr, &value, &size);
  if (status == ERROR_FILE_NOT_FOUND) return std::to_string(documented_default);
  return status == ERROR_SUCCESS ? std::to_string(value) : std::string(unknown_fact);
}

// From d3dkmthk.h, which MinGW lacks.
namespace d3dkmt {

struct OpenAdapterFromLuid {
  LUID luid;
  UINT adapter;
};

struct QueryAdapterInfo {
  UINT adapter;
  UINT type;
  void* data;
  UINT size;
};

struct CloseAdapter {
  UINT adapter;
};

constexpr UINT wddm_2_7_caps = 70;
constexpr UINT hardware_scheduling_enabled = 1U << 1U;

template <class Request>
bool call(const char* name, Request& request) {
  const auto function = system_function<LONG WINAPI(Request*)>(L"gdi32.dll", name);
  return function != nullptr && function(&request) == 0;
}

}  // namespace d3dkmt

/// The bus supplies these ids, so they are there without a driver. Class 03 is a display controller.
bool is_nvidia_gpu(HDEVINFO devices, SP_DEVINFO_DATA& device) {
  std::array<wchar_t, 2048> ids{};
  return SetupDiGetDeviceRegistryPropertyW(devices, &device, SPDRP_COMPATIBLEIDS, nullptr,
                                           reinterpret_cast<BYTE*>(ids.data()), sizeof ids,
                                           nullptr) != FALSE &&
         std::wstring_view(ids.data(), ids.size()).find(L"VEN_10DE&CC_03") != std::wstring_view::npos;
}

}  // namespace

Facts host_facts() {
  Facts facts;
  facts["os"] = "windows";
  if (const auto version = windows_version()) {
    facts["os_name"] = product_name(version->dwBuildNumber);
    facts["os_version"] =
        fmt::format("{}.{}.{}", version->dwMajorVersion, version->dwMinorVersion, version->dwBuildNumber);
  }
  facts["tdr_level"] = tdr_setting(L"TdrLevel", 3);
  facts["tdr_delay"] = tdr_setting(L"TdrDelay", 2);
  return facts;
}

std::string display_system() { return "desktop"; }

std::optional<bool> hardware_scheduling(const std::array<char, 8>& luid) {
  d3dkmt::OpenAdapterFromLuid opening{.luid = std::bit_cast<LUID>(luid)};
  if (!d3dkmt::call("D3DKMTOpenAdapterFromLuid", opening)) return std::nullopt;
  UINT caps = 0;
  d3dkmt::QueryAdapterInfo query{.adapter = opening.adapter,
                                 .type = d3dkmt::wddm_2_7_caps,
                                 .data = &caps,
                                 .size = sizeof caps};
  const bool answered = d3dkmt::call("D3DKMTQueryAdapterInfo", query);
  d3dkmt::CloseAdapter closing{.adapter = opening.adapter};
  d3dkmt::call("D3DKMTCloseAdapter", closing);
  if (!answered) return std::nullopt;
  return (caps & d3dkmt::hardware_scheduling_enabled) != 0;
}

bool gpus_are_withheld(const std::filesystem::path& /*root*/) { return false; }

bool has_nvidia_hardware() {
  HDEVINFO devices = SetupDiGetClassDevsW(nullptr, L"PCI", nullptr, DIGCF_ALLCLASSES | DIGCF_PRESENT);
  if (devices == INVALID_HANDLE_VALUE) return false;
  const std::unique_ptr<void, decltype(&SetupDiDestroyDeviceInfoList)> owner(devices,
                                                                             &SetupDiDestroyDeviceInfoList);
  SP_DEVINFO_DATA device{.cbSize = sizeof(SP_DEVINFO_DATA)};
  for (DWORD index = 0; SetupDiEnumDeviceInfo(devices, index, &device) != FALSE; ++index) {
    if (is_nvidia_gpu(devices, device)) return true;
  }
  return false;
}

std::vector<std::string> private_names() {
  std::vector<std::string> names;
  std::array<wchar_t, 512> name{};
  for (const auto form : {ComputerNameDnsFullyQualified, ComputerNameDnsHostname, ComputerNameNetBIOS}) {
    auto size = static_cast<DWORD>(name.size());
    if (GetComputerNameExW(form, name.data(), &size) != FALSE) names.push_back(to_utf8(name.data()));
  }
  auto size = static_cast<DWORD>(name.size());
  if (GetUserNameW(name.data(), &size) != FALSE) names.push_back(to_utf8(name.data()));
  return names;
}

// The driver writes to the event log, which is not a file of text.
std::filesystem::path kernel_log_path() { return {}; }

LogTail::LogTail(const std::filesystem::path& path)
    : handle_(to_integer(
          own(CreateFileW(path.c_str(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                          nullptr, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, nullptr)))) {
  if (handle_ != 0) SetFilePointerEx(to_handle(handle_), {}, nullptr, FILE_END);
}

LogTail::~LogTail() {
  if (handle_ != 0) CloseHandle(to_handle(handle_));
}

std::string LogTail::read() const {
  if (handle_ == 0) return {};
  constexpr DWORD most = 1 << 20;
  std::string added(most, '\0');
  DWORD size = 0;
  added.resize(ReadFile(to_handle(handle_), added.data(), most, &size, nullptr) == FALSE ? 0 : size);
  return added;
}

}  // namespace headway::os
