#include "harness/tool/expectations/platforms.hpp"

#include <gmock/gmock.h>

#include "harness/testing/refusal.hpp"
#include "harness/testing/samples.hpp"
#include "harness/testing/scratch_folder.hpp"
#include "harness/testing/source_tree.hpp"

namespace headway {
namespace {

using testing::HasSubstr;

/// Three lines, so that the first entry is on line 4.
std::string on_linux(const std::string& entries) { return "title = 'T'\n[match]\nos = 'linux'\n" + entries; }

/// Five lines, of which `more` is the last.
std::string entry(const std::string& scenario, const std::string& outcome, const std::string& more = "",
                  const std::string& evidence = "predicted") {
  return "[[expect]]\nscenario = '" + scenario + "'\noutcome = '" + outcome + "'\nevidence = '" + evidence +
         "'\n" + more + "\n";
}

std::string when(const std::string& conditions) {
  return entry("risk.one", "hang", "when = { " + conditions + " }");
}

std::string measured(const std::string& scenario, const std::string& outcome,
                     const std::string& source = "runs/a.json") {
  return entry(scenario, outcome, "source = '" + source + "'", "measured");
}

class PlatformFolder : public testing::Test {
 protected:
  PlatformFolder() {
    auto run = sample::run({sample::result("risk.one", Outcome::hang, Verdict::unrecorded, Kind::hazard),
                            sample::result("risk.one", Outcome::inconclusive, Verdict::skipped, Kind::hazard),
                            sample::result("risk.two", Outcome::skip, Verdict::skipped, Kind::hazard)});
    folder.write("runs/a.json", sample::results_json(run));
    run.complete = false;
    folder.write("runs/cut.json", sample::results_json(run));
  }

  Platforms load(const std::string& text) {
    folder.write("a.toml", text);
    return load_platforms(folder.path(), catalog);
  }

  std::string problems(const std::string& text) {
    const Platforms platforms = load(text);
    return refusal([&] { platforms.refuse(platforms.problems); });
  }

  /// Each text has one problem, which goes on like this after the file's path.
  void expect_problems(const std::vector<std::pair<std::string, std::string>>& cases) {
    for (const auto& [text, problem] : cases) {
      EXPECT_THAT(problems(text), testing::StartsWith("1 problem in the platform files\n" +
                                                      to_text(folder / "a.toml") + problem));
    }
  }

