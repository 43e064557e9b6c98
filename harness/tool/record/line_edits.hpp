#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace headway {

/// Changes to a text, by its original line numbers from 1. Every other byte stays, and new lines end as the
/// text's first line does.
class LineEdits {
 public:
  explicit LineEdits(std::string_view text);

  [[nodiscard]] int size() const { return static_cast<int>(lines_.size()) - 1; }
  /// The original, with its line ending.
  [[nodiscard]] const std::string& line(int number) const { return lines_.at(number).before; }

  /// `text` brings its own line ending; an empty one removes the line.
  void replace(int number, std::string text);
  /// `text` is whole lines that end in "\n". Line 0 is the start.
  void insert_after(int number, const std::string& text);

  [[nodiscard]] std::string text() const;
  /// The hunks of a unified diff; empty if nothing changed.
  [[nodiscard]] std::string hunks() const;

 private:
  struct Line {
    std::string before;
    std::string after;
    std::string inserted;
  };

  [[nodiscard]] std::string kept(const Line& line) const;

  std::vector<Line> lines_{1};
  std::string ending_;
};

}  // namespace headway
