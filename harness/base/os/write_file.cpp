#include <fmt/format.h>

#include "harness/base/os/file_writes.hpp"
#include "harness/base/os/os.hpp"
#include "harness/base/support/error.hpp"

namespace headway::os {
namespace {

void need_written(const std::filesystem::path& path, const WriteFailure& failure) {
  if (failure) throw InputError(fmt::format("{}: cannot write: {}", to_text(path), *failure));
}

/// The regular file at the end of any links, which need not exist yet. Empty for a pipe or a device.
std::optional<std::filesystem::path> replaceable_file(std::filesystem::path path) {
  std::error_code error;
  const auto type = status(path, error).type();
  if (type == std::filesystem::file_type::directory) need_written(path, "it is a folder");
  if (type == std::filesystem::file_type::none)
    need_written(path, error.message());  // as for a loop of links
  if (type != std::filesystem::file_type::regular && type != std::filesystem::file_type::not_found)
    return std::nullopt;
  while (is_symlink(path, error)) {
    // /dev/stdout leads here. The file behind it is open elsewhere, and a new one would not be.
    if (to_text(canonical(path.parent_path(), error)).starts_with("/proc/")) return std::nullopt;
    path = path.parent_path() / read_symlink(path);
  }
  return path;
}

/// The next contents of a file, beside it. The next write clears away one that a kill has left.
class Draft {
 public:
  explicit Draft(const std::filesystem::path& file) : path_(draft_of(file)) { discard(); }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { discard(); }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  void discard() const {
    std::error_code none;
    remove(path_, none);
  }

  std::filesystem::path path_;
};

}  // namespace

std::filesystem::path draft_of(const std::filesystem::path& file) {
  return file.parent_path() / (".headway-draft-" + digest_of(to_text(file.filename())));
}

void write_file(const std::filesystem::path& path, std::string_view contents) {
  const auto file = replaceable_file(path);
  if (!file) {
    need_written(path, write_into(path, contents));
    return;
  }
  const Draft draft(*file);
  need_written(path, create_durably(draft.path(), contents));
  std::error_code tolerated;  // a new file, or a file system without permissions
  if (const auto old = status(*file, tolerated); exists(old))
    permissions(draft.path(), old.permissions(), tolerated);
  need_written(path, move_durably(draft.path(), *file));
}

void check_can_write(const std::filesystem::path& path) {
  if (const auto file = replaceable_file(path)) need_written(path, create_durably(Draft(*file).path(), ""));
}

void discard_file(const std::filesystem::path& path) {
  std::error_code error;
  if (!is_regular_file(path, error)) return;
  if (is_symlink(path, error)) {
    write_file(path, "");
  } else if (!remove(path, error)) {
    throw InputError(fmt::format("{}: cannot remove: {}", to_text(path), error.message()));
  }
}

}  // namespace headway::os
