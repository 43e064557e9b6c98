#include <gmock/gmock.h>

#include "harness/base/os/os.hpp"
#include "harness/base/support/dice.hpp"
#include "harness/model/judge.hpp"
#include "harness/testing/refusal.hpp"
#include "harness/testing/samples.hpp"
#include "harness/testing/scratch_folder.hpp"
#include "harness/tool/record/files.hpp"

// A namespace of its own keeps the names that this file imports from the rest of a unity build.
namespace headway::record_tests {
namespace {

using enum Outcome;
using testing::HasSubstr;
using Seen = std::vector<std::pair<std::string, Outcome>>;

const Catalog& recorded_catalog() {
  static const Catalog catalog({{.name = "a.cure", .kind = Kind::hazard, .remedy = "a.promise"},
                                {.name = "a.promise"},
                                {.name = "b.one", .kind = Kind::hazard, .remedy = "a.cure"},
                                {.name = "b.two", .kind = Kind::hazard, .remedy = "a.cure"}});
  return catalog;
}

Run run_that_saw(const Seen& seen, const Facts& facts = {}) {
  Run run = sample::run({});
  run.platform = sample::machine(facts);
  for (const auto& [name, outcome] : seen) {
    const Kind kind = name == "a.promise" ? Kind::guarantee : Kind::hazard;
    run.add(sample::result(name, outcome, judge(kind, outcome, {}), kind));
  }
  return run;
}

struct Shelf : ScratchFolder {
  [[nodiscard]] Platforms load() const { return load_platforms(path(), recorded_catalog()); }

  RecordPlan record(const Run& run) const {  // NOLINT(*-nodiscard)
    const Platforms platforms = load();
    const FolderContents contents = read_contents(platforms);
    RecordPlan plan = plan_record(run, sample::results_json(run), platforms, contents, recorded_catalog());
    apply_changes(path(), contents, plan.changes);
    return plan;
  }

