#include "harness/base/os/windows/win32.hpp"

#include <fmt/format.h>
#include <objbase.h>
#include <shlobj.h>

#include <array>

#include "harness/base/support/text.hpp"

namespace headway::os {

std::wstring to_wide(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), wide.data(),
                                  static_cast<int>(wide.size())));
  return wide;
}

std::string to_utf8(std::wstring_view text) {
  constexpr std::size_t most_bytes_per_unit = 3;
  std::string utf8(text.size() * most_bytes_per_unit, '\0');
  utf8.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), utf8.data(),
                                  static_cast<int>(utf8.size()), nullptr, nullptr));
  return utf8;
}

// std::system_category answers in the ANSI code page, which is not UTF-8.
std::string error_text(DWORD code) {
  std::array<wchar_t, 512> buffer{};
  const DWORD size = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, code,
                                    0, buffer.data(), static_cast<DWORD>(buffer.size()), nullptr);
  if (size == 0) return fmt::format("Windows error {}", code);
  std::string text(trim(to_utf8({buffer.data(), size})));
  if (text.ends_with('.')) text.pop_back();
  return replace_all(text, "%1", "it");
}

void silence_error_dialogs() {
  SetErrorMode(GetErrorMode() | SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
}

std::filesystem::path known_folder(const GUID& id) {
  wchar_t* name = nullptr;
  const HRESULT result = SHGetKnownFolderPath(id, 0, nullptr, &name);
  const std::unique_ptr<void, decltype(&CoTaskMemFree)> owner(name, &CoTaskMemFree);
  return SUCCEEDED(result) ? name : L"";
}

HMODULE system_library(const wchar_t* name) {
  return LoadLibraryExW(name, nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
}

void* find_symbol(HMODULE library, const char* name) {
  return library == nullptr ? nullptr : reinterpret_cast<void*>(GetProcAddress(library, name));
}

}  // namespace headway::os
