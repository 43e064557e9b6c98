#include "harness/tool/support/markup.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <cctype>
#include <cstdint>
#include <initializer_list>

#include "harness/base/support/text.hpp"

namespace headway {
namespace {

/// The length of the character that `text` starts with; 0 if it is malformed or no character to XML.
std::size_t character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return 1;
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  std::uint32_t code = lead & (0x7FU >> length);
  for (const char letter : text.substr(1, length - 1)) {
    const auto byte = static_cast<unsigned char>(letter);
    if (std::countl_one(byte) != 1) return 0;
    code = (code << 6) | (byte & 0x3FU);
  }
  constexpr std::array<std::uint32_t, 3> smallest_of_length{0x80, 0x800, 0x10000};
  const bool reserved = (code >= 0xD800 && code <= 0xDFFF) || code == 0xFFFE || code == 0xFFFF;
  return code < smallest_of_length.at(length - 2) || code > 0x10FFFF || reserved ? 0 : length;
}

using Escapes = std::initializer_list<std::pair<char, std::string_view>>;

std::string with_escapes(std::string text, Escapes escapes) {
  std::bitset<256> special;
  for (const auto& [letter, escape] : escapes) special.set(static_cast<unsigned char>(letter));
  std::string escaped;
  std::size_t copied = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!special[static_cast<unsigned char>(text[at])]) continue;
    escaped.append(text, copied, at - copied)
        .append(std::ranges::find(escapes, text[at], &Escapes::value_type::first)->second);
    copied = at + 1;
  }
  if (copied == 0) return text;
  escaped.append(text, copied);
  return escaped;
}

}  // namespace

std::string clean_text(std::string_view text) {
  const auto plain = [](char letter) { return (letter >= ' ' && letter <= '~') || letter == '\n'; };
  if (std::ranges::all_of(text, plain)) return std::string(text);
  std::string valid;
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    valid += length == 0 ? "\uFFFD" : text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return printable(valid);
}

std::string xml_text(std::string_view text) {
  return with_escapes(clean_text(text),
                      {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}, {'\'', "&#39;"}});
}

std::string log_text(std::string_view text) { return replace_all(clean_text(text), "##[", "## ["); }

std::string workflow_command(std::string_view command, std::string_view title, std::string_view message) {
  return "::" + std::string(command) + " title=" +
         with_escapes(log_text(title), {{'%', "%25"}, {'\n', "%0A"}, {':', "%3A"}, {',', "%2C"}}) +
         "::" + with_escapes(log_text(message), {{'%', "%25"}, {'\n', "%0A"}}) + "\n";
}

std::string markdown_text(std::string_view text) {
  constexpr std::string_view special = R"(\`*_[]<>|&~$#@)";
  const std::string line = replace_all(clean_text(text), "\n", " ");
  const auto is_letter_at = [&](std::size_t at) {
    return at < line.size() && std::isalnum(static_cast<unsigned char>(line[at])) != 0;
  };
  std::string escaped;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const bool within_word = line[at] == '_' && is_letter_at(at - 1) && is_letter_at(at + 1);
    if (special.find(line[at]) != std::string_view::npos && !within_word) escaped += '\\';
    escaped += line[at];
  }
  return escaped;
}

}  // namespace headway