  ScratchFolder folder;
  Catalog catalog{{{.name = "risk.cured"},
                   {.name = "risk.one", .kind = Kind::hazard, .remedy = "risk.cured"},
                   {.name = "risk.two", .kind = Kind::hazard, .remedy = "risk.cured"}}};
};

TEST_F(PlatformFolder, NamesUnknownWordsAndSuggestsTheNearest) {
  expect_problems({
      {"titel = 'T'\n[match]\n", ":1: unknown key 'titel'; did you mean 'title'?"},
      {"title = 'T'\n", ":1: 'match' is missing"},
      {on_linux("dispaly = 'x11'"), ":4: unknown fingerprint key 'dispaly'; did you mean 'display'?"},
      {on_linux("driver_model = 'wdm'"), ":4: unknown driver_model 'wdm'; did you mean 'wddm'?"},
      {on_linux("architecture = 'hoper'"), ":4: unknown architecture 'hoper'; did you mean 'hopper'?"},
      {on_linux("watchdog = 'true'"), ":4: watchdog must be true or false"},
      {on_linux("display = []"), ":4: the list is empty"},
      {on_linux("[expect]\n"), ":4: each entry must begin with [[expect]]"},
      {on_linux("[[expect]]\nscenario = 'risk.one'\noutcome = 'hang'"), ":4: 'evidence' is missing"},
      {on_linux(entry("risk.one", "hang", "sorce = 'x'")), ":8: unknown key 'sorce'; did you mean 'source'?"},
      {on_linux(entry("risk.one", "hung")), ":6: unknown outcome 'hung'; did you mean 'hang'?"},
      {on_linux(entry("risk.one", "skip")), ":6: 'skip' cannot be expected"},
      {on_linux(entry("risk.one", "hang", "", "mesured")),
       ":7: unknown evidence 'mesured'; did you mean 'measured'?"},
      {on_linux(entry("risk.onne", "hang")), ":4: unknown scenario 'risk.onne'; did you mean 'risk.one'?"},
      {on_linux(when("environment.CUDA_MODULE_LOADIN = 'lazy'")),
       ":8: unknown fingerprint key 'environment.CUDA_MODULE_LOADIN'; did"},
  });
}

TEST_F(PlatformFolder, NamesBadVersions) {
  expect_problems({
      {on_linux(when("driver = '=>535'")), ":8: bad version range for driver: '=>535' is not a comparison"},
      {on_linux(when("driver = '>=535 <600'")), ":8: bad version range for driver"},
      {on_linux(when("driver = '>=600, <535'")), ":8: bad version range for driver: no version satisfies"},
      {on_linux(when("driver = 580")), ":8: driver is a bare number"},
      {on_linux(when("driver = 580.10")), ":8: driver is a bare number"},
      {on_linux(when("mps = true, driver = 580.178.04")), ":8: driver is a bare number"},
      {on_linux("cuda_runtime=>=12\n"), ":4: cuda_runtime is a bare number or range"},
  });
}

TEST_F(PlatformFolder, NamesConflictsAndDeadEntries) {
  expect_problems({
      {on_linux(entry("risk.one", "hang") + entry("risk.one", "pass")), ":9: conflict with a.toml:4"},
      {on_linux(entry("risk.*", "hang") + entry("*.two", "pass")), ":9: conflict with a.toml:4"},
      {on_linux(when("mps = true") + entry("risk.one", "pass", "when.mig = true")),
       ":9: conflict with a.toml:4"},
      {on_linux(when("driver = '<=535'") + entry("risk.one", "pass", "when.driver = '>=535'")),
       ":9: conflict"},
      {on_linux(entry("other.*", "hang")), ":4: dead entry: 'other.*' matches no hazard"},
      {on_linux(when("os = 'windows'")), ":4: dead entry: its `when` contradicts"},
      {on_linux(entry("risk.cured", "pass")), ":4: dead entry: 'risk.cured' is a guarantee"},
      {on_linux(entry("risk.one", "hang") + entry("risk.one", "hang")),
       ":9: dead entry: it repeats a.toml:4"},
      {on_linux(entry("*.one", "pass") + entry("risk.one", "hang")), ":4: dead entry: every hazard"},
  });
  folder.write("0.toml", on_linux(entry("risk.one", "pass")));
  expect_problems({{on_linux(entry("risk.one", "hang")), ":4: conflict with 0.toml:4"}});
}

TEST_F(PlatformFolder, AWaiverNeedsANameALinkAndADriverRange) {
  const std::string link = "bug = 'https://example.org/1'\n";
  const std::string range = "when.driver = '>=580, <590'\n";
  const std::string waiver = ":4: expecting hang of 'risk.cured' is a waiver, which needs a ";
  expect_problems({
      {on_linux(entry("risk.cured", "hang", range)), waiver + "link"},
      {on_linux(entry("risk.cured", "hang", range + "bug = 'soon'")), waiver + "link"},
      {on_linux(entry("risk.cured", "hang", link)), waiver + "driver range"},
      {on_linux(entry("risk.one", "crash", range)), ":4: expecting crash of 'risk.one' is a waiver"},
      {on_linux(entry("risk.*", "crash", range + link)),
       ":4: expecting crash of 'risk.*' is a waiver, which needs an exact"},
      {on_linux(entry("risk.one", "hang", range + link)), ":4: `bug` makes a waiver"},
  });
  EXPECT_EQ(problems(on_linux(entry("risk.cured", "hang", range + link))), "(accepted)");
}

TEST_F(PlatformFolder, AMeasuredEntryMustBeBorneOutByItsRun) {
  const std::string unproven = ":4: runs/a.json does not bear this entry out: ";
  expect_problems({
      {on_linux(measured("risk.one", "pass")), unproven + "it shows hang for 'risk.one', not pass"},
      {on_linux(measured("risk.*", "pass")), unproven + "it shows hang for 'risk.one', not pass"},
      {on_linux(measured("risk.two", "hang")), unproven + "it has no conclusive result"},
      {on_linux(measured("risk.one", "hang") + "when.display = 'x11'"), unproven + "its machine"},
      {on_linux(measured("risk.one", "hang", "runs/cut.json")),
       ":4: runs/cut.json does not bear this entry out: that run was cut"},
      {on_linux(measured("risk.one", "hang", "runs/none.json")), ":4: the cited run cannot be read"},
      {on_linux(measured("risk.one", "hang", to_text(folder / "runs/a.json"))),
       ":8: source must be relative"},
      {on_linux(measured("risk.one", "hang", "C:\\runs\\a.json")), ":8: source must be relative"},
      {on_linux(entry("risk.one", "hang", "", "measured")), ":4: a measured entry needs a `source`"},
      {on_linux(entry("risk.one", "hang", "", "reported")), ":4: a reported entry needs a `source`"},
  });
}

TEST_F(PlatformFolder, NamesFilesThatCannotBeRead) {
  expect_problems({
      {"", ": the file is empty"},
      {std::string("t\0", 2), ": binary data"},
      {std::string((1U << 20U) + 1, '#'), ": larger than the limit of 1 MiB"},
      {"format = 2\nnovelty = 1\n", ":1: format 2 is newer than this Headway"},
      {on_linux("gpu = 'NVID"), ":4: truncated"},
      {on_linux("[[\n"), ":4: not valid TOML"},
      {on_linux("gpu = [}]\n"), ":4: not valid TOML"},
      {on_linux(replace_all(std::string(100'000, 'a'), "a", "a.") + "a = 1"), ":4: nested too deeply"},
      {on_linux("gpu = " + std::string(100'000, '[')), ":4: nested too deeply"},
  });
  EXPECT_THAT(refusal([&] { load_platforms(folder / "none", catalog); }),
              HasSubstr("cannot read the platforms folder"));
}

TEST_F(PlatformFolder, ReadsTheSameHoweverItWasSaved) {
  const std::string plain =
      "title = 'T'\n[match]\ndriver_model = 'wddm'\n" + entry("risk.one", "batch", "why = '''a\nb'''");
  folder.write("._a.toml", "an archiver's litter");
  for (const std::string& text : {plain, "\xEF\xBB\xBF" + plain, replace_all(plain, "\n", "\r\n"),
                                  replace_all(plain, "wddm", "WDDM"), replace_all(plain, "batch", "Batch")}) {
    const Platforms platforms = load(text);
    EXPECT_TRUE(platforms.problems.empty()) << text;
    const Expectation expected =
        platforms.expect(catalog.at("risk.one"), sample::machine({{"driver_model", "wddm"}})).value();
    EXPECT_EQ(describe(expected.outcomes) + ", " + expected.why, "batch, a\nb");
    EXPECT_EQ(expected.line, 4);
    EXPECT_FALSE(platforms.expect(catalog.at("risk.one"), sample::machine()));
  }
}

TEST_F(PlatformFolder, AMeasurementBindsOnlyLikeMachinesAndWhatItsRunTested) {
  const Platforms platforms = load(on_linux(measured("risk.*", "hang", "runs\\a.json")));
  EXPECT_TRUE(platforms.problems.empty());
  const auto caveat = [&](const char* scenario, const Facts& facts) {
    return platforms.expect(catalog.at(scenario), sample::machine(facts)).value().caveat;
  };
  EXPECT_EQ(caveat("risk.one", {{"driver", "999.1"}}), "");
  EXPECT_THAT(caveat("risk.one", {{"architecture", "ada"}}), HasSubstr("architecture is ada, not hopper"));
  EXPECT_THAT(caveat("risk.two", {}), HasSubstr("did not test this scenario"));
  EXPECT_FALSE(platforms.expect(catalog.at("risk.cured"), sample::machine()));
}

TEST_F(PlatformFolder, OfEntriesThatAgreeTheOneThatBindsIsTaken) {
  const std::string guess = entry("risk.one", "hang");
  const auto caveat = [&](const std::string& entries) {
    return load(on_linux(entries)).expect(catalog.at("risk.one"), sample::machine()).value().caveat;
  };
  EXPECT_EQ(caveat(guess), "the entry is predicted, not measured");
  EXPECT_EQ(caveat(guess + measured("risk.one", "hang")), "");
  EXPECT_EQ(caveat(measured("risk.one", "hang") + guess), "");
}

TEST(ShippedPlatforms, PredictLazyLoadingUnderAnyLinuxDisplayAndMeasureItOnlyWithoutOne) {
  const Platforms platforms = read_platforms(in_source_tree("platforms"));
  for (const std::string display : {"headless", "x11", "wayland", "unknown"}) {
    const auto expected = platforms.expect({.name = "hidden_wait.first_launch", .kind = Kind::hazard},
                                           sample::machine({{"display", display}}));
    EXPECT_EQ(expected.value().outcomes, std::vector{Outcome::hang}) << display;
    EXPECT_EQ(expected.value().evidence == Evidence::measured, display == "headless") << display;
  }
}

}  // namespace
}  // namespace headway
