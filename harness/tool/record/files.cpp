#include "harness/tool/record/files.hpp"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "harness/base/os/os.hpp"
#include "harness/base/support/error.hpp"

namespace headway {
namespace {

/// Writes through a link, and keeps the file's permissions.
void put_file(const std::filesystem::path& path, const std::optional<std::string>& bytes) {
  std::error_code error;
  if (bytes) {
    const auto target = is_symlink(path) ? canonical(path) : path;
    const auto old = status(target);
    create_directories(target.parent_path(), error);
    os::replace_file(target, *bytes);
    if (exists(old)) permissions(target, old.permissions(), error);
  } else if (!remove(path, error) && error) {
    throw InputError(fmt::format("{}: cannot remove: {}", to_text(path), error.message()));
  }
}

}  // namespace

std::string read_recordable_file(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file)
    throw InputError(
        fmt::format("{}: cannot be read: {}", to_text(path), std::generic_category().message(errno)));
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

FolderContents read_contents(const Platforms& platforms) {
  FolderContents contents;
  for (const PlatformFile& file : platforms.files)
    contents[file.name] = read_recordable_file(platforms.folder / to_path(file.name));
  std::error_code none_yet;
  for (const auto& item : std::filesystem::directory_iterator(platforms.folder / "runs", none_yet))
    contents["runs/" + to_text(item.path().filename())] =
        item.is_regular_file() ? read_recordable_file(item.path()) : "";
  return contents;
}

void apply_changes(const std::filesystem::path& folder, const FolderContents& contents,
                   const std::vector<FileChange>& changes) {
  std::vector<FileChange> undoing;
  try {
    for (const FileChange& change : changes) {
      const std::filesystem::path path = folder / to_path(change.path);
      const auto before =
          contents.contains(change.path) ? std::optional(contents.at(change.path)) : std::nullopt;
      if ((exists(path) ? std::optional(read_recordable_file(path)) : std::nullopt) != before)
        throw InputError(to_text(path) + ": changed by another program meanwhile; record again");
      put_file(path, change.after);
      undoing.push_back({change.path, before});
    }
  } catch (...) {
    for (; !undoing.empty(); undoing.pop_back())
      put_file(folder / to_path(undoing.back().path), undoing.back().after);
    throw;
  }
}

}  // namespace headway
