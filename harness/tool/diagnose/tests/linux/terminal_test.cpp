// `headway diagnose` stands between a user and their program, and must not be in the way.

#include "harness/base/supervisor/supervisor.hpp"
#include "harness/testing/bench.hpp"

namespace headway {
namespace {

class DiagnoseInAShell : public Bench {
 protected:
  /// A script to which `headway` is $0.
  [[nodiscard]] Reply script(const std::string& text) const { return call("sh", {"-c", text, HEADWAY_PATH}); }

  DiagnoseInAShell() {
    // Under `diagnose`, the program's parent is the keeper, whose parent is headway.
    environment["FIND_HEADWAY"] = R"(headway=$(cut -d " " -f 4 /proc/$PPID/stat))";
    environment["FOLDER"] = to_text(folder.path());
  }
};

TEST_F(DiagnoseInAShell, PassesInputThrough) {
  EXPECT_EQ(script(R"(echo hello | "$0" diagnose -- cat)").out, "hello\n");
}

TEST_F(DiagnoseInAShell, LeavesTheProgramInTheGroupThatMayReadTheTerminal) {
  const Reply reply = script(R"(group='cut -d " " -f 5 /proc/self/stat'
      test $(sh -c "$group") = $("$0" diagnose -- sh -c "$group"))");
  EXPECT_TRUE(ended(reply, 0));
}

TEST_F(DiagnoseInAShell, ReportsAndThenDiesOfTheSignalThatEndedTheProgram) {
  const Execution execution =
      supervise({HEADWAY_PATH,
                 {"diagnose", "--", "sh", "-c", R"(eval "$FIND_HEADWAY"; kill -INT $headway; exec sleep 90)"},
                 environment},
                {.timeout = Seconds(60)});
  // A shell stops its loop only for that, and not for a status of 130.
  EXPECT_THAT(execution.exit.value_or(Exit{}).crash, testing::StartsWith("signal 2"));
  EXPECT_THAT(execution.output, testing::HasSubstr("was interrupted"));
}

TEST_F(DiagnoseInAShell, LetsAnInterruptedProgramTakeItsTimeAndChooseItsStatus) {
  EXPECT_TRUE(ended(
      script(R"sh(exec "$0" diagnose -- sh -c 'trap "sleep 3.3; echo saved; exit 99" TERM; kill -TERM 0')sh"),
      99, {"saved"}));
  EXPECT_TRUE(
      ended(script(R"sh(exec "$0" diagnose -- sh -c 'trap "echo reloaded" HUP; kill -HUP 0; echo lives')sh"),
            0, {"reloaded\nlives"}));
}

TEST_F(DiagnoseInAShell, LetsAReaderSeeThatTheProgramClosedItsOutput) {
  const Reply reply =
      script(R"sh("$0" diagnose -- sh -c 'exec >&-; until [ -e "$FOLDER/go" ]; do sleep 0.01; done' |
      (cat; touch "$FOLDER/go"))sh");
  EXPECT_TRUE(ended(reply, 0, {"exit status 0"}));
}

TEST_F(DiagnoseInAShell, LeavesABackgroundProcessAlive) {
  const Reply reply =
      script(R"sh("$0" diagnose -- sh -c '(until [ -e "$FOLDER/go" ]; do sleep 0.01; done; echo lives) &' |
      (sleep 0.5; touch "$FOLDER/go"; cat))sh");
  EXPECT_EQ(reply.out, "lives\n");
}

TEST_F(DiagnoseInAShell, LeavesTheProgramAliveIfItIsKilledItself) {
  const Reply reply = script(
      R"sh("$0" diagnose -- sh -c 'eval "$FIND_HEADWAY"; kill -KILL $headway; sleep 0.3; echo lives' | cat)sh");
  EXPECT_EQ(reply.out, "lives\n");
}

TEST_F(DiagnoseInAShell, HandsOnWhatItsCallerIgnores) {
  const Reply reply = script(
      R"sh(trap "" INT; grep SigIgn /proc/self/status; "$0" diagnose -- grep SigIgn /proc/self/status)sh");
  EXPECT_EQ(split(reply.out, '\n').at(0), split(reply.out, '\n').at(1));
}

TEST_F(DiagnoseInAShell, GivesEachRerunTheFirstRunsInput) {
  const Reply reply = script(R"sh(cd "$FOLDER"; echo file >input
      "$0" diagnose --experiments -- sh -c 'cat >>seen' <input
      echo pipe | "$0" diagnose --experiments -- sh -c 'cat >>seen'; uniq -c seen | tr -s ' ')sh");
  EXPECT_EQ(reply.out, " 6 file\n 6 pipe\n");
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
    return script(R"sh("$0" diagnose -- sh -c 'trap "echo got $SIGNAL; exit 7" $SIGNAL
        eval "$FIND_HEADWAY"; kill -$SIGNAL $headway; sleep 9 >/dev/null 2>&1 & wait')sh");
  };
  for (const std::string signal : {"TERM", "HUP", "ALRM", "WINCH"})
    EXPECT_TRUE(ended(send(signal), 7, {"got " + signal}));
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
