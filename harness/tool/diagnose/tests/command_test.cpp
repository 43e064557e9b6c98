// `headway diagnose` on programs that use no CUDA, and on synthetic traces.

#include "harness/base/support/json.hpp"
#include "harness/testing/bench.hpp"
#include "harness/tool/diagnose/documents.hpp"
#include "harness/tool/diagnose/tests/synthetic_trace.hpp"

namespace headway {
namespace {

class Diagnose : public Bench {
 protected:
  [[nodiscard]] Reply diagnose(Words arguments) const {
    arguments.insert(arguments.begin(), "diagnose");
    return call(HEADWAY_PATH, arguments);
  }

  [[nodiscard]] Reply explain(const std::string& contents) const {
    return diagnose({"--trace", to_text(folder.write("trace.json", contents))});
  }

  static diagnosis::Trace blocked_free() {
    diagnosis::SyntheticTrace synthetic;
    synthetic.launch("waiter", diagnosis::SyntheticTrace::apart(1));
    synthetic.block(Operation::free).stack = 99;
    return synthetic.timed_out();
  }
};

TEST_F(Diagnose, PassesOutputAndStatusThrough) {
  const Reply reply = diagnose({"--", HEADWAY_PATH, "--version"});
  EXPECT_EQ(reply.status, 0);
  EXPECT_EQ(reply.out, call(HEADWAY_PATH, {"--version"}).out);
  EXPECT_THAT(reply.errors, testing::HasSubstr("No stall was seen"));
  EXPECT_TRUE(ended(diagnose({"--", FAKE_WORKER_PATH, "--no-such-option"}), 2, {"exit status 2"}));
}

TEST_F(Diagnose, KeepsTheProgramsOutputOutOfItsJson) {
  const Reply reply = diagnose({"--json", "--", HEADWAY_PATH, "--version"});
  EXPECT_THAT(reply.errors, testing::StartsWith("headway "));
  const Json said = parse_json(reply.out);
  EXPECT_EQ(said.at("stalled"), false);
  EXPECT_EQ(said.at("threads"), Json::array());
  EXPECT_EQ(said.at("findings"), Json::array());
  EXPECT_EQ(said.at("notes").size(), 1U);
}

TEST_F(Diagnose, KillsAtTheTimeout) {
  EXPECT_TRUE(ended(diagnose({"--timeout", "0.2", "--", FAKE_WORKER_PATH, "--run", "stalls.elsewhere"}), 1,
                    {"killed at its timeout"}));
}

TEST_F(Diagnose, TakesATimeWithAUnit) {
  EXPECT_TRUE(
      ended(diagnose({"--timeout", "2h", "--stall-after", "1.5m", "--", HEADWAY_PATH, "--version"}), 0));
  EXPECT_TRUE(ended(diagnose({"--timeout", "2y", "--", HEADWAY_PATH, "--version"}), 2, {"--timeout"}));
}

TEST_F(Diagnose, ExplainsTheTracesOfSeveralHostsTogether) {
  const std::string one = to_text(folder.write("one.json", trace_document(blocked_free())));
  for (const Words& words :
       {Words{"--json", "--trace", one, one}, Words{"--json", "--trace", one, "--trace", one}})
    EXPECT_EQ(parse_json(diagnose(words).out).at("traced_processes"), 2);
}

TEST_F(Diagnose, RefusesBadUsageBeforeRunningAnything) {
  EXPECT_TRUE(ended(diagnose({}), 2, {"needs either a command"}));
  EXPECT_TRUE(ended(diagnose({"--trace", "t.json", "--", HEADWAY_PATH}), 2, {"needs either a command"}));
  EXPECT_TRUE(ended(diagnose({"app", "-x"}), 2, {"headway diagnose -- app -x"}));
  EXPECT_TRUE(ended(diagnose({"--pid", "4000000000"}), 2));
  EXPECT_TRUE(ended(diagnose({"--", "no-such-program"}), 2, {"cannot start no-such-program"}));
  EXPECT_TRUE(ended(diagnose({"--save", to_text(folder.path()), "--", HEADWAY_PATH}), 2, {"it is a folder"}));
  const Reply reply =
      diagnose({"--save", to_text(folder / "absent/t.json"), "--", HEADWAY_PATH, "--version"});
  EXPECT_TRUE(ended(reply, 2, {"t.json: cannot write"}));
  EXPECT_EQ(reply.out, "");
}

TEST_F(Diagnose, ExplainsATraceThatAnEditorSaved) {
  const std::string document = trace_document(blocked_free());
  const std::string edited =
      "\xEF\xBB\xBF" + replace_all(to_json_document(parse_json(document)), "\n", "\r\n");
  EXPECT_TRUE(ended(explain(edited), 1, {"Likely cause: hidden_wait.free", "headway run hidden_wait.free"}));
  EXPECT_EQ(trace_document(diagnosis::load_trace(folder / "trace.json")), document);
}

TEST_F(Diagnose, KeepsAProgramsNamesFromSteeringTheLog) {
  diagnosis::Trace trace = blocked_free();
  trace.processes.front().kernels = {"##[error]\xE2\x80\xAE"};  // NOLINT(misc-misleading-bidirectional)
  EXPECT_TRUE(ended(explain(trace_document(trace)), 1, {"## [error]\\u202e"}));
  EXPECT_TRUE(ended(diagnose({"--", "##[error]"}), 2, {"## [error]"}));
}

TEST_F(Diagnose, SavesFilesNamesWithoutTheirFolders) {
  diagnosis::Trace trace = blocked_free();
  trace.processes.front().program = "/home/private/app";
  trace.processes.front().stacks = {{{.module = "/home/private/lib.so", .file = "/home/private/app.cu"}}};
  trace.processes.front().threads.front().python = {{.file = "/home/private/app.py"}};
  trace.processes.front().look = {.kernels = {{.crowds = {{.place = {.file = "/home/private/kernel.cu"}}}}}};
  EXPECT_THAT(trace_document(trace), testing::Not(testing::HasSubstr("private")));
  EXPECT_THAT(trace_document(trace),
              testing::AllOf(testing::HasSubstr(R"("program":"app")"),
                             testing::HasSubstr(R"({"module":"lib.so","file":"app.cu"})")));
}

TEST_F(Diagnose, NamesTheFaultInABadTrace) {
  const std::string good = trace_document(blocked_free());
  const std::map<std::string, std::string> faults = {
      {"", "the file is empty"},
      {good.substr(0, good.size() / 2), "truncated"},
      {"[1]", "not a trace"},
      {replace_all(good, R"("format":1)", R"("format":2)"), "only traces of format 1"},
      {replace_all(good, R"("seconds":)", R"("seconds":null,"was":)"), "'seconds' must be a number"},
      {replace_all(good, R"("id":7)", R"("id":-7)"), "processes: id: must be a whole number"},
      {replace_all(good, R"(:"free")", R"(:"frea")"), "did you mean 'free'"},
      {replace_all(good, R"("kernels":["waiter"])", R"("kernels":3)"), "kernels: must be a list"},
  };
  for (const auto& [contents, cause] : faults)
    EXPECT_TRUE(ended(explain(contents), 2, {"trace.json: ", cause}));
}

}  // namespace
}  // namespace headway
