// `headway diagnose` stands between a user and their program, and must not be in the way.

#include "harness/testing/bench.hpp"

namespace headway {
namespace {

class DiagnoseInAShell : public Bench {
 protected:
  /// A script to which `headway` is $0.
  [[nodiscard]] Reply script(const std::string& text) const { return call("sh", {"-c", text, HEADWAY_PATH}); }
};

TEST_F(DiagnoseInAShell, PassesInputThrough) {
  EXPECT_EQ(script(R"(echo hello | "$0" diagnose -- cat)").out, "hello\n");
}

TEST_F(DiagnoseInAShell, LeavesTheProgramInTheGroupThatMayReadTheTerminal) {
  const Reply reply = script(R"(group='cut -d " " -f 5 /proc/self/stat'
      test $(sh -c "$group") = $("$0" diagnose -- sh -c "$group"))");
  EXPECT_TRUE(ended(reply, 0));
}

TEST_F(DiagnoseInAShell, StillReportsWhenInterrupted) {
  // The program's parent is the keeper, whose parent is headway.
  const Reply reply =
      script(R"sh("$0" diagnose -- sh -c 'kill -TERM $(cut -d " " -f 4 /proc/$PPID/stat); exec sleep 90')sh");
  EXPECT_TRUE(ended(reply, 130, {"was interrupted"}));
}

TEST_F(DiagnoseInAShell, LetsAnInterruptedProgramSaveItsWork) {
  const Reply reply =
      script(R"sh(exec "$0" diagnose -- sh -c 'trap "sleep 0.2; echo saved" TERM; kill -TERM 0')sh");
  EXPECT_TRUE(ended(reply, 130, {"saved"}));
}

TEST_F(DiagnoseInAShell, LeavesSignalsToTheProgram) {
  EXPECT_TRUE(
      ended(script(R"(trap "" HUP; exec "$0" diagnose -- sh -c 'kill -HUP 0; echo lives')"), 0, {"lives"}));
  EXPECT_TRUE(
      ended(script(R"(exec "$0" diagnose -- sh -c 'trap "" USR1; kill -USR1 0; sleep 0.1; exit 7')"), 7));
}

TEST_F(DiagnoseInAShell, PassesOnASignalThatWasSentToItAlone) {
  const auto send = [&](const std::string& signal) {
    environment["SIGNAL"] = signal;
    return script(R"sh("$0" diagnose --experiments -- sh -c 'trap "echo got $SIGNAL; exit 7" $SIGNAL
        sleep 0.1; kill -$SIGNAL $(cut -d " " -f 4 /proc/$PPID/stat); sleep 2 & wait')sh");
  };
  EXPECT_TRUE(ended(send("TERM"), 130, {"got TERM", "gets no experiments"}));
  EXPECT_TRUE(ended(send("HUP"), 130, {"got HUP"}));
}

TEST_F(DiagnoseInAShell, SavesTheTraceThoughNobodyReadsTheReport) {
  environment["TRACE"] = to_text(folder / "trace.json");
  const Reply reply = script(R"("$0" diagnose --save "$TRACE" -- yes 2>&1 | head -n 1)");
  EXPECT_TRUE(exists(folder / "trace.json")) << reply.errors;
  EXPECT_TRUE(ended(script(R"("$0" diagnose --save /proc/trace.json -- echo ran | wc -l)"), 0,
                    {"0\n", "cannot write"}));
}

}  // namespace
}  // namespace headway
