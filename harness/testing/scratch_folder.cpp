#include "harness/testing/scratch_folder.hpp"

#include <fstream>
#include <random>
#include <sstream>

#include "harness/base/support/text.hpp"

namespace headway {

ScratchFolder::ScratchFolder() {
  std::random_device random;
  while (true) {
    path_ = std::filesystem::temp_directory_path() / to_path("headway tëst 試験 " + std::to_string(random()));
    if (create_directory(path_)) return;
  }
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  remove_all(path_, ignored);
}

std::filesystem::path ScratchFolder::operator/(std::string_view name) const { return path_ / to_path(name); }

std::filesystem::path ScratchFolder::write(std::string_view name, std::string_view contents) const {
  std::filesystem::path file = *this / name;
  create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << contents;
  return file;
}

std::string ScratchFolder::read(std::string_view name) const {
  std::ostringstream contents;
  contents << std::ifstream(*this / name, std::ios::binary).rdbuf();
  return contents.str();
}

}  // namespace headway
