#pragma once

#include <windows.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

// What the files of the Windows port share.
namespace headway::os {

std::wstring to_wide(std::string_view text);
std::string to_utf8(std::wstring_view text);

/// The system's wording of an error code.
std::string error_text(DWORD code);

/// Holds for this process and for those that it starts.
void silence_error_dialogs();

/// Empty where the system has no such folder.
std::filesystem::path known_folder(const GUID& id);

struct HandleCloser {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

/// Null for either of the two values by which Windows says "no handle".
inline Handle own(HANDLE handle) { return Handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle); }

/// os.hpp keeps handles as integers, to stay free of windows.h.
inline std::intptr_t to_integer(Handle handle) { return reinterpret_cast<std::intptr_t>(handle.release()); }
inline HANDLE to_handle(std::intptr_t handle) {
  return reinterpret_cast<HANDLE>(handle);  // NOLINT(performance-no-int-to-ptr)
}

/// Looks in System32 alone, and loads the library for good. Null where it is missing.
HMODULE system_library(const wchar_t* name);

/// "560.94" for a file of the version 32.0.15.6094, given the half that holds its last two numbers.
std::string nvidia_version(DWORD low_half);

/// Null where the library or the symbol is missing.
void* find_symbol(HMODULE library, const char* name);

template <class Function>
Function* system_function(const wchar_t* library, const char* name) {
  return reinterpret_cast<Function*>(find_symbol(system_library(library), name));
}

}  // namespace headway::os
