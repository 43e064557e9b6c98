#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace headway::os {

/// A program and its arguments, as exec takes them.
class ArgumentList {
 public:
  ArgumentList(const std::filesystem::path& program, const std::vector<std::string>& arguments)
      : words_{program.string()} {
    words_.insert(words_.end(), arguments.begin(), arguments.end());
    for (std::string& word : words_) pointers_.push_back(word.data());
    pointers_.push_back(nullptr);
  }
  ArgumentList(const ArgumentList&) = delete;
  ArgumentList& operator=(const ArgumentList&) = delete;

  [[nodiscard]] char** data() { return pointers_.data(); }

 private:
  std::vector<std::string> words_;
  std::vector<char*> pointers_;
};

}  // namespace headway::os
