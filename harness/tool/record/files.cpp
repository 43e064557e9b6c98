#include "harness/tool/record/files.hpp"

#include "harness/base/os/os.hpp"
#include "harness/base/support/error.hpp"
#include "harness/base/support/input_file.hpp"

namespace headway {
namespace {

void put_file(const std::filesystem::path& path, const std::optional<std::string>& bytes) {
  if (!bytes) {
    if (!is_symlink(path)) os::discard_file(path);  // what a link leads to may serve others
    return;
  }
  std::error_code told_by_the_write;
  create_directories(path.parent_path(), told_by_the_write);
  os::write_file(path, *bytes);
}

}  // namespace

FolderContents read_contents(const Platforms& platforms) {
  FolderContents contents;
  for (const PlatformFile& file : platforms.files)
    contents[file.name] = read_file(platforms.folder / to_path(file.name));
  std::error_code none_yet;
  for (const auto& item : std::filesystem::directory_iterator(platforms.folder / "runs", none_yet)) {
    const std::string name = to_text(item.path().filename());
    if (lowercase(name).ends_with(".json"))
      contents["runs/" + name] = item.is_regular_file() ? read_file(item.path()) : "";
  }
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
      if ((exists(path) ? std::optional(read_file(path)) : std::nullopt) != before)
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
