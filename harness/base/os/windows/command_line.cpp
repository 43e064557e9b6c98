#include "harness/base/os/windows/command_line.hpp"

#include <map>

#include "harness/base/os/os.hpp"
#include "harness/base/os/windows/win32.hpp"
#include "harness/base/support/text.hpp"

namespace headway::os {
namespace {

std::filesystem::path program_file(const std::filesystem::path& program) {
  for (const wchar_t* extension : {L".exe", L""}) {
    std::filesystem::path file = program.native() + extension;
    std::error_code unreadable;
    if (is_regular_file(file, unreadable)) return file.make_preferred();
  }
  return {};
}

/// Backslashes are special only ahead of a quote, the closing one included.
std::string quoted_argument(const std::string& argument) {
  if (!argument.empty() && argument.find_first_of(" \t\n\v\"") == std::string::npos) return argument;
  std::string quoted = "\"";
  std::size_t backslashes = 0;
  for (const char letter : argument) {
    if (letter == '"') quoted.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    quoted += letter;
  }
  return quoted.append(backslashes, '\\') + '"';
}

/// Windows ignores case in the names of variables, and wants them sorted that way.
struct VariableOrder {
  bool operator()(const std::wstring& left, const std::wstring& right) const {
    return CompareStringOrdinal(left.c_str(), -1, right.c_str(), -1, TRUE) == CSTR_LESS_THAN;
  }
};

}  // namespace

std::filesystem::path find_program(const std::filesystem::path& program) {
  if (program.has_parent_path()) return program_file(program);
  const std::string folders = replace_all(environment_variable("PATH").value_or(""), "\"", "");
  for (const std::string_view folder : split(folders, ';')) {
    if (folder.empty()) continue;
    std::filesystem::path file = program_file(to_path(folder) / program);
    if (!file.empty()) return file;
  }
  return {};
}

std::wstring command_line(const std::filesystem::path& program, const std::vector<std::string>& arguments) {
  std::wstring line = L'"' + program.native() + L'"';  // the first word has no escapes
  for (const std::string& argument : arguments) line += L' ' + to_wide(quoted_argument(argument));
  return line;
}

std::wstring environment_block(const Environment& changes) {
  std::map<std::wstring, std::wstring, VariableOrder> variables;
  const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> inherited(GetEnvironmentStringsW(),
                                                                               &FreeEnvironmentStringsW);
  for (const wchar_t* next = inherited.get(); next != nullptr && *next != L'\0';) {
    const std::wstring entry = next;
    next += entry.size() + 1;
    const std::size_t equals = entry.find(L'=', 1);  // "=C:" names a drive's current folder
    if (equals != std::wstring::npos) variables[entry.substr(0, equals)] = entry.substr(equals + 1);
  }
  for (const auto& [name, value] : changes) variables[to_wide(name)] = to_wide(value);

  std::wstring block;
  for (const auto& [name, value] : variables) block.append(name).append(L"=").append(value).push_back(L'\0');
  return block + L'\0';
}

}  // namespace headway::os
