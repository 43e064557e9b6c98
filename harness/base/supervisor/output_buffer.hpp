#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace headway {

/// Keeps the head and the tail of a stream of any length in constant memory.
class OutputBuffer {
 public:
  explicit OutputBuffer(std::size_t kept_at_each_end = std::size_t{32} * 1024) : kept_(kept_at_each_end) {}

  void append(std::string_view bytes);

  /// Says how many bytes were cut, where they were cut. No UTF-8 character is split there.
  [[nodiscard]] std::string text() const;

 private:
  std::size_t kept_;
  std::string head_;
  std::string tail_;
  std::uint64_t total_ = 0;
};

}  // namespace headway
