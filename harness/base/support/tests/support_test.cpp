#include <gmock/gmock.h>

#include "harness/base/support/json.hpp"
#include "harness/base/support/text.hpp"
#include "harness/testing/refusal.hpp"
#include "harness/testing/scratch_folder.hpp"

namespace headway {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using testing::StartsWith;

TEST(JsonLists, AreReadAndWrittenOneItemAtATime) {
  const Json whole =
      Json::parse(R"({"a": {"rows": [1]}, "b": [], "rows": [{"x": [2, {}], "y": "\n]"}, -3, [null, 0.5]]})");
  Json taken = Json::array();
  const Json outline = parse_json(whole.dump(), {"rows", [&](const Json& item) { taken.push_back(item); }});
  EXPECT_EQ(taken, whole["rows"]);
  EXPECT_EQ(outline, Json::parse(R"({"a": {"rows": [1]}, "b": [], "rows": []})"));
  const auto item = [&](std::size_t index) { return taken[index]; };
  EXPECT_EQ(to_json_document(outline, "rows", taken.size(), item), to_json_document(whole));
  EXPECT_EQ(to_json_document(outline, "rows", 0, item), to_json_document(outline));
}

TEST(Text, SplitsTrimsAndReplaces) {
  EXPECT_EQ(split(",a,,b", ','), (std::vector<std::string_view>{"", "a", "", "b"}));
  EXPECT_EQ(trim(" \t a b\r\n"), "a b");
  EXPECT_EQ(trim(" \r\n"), "");
  EXPECT_EQ(replace_all("aXa", "a", "aa"), "aaXaa");
  EXPECT_EQ(lowercase("WDDM É"), "wddm É");
  EXPECT_EQ(to_text(to_path("tëst 試験")), "tëst 試験");
}

TEST(Text, GlobsMatchWholeNames) {
  for (const char* glob : {"area.name", "*", "area.*", "*.name", "a*a*e", "area.nam?", "area.name**"})
    EXPECT_TRUE(glob_matches(glob, "area.name")) << glob;
  for (const char* glob : {"", "area", "name", "area.name?", "*.nam", "Area.*", "a*x*"})
    EXPECT_FALSE(glob_matches(glob, "area.name")) << glob;
  EXPECT_FALSE(glob_matches("*a*a*a*a*a*a*a*a*a*a*a*a*b", std::string(2000, 'a')));
}

TEST(Text, SuggestsTheNearestNameOrListsAFew) {
  const std::vector<std::string> known = {"scenario", "outcome"};
  EXPECT_EQ(unknown_name("key", "OUTCOM", known), "unknown key 'OUTCOM'; did you mean 'outcome'?");
  EXPECT_EQ(unknown_name("key", "zzz", known), "unknown key 'zzz'; use one of: scenario, outcome");
  EXPECT_EQ(unknown_name("key", "zzz", {}), "unknown key 'zzz'");
  EXPECT_LT(unknown_name("key", std::string(100'000, 'z'), known).size(), 200U);
}

TEST(Text, SpellsOutControlCharacters) {
  EXPECT_EQ(printable("a\x1b[2J\r\n\té\r\x7f\xc2\x9b\0"s), "a\\x1b[2J\n\té\\x0d\\x7f\\u009b\\x00");
}

TEST(InputFile, ReadsTheSameWithAByteOrderMarkOrCrlf) {
  const ScratchFolder folder;
  for (const char* text : {"{\n\"a\": 1}\n", "{\r\n\"a\": 1}\r\n", "\xEF\xBB\xBF{\"a\": 1}"})
    EXPECT_EQ(to_json_line(read_json_file(folder.write("file.json", text))), "{\"a\":1}\n") << text;
}

TEST(InputFile, ReadsUtf16InEitherByteOrder) {
  const ScratchFolder folder;
  for (const std::string& text :
       {"\xFF\xFE\"\0\xE9\0\x3D\xD8\0\xDE\"\0\r\0\n\0"s, "\xFE\xFF\0\"\0\xE9\xD8\x3D\xDE\0\0\"\0\r\0\n"s})
    EXPECT_EQ(read_json_file(folder.write("file.json", text)).get<std::string>(), "é😀");
}

TEST(Printable, SpellsOutWhatReordersText) {
  // NOLINTNEXTLINE(misc-misleading-bidirectional): that is what is tested
  EXPECT_EQ(printable("a\xE2\x80\xAE"
                      "b\xE2\x81\xA6"
                      "c\xD8\x9C\xC2\x85"),
            "a\\u202eb\\u2066c\\u061c\\u0085");
  EXPECT_EQ(printable("é…€\xE2\x80"), "é…€\xE2\x80");
}

TEST(InputFile, RefusalsNameTheFileAndTheCause) {
  std::string crowded = "{";
  for (int key = 0; key <= 1000; ++key) crowded += "\"" + std::to_string(key) + "\":0,";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "the file is empty"},
      {" \r\n", "the file is empty"},
      {"\xEF\xBB\xBF\r\n", "the file is empty"},
      {"\xFF\xFE"s, "the file is empty"},
      {"\0{\0}"s, "binary data, or UTF-16 without"},
      {"{\"a\": 1,}", "not valid JSON"},
      {"[1e999]", "not valid JSON"},
      {"[\"caf\xE9\"]", "not valid JSON"},
      {std::string(100'000, '['), "nested too deeply (the limit is 32 levels)"},
      {crowded, "an object has more than 1000 keys"},
  };
  const ScratchFolder folder;
  for (const auto& [text, cause] : cases) {
    const auto file = folder.write("file.json", text);
    EXPECT_THAT(refusal([&] { read_json_file(file); }), StartsWith(to_text(file) + ": " + cause));
  }
  EXPECT_THAT(refusal([&] { read_json_file(folder / "absent.json"); }), HasSubstr("absent.json: "));
  EXPECT_THAT(refusal([&] { read_json_file(folder.path()); }), HasSubstr("not a regular file"));
}

TEST(InputFile, RefusesAnOversizeFileUnread) {
  const ScratchFolder folder;
  const auto file = folder.write("big.json", "{}");
  resize_file(file, (64U << 20U) + 1);
  EXPECT_EQ(refusal([&] { read_json_file(file); }), to_text(file) + ": larger than the limit of 64 MiB");
}

TEST(JsonText, IsCalledTruncatedWhereverItWasCut) {
  const std::string whole = R"({"a": [true, null, -1.5e3], "b": "é \" \u00e9"})";
  for (std::size_t size = 1; size < whole.size(); ++size) {
    const std::string part = whole.substr(0, size);
    EXPECT_THAT(refusal([&] { parse_json(part); }), StartsWith("truncated")) << part;
  }
}

TEST(JsonText, BracketsInStringsAreNotNesting) {
  const std::string text = "\"" + std::string(100, '[');
  EXPECT_EQ(parse_json(to_json_line(text)).get<std::string>(), text);
}

TEST(JsonText, IsValidWhateverBytesItHolds) { EXPECT_EQ(to_json_line("a\xFF"), "\"a\xEF\xBF\xBD\"\n"); }

}  // namespace
}  // namespace headway
