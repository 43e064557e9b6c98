#include "harness/base/support/input_file.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>

#include "harness/base/support/error.hpp"
#include "harness/base/support/text.hpp"

namespace headway {

std::string read_input_file(const std::filesystem::path& path, Mebibytes limit) {
  const auto refusal = [&](std::string_view cause) {
    return InputError(fmt::format("{}: {}", to_text(path), cause));
  };
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (!exists(status)) throw refusal(error ? error.message() : "no such file");
  // Opening a pipe could block for ever.
  if (!is_regular_file(status)) throw refusal("not a regular file");

  const auto size = static_cast<std::size_t>(std::filesystem::file_size(path));
  const auto mebibytes = static_cast<std::size_t>(limit);
  if (size > mebibytes * 1024 * 1024)
    throw refusal(fmt::format("larger than the limit of {} MiB", mebibytes));

  std::string text(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.read(text.data(), static_cast<std::streamsize>(size))) {
    throw refusal("cannot be read: " + std::generic_category().message(errno));
  }
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || text.find('\0') != std::string::npos) {
    throw refusal("UTF-16 or binary data; save it as UTF-8");
  }
  if (trim(text).empty() || trim(text) == "\xEF\xBB\xBF") throw refusal("the file is empty");
  return text;
}

}  // namespace headway
