#include "harness/tool/run/privacy.hpp"

#include <algorithm>
#include <cctype>

namespace headway {
namespace {

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

bool begins_absolute_path(std::string_view text) {
  const bool drive = text.size() > 3 && std::isalpha(static_cast<unsigned char>(text[0])) != 0 &&
                     text[1] == ':' && (text[2] == '\\' || text[2] == '/');
  const bool root = text.size() > 1 && text[0] == '/' &&
                    (is_word_letter(text[1]) || text[1] == '.' || static_cast<unsigned char>(text[1]) > 0x7F);
  return drive || root || text.starts_with("file://") || text.starts_with(R"(\\)");
}

constexpr std::string_view delimiters = " \t\r\n\"'`()[]{}<>=,;|";

/// Only quotes show where a path with spaces ends.
std::size_t path_end(std::string_view text, std::size_t start) {
  constexpr std::size_t longest_path = 4096;
  if (start > 0 && (text[start - 1] == '"' || text[start - 1] == '\'')) {
    const std::string_view rest = text.substr(start, longest_path);
    const std::size_t stop = rest.find_first_of(std::string{text[start - 1], '\n'});
    if (stop != std::string_view::npos && rest[stop] != '\n') return start + stop;
  }
  return text.find_first_of(delimiters, start);
}

std::string without_paths(std::string_view text) {
  std::string kept;
  for (std::size_t at = 0; at < text.size();) {
    const bool at_word_start =
        at == 0 || text[at - 1] == ':' || delimiters.find(text[at - 1]) != std::string_view::npos;
    if (!at_word_start || !begins_absolute_path(text.substr(at))) {
      kept += text[at++];
      continue;
    }
    const std::string_view path = text.substr(at, path_end(text, at) - at);
    kept.append("...").append(path.substr(path.find_last_of("/\\")));
    at += path.size();
  }
  return kept;
}

std::string without_uuids(std::string text) {
  constexpr std::size_t uuid_size = 36;
  for (const std::string_view prefix : {"GPU-", "MIG-"}) {
    for (auto at = text.find(prefix); at != std::string::npos; at = text.find(prefix, at + 1)) {
      const std::string uuid = text.substr(at + prefix.size(), uuid_size);
      if (uuid.size() == uuid_size &&
          uuid.find_first_not_of("0123456789abcdefABCDEF-") == std::string::npos) {
        text.replace(at + prefix.size(), uuid_size, "[private]");
      }
    }
  }
  return text;
}

std::string without_word(std::string_view text, std::string_view word) {
  std::string kept;
  std::size_t copied = 0;
  for (auto at = text.find(word); at != std::string_view::npos;
       at = text.find(word, std::max(copied, at + 1))) {
    const std::size_t end = at + word.size();
    if ((at > 0 && is_word_letter(text[at - 1])) || (end < text.size() && is_word_letter(text[end])))
      continue;
    kept.append(text.substr(copied, at - copied)).append("[private]");
    copied = end;
  }
  return kept.append(text.substr(copied));
}

}  // namespace

std::string anonymize(std::string_view text, const std::vector<std::string>& private_names) {
  std::string kept = without_uuids(without_paths(text));
  for (const std::string& name : private_names) {
    if (!name.empty()) kept = without_word(kept, name);
  }
  return kept;
}

}  // namespace headway