  /// The outcomes that can fail the machine.
  [[nodiscard]] std::string binding(const Facts& facts) const {
    const auto expected = load().expect(recorded_catalog().at("b.one"), sample::machine(facts));
    return expected && expected->caveat.empty() ? describe(expected->outcomes) : "";
  }
};

TEST(Record, GivesANewPlatformAFileAndKeepsTheRun) {
  const Shelf shelf;
  const auto run = run_that_saw({{"b.one", hang}, {"b.one", pass}, {"b.two", skip}, {"a.promise", pass}});
  EXPECT_THAT(shelf.record(run).changes.at(1).diff,
              HasSubstr("+++ b/linux-headless.toml\n@@ -0,0 +1,11 @@\n+title"));
  EXPECT_THAT(shelf.read("linux-headless.toml"), HasSubstr("\"b.one\"\noutcome = [\"pass\", \"hang\"]\n"));
  EXPECT_EQ(shelf.read("runs/h200-linux-580.178.04.json"), sample::results_json(run));
}

TEST(Record, KeepsEveryByteThatItNeedNotChange) {
  const Shelf shelf;
  const auto file = [](const std::string& middle) {
    return replace_all(
        "\xEF\xBB\xBFtitle = 'T'\nmatch.os = 'linux'\n# Mine\n[[expect]]\nscenario = 'b.one'\n" + middle,
        "\n", "\r\n");
  };
  shelf.write("own.toml", file(" outcome = [ # rare\n'batch'] # é\nevidence='predicted'\nwhy = '''a\nb'''"));
  const RecordPlan plan = shelf.record(run_that_saw({{"b.one", hang}}));
  EXPECT_EQ(shelf.read("own.toml"),
            file(" outcome = \"hang\" # é\n# rare\nevidence=\"measured\"\n"
                 "source = \"runs/h200-linux-580.178.04.json\"\n# why = '''a\n# b'''"));
  EXPECT_THAT(plan.changes.at(1).diff, HasSubstr("@@ -3,8 +3,9 @@\n # Mine\r\n"));
}

TEST(Record, LeavesTheWiderFamilysPredictionAlone) {
  const Shelf shelf;
  const std::string head = "title = 'T'\nmatch.os = 'linux'\n";
  const std::string wider =
      head + "[[expect]]\nscenario = 'b.one'\noutcome = 'pass'\nevidence = 'predicted'\n";
  shelf.write("wider.toml", wider);
  shelf.write("own.toml", head + "match.watchdog = false");
  shelf.record(run_that_saw({{"b.one", hang}}));
  EXPECT_EQ(shelf.read("wider.toml"), wider);
  EXPECT_EQ(shelf.binding({}), "hang");
}

TEST(Record, LeavesOutWhatMustNeverBeExpected) {
  const Shelf shelf;
  const RecordPlan plan = shelf.record(run_that_saw({{"a.cure", hang},
                                                     {"a.promise", wrong},
                                                     {"b.one", crash},
                                                     {"b.two", pass},
                                                     {"b.two", timeout},
                                                     {"c.gone", pass}}));
  EXPECT_THAT(plan.left_out,
              testing::ElementsAre(HasSubstr("remedy of b.one"), HasSubstr("violates"), HasSubstr("crash"),
                                   HasSubstr("timeout"), HasSubstr("no such")));
  EXPECT_TRUE(is_empty(shelf.path()));
}

TEST(Record, RefusesPartOfARun) {
  auto run = run_that_saw({{"b.one", hang}});
  run.shards.count = 2;
  EXPECT_THAT(refusal([&] { Shelf().record(run); }), HasSubstr("shard 2 of 2 is missing"));
  run.shards = {};
  run.complete = false;
  EXPECT_THAT(refusal([&] { Shelf().record(run); }), HasSubstr("cut short"));
}

TEST(Record, EachMachineAndDriverKeepsItsOutcome) {
  const Shelf shelf;
  const std::vector<std::pair<Facts, Outcome>> history = {{{}, hang},
                                                          {{{"architecture", "ada"}}, batch},
                                                          {{{"driver", "600.1"}}, pass},
                                                          {{{"driver", "610"}}, batch},
                                                          {{{"driver", "535"}}, wrong},
                                                          {{{"mps", "true"}}, hang}};
  for (const auto& [facts, outcome] : history) shelf.record(run_that_saw({{"b.one", outcome}}, facts));
  for (const auto& [facts, outcome] : history) EXPECT_EQ(shelf.binding(facts), name_of(outcome));
  EXPECT_EQ(shelf.binding({{"driver", "605"}}), "pass");
}

TEST(Record, BeatsAReportWithoutClashingWithANarrowerFile) {
  const Shelf shelf;
  const std::string match = "title = 'T'\n[match]\nos = 'linux'\n";
  const std::string entry = "[[expect]]\nscenario = 'b.one'\nevidence = 'reported'\nsource = 'a forum'\n";
  shelf.write("a-narrower.toml",
              match + "hardware_scheduling = true\n" + entry + "outcome = ['batch', 'pass']\n");
  shelf.write("b-wider.toml", match + entry + "outcome = 'batch'\n");
  const Facts facts = {{"hardware_scheduling", "false"}};
  shelf.record(run_that_saw({{"b.one", pass}}, facts));
  EXPECT_EQ(shelf.binding(facts), "pass");
}

TEST(Record, RemovesOnlyTheRunThatItLeftUncited) {
  const Shelf shelf;
  shelf.write("runs/h200-linux-580.178.04.json", "a stranger");
  shelf.record(run_that_saw({{"b.one", hang}, {"b.two", hang}}));
  shelf.record(run_that_saw({{"b.one", pass}}));
  EXPECT_TRUE(exists(shelf / "runs/h200-linux-580.178.04-2.json"));
  EXPECT_THAT(shelf.record(run_that_saw({{"b.two", pass}})).notes.back(), HasSubstr("-2.json: removed"));
  EXPECT_FALSE(exists(shelf / "runs/h200-linux-580.178.04-2.json"));
  EXPECT_EQ(shelf.read("runs/h200-linux-580.178.04.json"), "a stranger");
}

TEST(Record, AFailedWriteChangesNothing) {
  const Shelf shelf;
  create_directories(os::draft_of(shelf / "linux-headless.toml") / "in the way");
  EXPECT_THAT(refusal([&] { shelf.record(run_that_saw({{"b.one", hang}})); }), HasSubstr("cannot write"));
  EXPECT_TRUE(read_contents(shelf.load()).empty());
  shelf.write("own.toml", "edited meanwhile");
  EXPECT_THAT(refusal([&] { apply_changes(shelf.path(), {}, {{"own.toml", "new"}}); }),
              HasSubstr("meanwhile"));
}

Run random_recordable_run(Dice& dice) {
  Facts facts = {{"driver", dice.pick(std::array{"535.1", "580.2", "600.3", "610.4"})}};
  const Facts oddities = {{"architecture", "ada"}, {"cuda_runtime", "13.0"},
                          {"display", "x11"},      {"mps", "true"},
                          {"watchdog", "true"},    {"environment.CUDA_MODULE_LOADING", "\"EAGER\\"}};
  for (const auto& fact : oddities) {
    if (dice.one_in(5)) facts.insert(fact);
  }
  Seen seen = {{"a.cure", pass}};
  for (const char* name : {"b.one", "b.two", "b.two"})
    seen.emplace_back(name, dice.pick(std::array{pass, hang, batch, skip}));
  return run_that_saw(seen, facts);
}

void expect_bound_by(const Platforms& platforms, const Run& run) {
  for (const Result& result : run.results) {
    const auto expected = platforms.expect(recorded_catalog().at(result.scenario.name), run.platform);
    for (const auto& [outcome, count] : result.counts)
      EXPECT_TRUE(outcome == skip || (expected && expected->allows(outcome) && expected->caveat.empty()))
          << result.scenario.name;
  }
}

TEST(RecordProperty, ARecordedRunIsAsExpectedAndSparesUnlikeMachines) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    Dice dice(seed);
    const Shelf shelf;
    std::string text = "title = 'T'\n[match]\ndisplay = 'headless'\n";
    for (const char* entry :
         {"'b.*'\noutcome = 'pass'\nevidence = 'predicted'",
          "'b.one'\noutcome = 'hang'\nevidence = 'reported'\nsource = 'S'\nwhen.watchdog = true",
          "'b.two'\noutcome = 'batch'\nevidence = 'predicted'\n[expect.when]\ndriver = '<600'"}) {
      if (dice.one_in(2)) text += std::string("[[expect]]\nscenario = ") + entry + "\n";
    }
    shelf.write("own.toml", text);
    std::vector<headway::Run> standing;
    for (int round = 0; round < 6 && !HasFailure(); ++round) {
      const auto run = random_recordable_run(dice);
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", round " << round << "\n"
                                      << shelf.read("own.toml"));
      ASSERT_NO_THROW(shelf.record(run));
      EXPECT_TRUE(shelf.record(run).changes.empty());
      std::erase_if(standing,
                    [&](const auto& old) { return unlikeness(old.platform, run.platform).empty(); });
      standing.push_back(run);
      const Platforms platforms = shelf.load();
      EXPECT_TRUE(platforms.problems.empty());
      for (const auto& kept : standing) expect_bound_by(platforms, kept);
    }
  }
}

