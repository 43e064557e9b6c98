#include "harness/base/supervisor/output_buffer.hpp"

#include <fmt/format.h>

namespace headway {
namespace {

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

}  // namespace

void OutputBuffer::append(std::string_view bytes) {
  total_ += bytes.size();
  const std::string_view for_head = bytes.substr(0, kept_ - head_.size());
  head_ += for_head;
  tail_ += bytes.substr(for_head.size());
  if (tail_.size() > 2 * kept_) tail_.erase(0, tail_.size() - kept_);
}

std::string OutputBuffer::text() const {
  if (total_ <= 2 * kept_) return head_ + tail_;

  constexpr int longest_continuation = 3;
  std::string_view tail = std::string_view(tail_).substr(tail_.size() - kept_);
  for (int step = 0; step < longest_continuation && !tail.empty() && continues_character(tail.front());
       ++step) {
    tail.remove_prefix(1);
  }
  // The head's last character may be incomplete, so it goes whenever it is not ASCII.
  std::string_view head = head_;
  for (int step = 0; step < longest_continuation && !head.empty() && continues_character(head.back());
       ++step) {
    head.remove_suffix(1);
  }
  if (!head.empty() && static_cast<unsigned char>(head.back()) >= 0xC0U) head.remove_suffix(1);
  return fmt::format("{}\n[... {} bytes cut ...]\n{}", head, total_ - head.size() - tail.size(), tail);
}

}  // namespace headway
