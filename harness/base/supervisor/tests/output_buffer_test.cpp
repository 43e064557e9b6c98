#include "harness/base/supervisor/output_buffer.hpp"

#include <gtest/gtest.h>

namespace headway {
namespace {

std::string kept_of(std::string_view bytes, std::size_t at_each_end, std::size_t piece = 1000) {
  OutputBuffer buffer(at_each_end);
  for (std::size_t at = 0; at < bytes.size(); at += piece) buffer.append(bytes.substr(at, piece));
  return buffer.text();
}

TEST(OutputBuffer, KeepsAllThatFits) {
  EXPECT_EQ(kept_of("", 4), "");
  EXPECT_EQ(kept_of("abc", 4), "abc");
  EXPECT_EQ(kept_of("abcé123", 4), "abcé123");
}

TEST(OutputBuffer, SaysHowMuchWasCutWhateverThePieces) {
  for (std::size_t piece = 1; piece <= 26; ++piece) {
    EXPECT_EQ(kept_of("abcdefghijklmnopqrstuvwxyz", 4, piece), "abcd\n[... 18 bytes cut ...]\nwxyz") << piece;
  }
}

TEST(OutputBuffer, SplitsNoCharacterAtTheCut) {
  EXPECT_EQ(kept_of("a😀--😀z", 4), "a\n[... 10 bytes cut ...]\nz");
  EXPECT_EQ(kept_of("abcé--éxyz", 4), "abc\n[... 6 bytes cut ...]\nxyz");
}

TEST(OutputBuffer, GivesUpLittleOfJunkThatLooksLikeOneLongCharacter) {
  EXPECT_EQ(kept_of(std::string(20, '\x80'), 4), "\x80\n[... 18 bytes cut ...]\n\x80");
}

}  // namespace
}  // namespace headway
