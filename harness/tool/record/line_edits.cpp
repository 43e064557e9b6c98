#include "harness/tool/record/line_edits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/support/text.hpp"

namespace headway {
namespace {

std::vector<std::string> lines_with_endings(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) lines.push_back(std::string(line) + "\n");
  lines.back().pop_back();
  if (lines.back().empty()) lines.pop_back();
  return lines;
}

}  // namespace

LineEdits::LineEdits(std::string_view text)
    : ending_(split(text, '\n').front().ends_with('\r') ? "\r\n" : "\n") {
  for (const std::string& line : lines_with_endings(text)) lines_.push_back({line, line});
}

void LineEdits::replace(int number, std::string text) { lines_.at(number).after = std::move(text); }

void LineEdits::insert_after(int number, const std::string& text) {
  lines_.at(number).inserted += replace_all(text, "\n", ending_);
}

std::string LineEdits::kept(const Line& line) const {
  const bool needs_ending = !line.after.empty() && !line.after.ends_with('\n') && !line.inserted.empty();
  return needs_ending ? line.after + ending_ : line.after;
}

std::string LineEdits::text() const {
  std::string text;
  for (const Line& line : lines_) text += kept(line) + line.inserted;
  return text;
}

std::string LineEdits::hunks() const {
  std::vector<std::string> rows;
  const auto add = [&](char sign, const std::string& text) {
    for (const std::string& line : lines_with_endings(text))
      rows.push_back(sign + line + (line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n"));
  };
  for (const Line& line : lines_) {
    const bool same = kept(line) == line.before;
    add(same ? ' ' : '-', line.before);
    add('+', same ? line.inserted : kept(line) + line.inserted);
  }
  const auto shown = [&](std::size_t at) {
    constexpr std::size_t context = 3;
    for (std::size_t row = at - std::min(at, context); row <= at + context && row < rows.size(); ++row) {
      if (rows[row].front() != ' ') return true;
    }
    return false;
  };
  const auto range = [](int passed, int count) {
    return fmt::format("{},{}", passed + std::min(count, 1), count);
  };

  std::string diff;
  int old_passed = 0;
  int new_passed = 0;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    std::string hunk;
    int old_count = 0;
    int new_count = 0;
    for (; at < rows.size() && shown(at); ++at) {
      hunk += rows[at];
      old_count += static_cast<int>(rows[at].front() != '+');
      new_count += static_cast<int>(rows[at].front() != '-');
    }
    if (!hunk.empty())
      diff +=
          fmt::format("@@ -{} +{} @@\n{}", range(old_passed, old_count), range(new_passed, new_count), hunk);
    old_passed += old_count + 1;
    new_passed += new_count + 1;
  }
  return diff;
}

}  // namespace headway
