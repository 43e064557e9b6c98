#include "harness/testing/bench.hpp"

namespace headway {
namespace {

using ReportCommands = Bench;

TEST_F(ReportCommands, a_run_that_loses_the_gpu_leaves_its_reports) {
  ASSERT_TRUE(ended(headway({"run", "fatal.breaks_gpu", "plain.passes"}), 3));
  EXPECT_THAT(folder.read("out/report.html"), testing::HasSubstr("<h1>Not qualified"));
  EXPECT_THAT(folder.read("out/junit.xml"), testing::HasSubstr("stopped answering after fatal.breaks_gpu"));
}

TEST_F(ReportCommands, compare_and_report_read_stored_runs) {
  const auto stored = [&](const char* name, Outcome outcome, Verdict verdict, const char* driver) {
    auto run = sample::run({sample::result("a.b", outcome, verdict)});
    run.platform.set("driver", driver);
    return to_text(folder.write(name, sample::results_json(run)));
  };
  const std::string old = stored("old.json", Outcome::pass, Verdict::expected, "1.0");
  const std::string same = stored("same.json", Outcome::pass, Verdict::expected, "2.0");
  const std::string worse = stored("worse.json", Outcome::hang, Verdict::violation, "2.0");
  EXPECT_TRUE(ended(call(HEADWAY_PATH, {"compare", old, same}), 0, {"driver: 1.0 -> 2.0"}));
  EXPECT_TRUE(
      ended(call(HEADWAY_PATH, {"compare", old, worse, "--json"}), 1, {R"("fixes": [])", R"("a.b")"}));

  const std::string out = to_text(folder / "r.md");
  EXPECT_TRUE(
      ended(headway({"report", worse, "--baseline", old, "--annotate", "--out", out}), 0, {"::error "}));
  EXPECT_THAT(folder.read("r.md"), testing::HasSubstr("| a.b | pass | hang |"));
  EXPECT_TRUE(ended(headway({"report", old, "--out", out + ".pdf"}), 2, {"r.md.pdf", ".html"}));
  set_entries("[[expect]]\nscenari = 'a.b'\n");
  EXPECT_TRUE(ended(headway({"report", old, "--out", out}), 2, {"own.toml:"}));
}

}  // namespace
}  // namespace headway
