// How the tracer comes between a program and the driver.

#include "harness/shim/tracer/tests/linux/tracer_bench.hpp"

namespace headway {
namespace {

class Interposition : public Tracer {
 protected:
  /// "name stream context" for each call.
  [[nodiscard]] Words calls_of(const std::string& act) const {
    EXPECT_TRUE(ended(diagnose(act, {"--save", to_text(folder / "trace.json")}), 0));
    const Json trace = read_json_file(folder / "trace.json");
    Words calls;
    for (const Json& call : trace.at("processes").at(0).at("calls"))
      calls.push_back(
          join({call.at("name"), call.value("stream_kind", "none"), call.at("context").dump()}, " "));
    return calls;
  }
};

TEST_F(Interposition, KnowsEachFormOfAnEntryPointAndLeavesAFutureOneAlone) {
  EXPECT_THAT(calls_of("entry_points"),
              testing::ElementsAre("cuStreamSynchronize legacy 1", "cuStreamSynchronize per_thread 1",
                                   "cuStreamSynchronize per_thread 1", "cuStreamSynchronize legacy 1",
                                   "cuCtxSynchronize none 1", "cuCtxSynchronize none 2"));
}

TEST_F(Interposition, ChangesNothingThatTheProgramOrTheDriverSees) {
  EXPECT_EQ(diagnose("untouched").out, "parameters 1\nunknown call 1\nmissing call 1\n");
}

TEST_F(Interposition, WorksOnEitherSideOfAnotherLayer) {
  environment["LAYER"] = FAKE_CUDA_LAYER_PATH;
  for (const std::string order : {"$LD_PRELOAD:$LAYER", "$LAYER:$LD_PRELOAD"}) {
    const Reply reply = diagnose_script("LD_PRELOAD=" + order + R"( "$0" second_free)");
    EXPECT_TRUE(ended(reply, killed, {"the layer saw a free", "cause: hidden_wait.free"})) << order;
  }
}

TEST_F(Interposition, KeepsWhatTheUserPreloads) {
  environment["LD_PRELOAD"] = FAKE_CUDA_LAYER_PATH;
  EXPECT_TRUE(ended(diagnose("healthy"), 0, {"the layer saw a free"}));
}

TEST_F(Interposition, LetsTheProgramRunOnceNobodyListens) {
  EXPECT_TRUE(
      ended(diagnose_script(R"(HEADWAY_TRACE_INBOX=gone "$0" healthy)"), 0, {"No CUDA call was seen"}));
}

TEST_F(Interposition, WorksFromAFolderWithASpace) {
  const std::filesystem::path built = to_path(HEADWAY_PATH).parent_path().parent_path();
  for (const char* file : {"bin/headway", "libexec/headway/headway-tracer.so"}) {
    create_directories((folder / "my tools" / file).parent_path());
    copy_file(built / file, folder / "my tools" / file);
  }
  const Reply reply =
      call(to_text(folder / "my tools/bin/headway"), arguments_for({FAKE_CUDA_PROGRAM_PATH, "watchdog"}, {}));
  EXPECT_TRUE(ended(reply, 0, {"watchdog.long_kernel"}));
}

}  // namespace
}  // namespace headway
