#include <gmock/gmock.h>

#include "harness/base/support/json.hpp"
#include "harness/testing/refusal.hpp"
#include "harness/testing/samples.hpp"
#include "harness/testing/scratch_folder.hpp"
#include "harness/testing/source_tree.hpp"

namespace headway {
namespace {

using testing::HasSubstr;

Fingerprint fingerprint_from(std::string_view text) { return parse_json(text).get<Fingerprint>(); }

TEST(FingerprintJson, HasTypedFactsAndSaysUnknownForTheRest) {
  const Fingerprint machine =
      sample::machine({{"environment.CUDA_MODULE_LOADING", "EAGER"}, {"future", "Kept"}});
  const std::string text = to_json_line(machine);
  for (const char* member :
       {R"("driver":"580.178.04")", R"("compute_capability":"9.0")", R"("watchdog":false)",
        R"("multiprocessors":132)", R"("mig":"unknown")", R"("environment":{"CUDA_MODULE_LOADING":"EAGER"})"})
    EXPECT_THAT(text, HasSubstr(member));
  EXPECT_TRUE(fingerprint_from(text) == machine);
}

TEST(FingerprintJson, IgnoresCaseAndNulls) {
  EXPECT_TRUE(fingerprint_from(R"({"os": "Windows", "driver_model": "WDDM", "mig": "Unknown", "gpu": null,
                                   "environment": {"CUDA_LAUNCH_BLOCKING": null}})") ==
              fingerprint_from(R"({"os": "windows", "driver_model": "wddm"})"));
}

TEST(FingerprintJson, RefusesWhatItWouldMisread) {
  const std::map<std::string, std::string> cases = {
      {R"({"gpu": "x"})", "'os' is missing"},
      {R"({"os": "linus"})", "did you mean 'linux'"},
      {R"({"os": "linux", "driver": 580.10})", "driver is a bare number"},
      {R"({"os": "linux", "watchdog": "yes"})", "watchdog must be true, false"},
      {R"({"os": "linux", "tdr_level": -1})", "tdr_level must be a whole number"},
      {R"({"os": "linux", "environment": ["A=1"]})", "environment must be an object"},
  };
  for (const auto& row : cases)
    EXPECT_THAT(refusal([&] { fingerprint_from(row.first); }), HasSubstr(row.second));
}

TEST(ResultsJson, KeepsEveryFieldThroughAFile) {
  Result result = sample::result("a.b", Outcome::hang, Verdict::error, Kind::hazard);
  result.scenario.remedy = "a.c";
  result.seen = {Outcome::hang, "there", Seconds(1.25), "é\n", {{"delay", {2.5, "ms"}}}, {"Xid 79"}, true};
  result.expected = {
      {Outcome::batch, Outcome::pass}, Evidence::reported, "f.toml", 7, "src", "why", "bug", "but"};
  result.counts[Outcome::pass] = 3;
  result.gpu_lost = true;
  const headway::Run run{"1.2",   "today", {4, true, true, true}, sample::machine(), false, Seconds(9), "a.b",
                         {"z.z"}, {result}};

  const ScratchFolder folder;
  const std::string text = sample::results_json(run);
  const headway::Run loaded =
      load_run(folder.write("results.json", "\xEF\xBB\xBF" + replace_all(text, "\n", "\r\n")));
  EXPECT_EQ(sample::results_json(loaded), text);
  const Result& back = loaded.results.at(0);
  EXPECT_TRUE(back.counts == result.counts && back.seen.measures == result.seen.measures);
  EXPECT_TRUE(back.gpu_lost && back.seen.killed && loaded.options.strict);
  EXPECT_EQ(back.expected.value().caveat, "but");
}

TEST(ResultsJson, RefusalsNameTheFileAndTheCause) {
  const std::string sound =
      sample::results_json(sample::run({sample::result("a.b", Outcome::pass, Verdict::expected),
                                        sample::result("a.c", Outcome::hang, Verdict::violation)}));
  const std::vector<std::array<const char*, 3>> edits = {
      {R"("format": 1)", R"("format": 2)", "format 2 is newer than this Headway"},
      {R"("format": 1)", R"("format": "1")", "'format' must be a whole number"},
      {R"("format": 1,)", "", "not a results file"},
      {R"("complete": true,)", "", "'complete' is missing"},
      {R"("results")", R"("rows")", "'results' must be a list"},
      {R"("outcome": "hang")", R"("outcome": "hung")",
       "result 2: outcome: unknown value 'hung'; did you mean 'hang'"},
      {R"("hang": 1)", R"("hang": 0)", "result 2: counts: 'hang' must be"},
      {R"("killed": false)", R"("killed": [])", "result 1: killed: type must be boolean"},
      {R"("seed": 1)", R"("seed": -1)", "'seed' must be a whole number"},
      {R"("soak": 0)", R"("soak": 4294967296)", "'soak' must be a whole number"},
      {"a.c", "a.b", "'a.b' has two results"},
  };
  const ScratchFolder folder;
  for (const auto& [from, to, cause] : edits) {
    const auto file = folder.write("results.json", replace_all(sound, from, to));
    EXPECT_THAT(refusal([&] { load_run(file); }), testing::StartsWith(to_text(file) + ": " + cause));
  }
}

TEST(ResultsJson, RefusesAFileThatContradictsItself) {
  const Json sound = parse_json(
      sample::results_json(sample::run({sample::result("a.b", Outcome::pass, Verdict::expected),
                                        sample::result("a.c", Outcome::wrong, Verdict::violation)})));
  const auto set = [](const char* path, const Json& value) {
    return Json{{"op", "add"}, {"path", path}, {"value", value}};
  };
  const Json drop_violation = {{"op", "remove"}, {"path", "/results/1"}};
  const std::vector<std::pair<std::vector<Json>, std::string>> edits = {
      {{drop_violation}, R"(its 'decision' is "not qualified", but its results give "qualified")"},
      {{drop_violation, set("/decision", "qualified")}, R"(its 'scope' is "whole", but)"},
      {{set("/decision", "qualified")}, R"(its 'decision' is "qualified", but)"},
      {{set("/results/1/verdict", "expected")}, "'a.c' has the verdict expected, but its outcome wrong"},
      {{set("/results/1/verdict", "waived")}, "'a.c' has the verdict waived, but"},
      {{set("/results/0/counts/hang", 1)}, "'a.b' has the verdict expected, but its outcome hang"},
      {{set("/results/1/counts", {{"pass", 1}})}, "'a.c' has the outcome wrong, which its 'counts' lack"},
      {{set("/results/0/counts", Json::object())}, "'a.b' has the outcome pass, which its 'counts' lack"},
      {{set("/options/repeat", 5)}, "it is 'complete', but 'a.b' had 1 of 5 attempts"},
      {{set("/results/0/gpu_lost", true)}, "'a.b' lost the GPU"},
      {{set("/results/0/killed", true)}, "'a.b' passed, but was killed"},
      {{set("/results/0/scenario", "a.a")}, "its catalog lacks 'a.a'"},
      {{set("/not_run/0", "a.b")}, "it is 'complete', but 'a.b' did not run"},
      {{set("/stopped_after", "a.c")}, "it is 'complete', but stopped after 'a.c'"},
      {{set("/obstacle", "busy")}, "it is 'complete', but has an 'obstacle'"},
  };
  const ScratchFolder folder;
  for (const auto& [patch, cause] : edits) {
    const auto file = folder.write("results.json", to_json_line(sound.patch(patch)));
    EXPECT_THAT(refusal([&] { load_run(file); }), HasSubstr(": the file contradicts itself: " + cause));
  }
  const auto twice = folder.write("twice.json", replace_all(to_json_line(sound), R"("outcome":"pass")",
                                                            R"("outcome":"wrong","outcome":"pass")"));
  EXPECT_THAT(refusal([&] { load_run(twice); }), HasSubstr("has the key 'outcome' twice"));
}

TEST(ResultsJson, OfTheFirstReleaseAreJudgedAgainstItsCatalog) {
  const auto path = in_source_tree("releases/414adea/platforms/runs/h100-linux.json");
  EXPECT_TRUE(qualifies(load_run(path)));

  const ScratchFolder folder;
  Json stored = read_json_file(path);
  const Json first = stored["results"][0];
  stored["results"].erase(0);
  const auto one_short = load_run(folder.write("short.json", to_json_line(stored)));
  EXPECT_EQ(one_short.catalog.scenarios.size(), 205U);
  EXPECT_EQ(decide(one_short), Decision::qualified);
  EXPECT_FALSE(qualifies(one_short));

  // That release stored "qualified" for this too.
  stored["results"].push_back(first);
  for (Json& result : stored["results"]) {
    if (result["kind"] == "guarantee")
      result.update({{"outcome", "skip"}, {"verdict", "skipped"}, {"counts", {{"skip", 1}}}});
  }
  EXPECT_EQ(decide(load_run(folder.write("skipped.json", to_json_line(stored)))), Decision::incomplete);
}

}  // namespace
}  // namespace headway
