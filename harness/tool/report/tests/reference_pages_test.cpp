#include "harness/tool/report/reference_pages.hpp"

#include <gmock/gmock.h>

#include "harness/tool/support/markup.hpp"

namespace headway {
namespace {

TEST(Markdown, TextStaysTextOnOneLine) {
  EXPECT_EQ(markdown_text("a|b\n<i> [x](y) *z* `c` @me"), R"(a\|b \<i\> \[x\](y) \*z\* \`c\` \@me)");
  EXPECT_EQ(markdown_text("__restrict__ CUDA_LAUNCH_BLOCKING"), R"(\_\_restrict\_\_ CUDA_LAUNCH_BLOCKING)");
}

TEST(ReferencePages, ShowEachScenarioHazardAndClause) {
  using testing::HasSubstr;
  const Catalog catalog(
      {{.name = "a.cure", .description = "It | ends.", .clauses = {"G-1"}, .tier = Tier::long_running},
       {.name = "b.risk",
        .kind = Kind::hazard,
        .description = "It overlaps.",
        .remedy = "a.cure",
        .advice = "Wait."}});
  const Entry entry{.scenario = "b.*", .expectation = {.outcomes = {Outcome::batch, Outcome::pass}}};
  const Platforms platforms{.files = {{.name = "wsl2.toml", .entries = {entry}}}};
  const Coverage coverage = measure_coverage({{"G-1", Standing::guaranteed, "Order.", "PG 1"},
                                              {"U-1", Standing::open, "Loops.", "EM", "Endless."}},
                                             catalog.scenarios(), {});
  const auto page = [&](Page which) { return reference_page(which, catalog, platforms, coverage); };

  EXPECT_THAT(page(Page::scenarios), HasSubstr(R"(| `a.cure` | guarantee | It \| ends. | G-1 | long |)"));
  EXPECT_THAT(page(Page::hazards),
              HasSubstr("| `b.risk` | It overlaps. | wsl2: batch/pass (p) | Wait. See `a.cure`. |"));
  EXPECT_THAT(page(Page::hazards), testing::Not(HasSubstr("## a")));
  EXPECT_THAT(page(Page::clauses), HasSubstr("| G-1 | Order. | PG 1 | `a.cure` (not run) |"));
  EXPECT_THAT(page(Page::clauses), HasSubstr("| U-1 | Loops. | EM | None. Endless. |"));
  EXPECT_THAT(page(Page::clauses), HasSubstr("- Guaranteed clauses: 0 of 1 tested, 1 not run\n"));
}

}  // namespace
}  // namespace headway