TEST(Record, KeepsTwoLibcudasOverOneKernelDriverApart) {
  const Shelf shelf;
  const Facts own = {{"user_mode_driver", "580.178.04"}};
  const Facts newer = {{"user_mode_driver", "595.45.04"}};
  shelf.record(run_that_saw({{"b.one", hang}}));  // from before that was known
  shelf.record(run_that_saw({{"b.one", pass}}, newer));
  EXPECT_EQ(shelf.binding(own) + " " + shelf.binding(newer), "hang pass");
  EXPECT_TRUE(exists(shelf / "runs/h200-linux-580.178.04-with-libcuda-595.45.04.json"));
}

TEST(Record, KeepsALayerApartFromTheBareDriver) {
  const Shelf shelf;
  const Facts layered = {{"interposers", "libvgpu.so"}};
  shelf.record(run_that_saw({{"b.one", pass}}, layered));
  EXPECT_EQ(shelf.binding({}), "");
  shelf.record(run_that_saw({{"b.one", hang}}));
  EXPECT_EQ(shelf.binding({}) + " " + shelf.binding(layered), "hang pass");
}

TEST(Record, NeverCitesWhatAKilledRecordLeft) {
  const Shelf shelf;
  const auto run = run_that_saw({{"b.one", hang}});
  const std::string name = "runs/h200-linux-580.178.04.json";
  for (const std::string& draft : {name + ".draft", to_text(os::draft_of(name))})
    shelf.write(draft, sample::results_json(run));
  shelf.record(run);
  EXPECT_THAT(shelf.read("linux-headless.toml"), HasSubstr('"' + name + '"'));
}

TEST(Record, GivesANewKindOfDisplayItsOwnFile) {
  const Shelf shelf;
  const std::string all_linux = "title = 'T'\nmatch.os = 'linux'\n";
  shelf.write("linux.toml", all_linux);
  shelf.write("linux-x11.toml", all_linux + "match.display = 'x11'\n");
  shelf.record(run_that_saw({{"b.one", hang}}, {{"display", "wayland"}}));
  EXPECT_EQ(shelf.read("linux.toml"), all_linux);
  EXPECT_THAT(shelf.read("linux-wayland.toml"), HasSubstr("b.one"));
}

}  // namespace
}  // namespace headway::record_tests
