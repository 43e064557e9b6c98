// Seeded inputs, held against oracles that share no code with the library.

#include <gtest/gtest.h>

#include <algorithm>

#include "harness/base/support/dice.hpp"
#include "harness/testing/refusal.hpp"
#include "harness/testing/samples.hpp"
#include "harness/tool/expectations/lint.hpp"

namespace headway {
namespace {

/// Up to three parts below 100, held as one number: 9.10 is 91000.
struct Bound {
  std::string sign;
  std::string text;
  std::size_t number = 0;
  std::size_t last_place = 1'000'000;

  [[nodiscard]] bool admits(std::size_t version) const {
    if (sign == ">") return version > number;
    if (sign == ">=") return version >= number;
    if (sign == "<") return version < number;
    if (sign == "<=") return version <= number;
    return version / last_place == number / last_place;
  }
};

/// At most two parts, so that a third can lie between any two bounds.
Bound random_bound(Dice& dice) {
  Bound bound{.sign = dice.pick(std::array{">", ">=", "<", "<=", "=", "==", ""})};
  for (std::size_t parts = 1 + dice.below(2); parts > 0; --parts) {
    const auto part = dice.pick(std::array<std::size_t, 3>{0, 9, 10});
    if (!bound.text.empty()) bound.text += dice.one_in(4) ? ".0" : ".";
    bound.text += std::to_string(part);
    bound.last_place /= 100;
    bound.number += part * bound.last_place;
  }
  return bound;
}

TEST(VersionProperty, RangesAgreeWithArithmetic) {
  std::map<std::size_t, Version> versions;
  for (const std::size_t major : {0, 1, 9, 10, 11}) {
    for (const std::size_t minor : {0, 1, 9, 10, 11}) {
      const std::string text = std::to_string(major) + "." + std::to_string(minor);
      const std::size_t number = (major * 10'000) + (minor * 100);
      versions[number] = Version::parse(text).value();
      versions[number + 4] = Version::parse(text + ".04").value();
    }
  }
  Dice dice(1);
  for (int round = 0; round < 1000; ++round) {
    std::vector<Bound> bounds;
    std::vector<std::string> comparisons;
    for (std::size_t left = 1 + dice.below(3); left > 0; --left) {
      const Bound& bound = bounds.emplace_back(random_bound(dice));
      comparisons.push_back(bound.sign + (dice.one_in(3) ? " " : "") + bound.text);
    }
    const std::string text = join(comparisons, ", ");
    std::optional<VersionRange> range;
    refusal([&] { range = VersionRange::parse(text); });
    bool satisfiable = false;
    for (const auto& version : versions) {
      const bool inside =
          std::ranges::all_of(bounds, [&](const Bound& bound) { return bound.admits(version.first); });
      ASSERT_EQ(range && range->contains(version.second), inside) << text << " at " << version.first;
      satisfiable = satisfiable || inside;
    }
    ASSERT_EQ(range.has_value(), satisfiable) << text;
  }
}

TEST(VersionProperty, OnlyDottedNumbersAreVersions) {
  for (const char* text :
       {"", ".", "1.", ".1", "1..2", "-1", "+1", "1.x", "1 ", "99999999999999999999", "unknown"})
    EXPECT_FALSE(Version::parse(text)) << text;
}

/// A condition, and a bit for each machine that meets it. Machine n has MPS if n is odd, and driver n / 2.
struct Term {
  const char* text;
  unsigned machines;
};
constexpr std::array drivers = {"470.1", "550.1", "600.1"};
constexpr unsigned machine_count = 6;
constexpr std::array<Term, 3> mps_terms = {
    {{"", 0b111111}, {"when.mps = true\n", 0b101010}, {"when.mps = false\n", 0b010101}}};
constexpr std::array<Term, 4> driver_terms = {{{"", 0b111111},
                                               {"when.driver = '<535'\n", 0b000011},
                                               {"when.driver = '>=535'\n", 0b111100},
                                               {"when.driver = '<600'\n", 0b001111}}};

struct Rule {
  std::string scenario;
  std::string outcome;
  std::size_t mps = 0;
  std::size_t driver = 0;

  [[nodiscard]] bool applies(const std::string& name, unsigned machine) const {
    return (scenario == name || scenario == "a.*") &&
           ((mps_terms.at(mps).machines & driver_terms.at(driver).machines) >> machine & 1U) != 0;
  }
  [[nodiscard]] bool beats(const Rule& other) const {
    if (scenario != other.scenario) return other.scenario == "a.*";
    return (other.mps == 0 || other.mps == mps) && (other.driver == 0 || other.driver == driver) &&
           (mps != other.mps || driver != other.driver);
  }
};

/// The outcome of a rule that no other beats. Sets `conflict` where two clash.
std::string oracle(const std::vector<Rule>& rules, const std::string& name, unsigned machine,
                   bool& conflict) {
  std::string outcome;
  for (const Rule& rule : rules) {
    if (!rule.applies(name, machine)) continue;
    bool beaten = false;
    for (const Rule& rival : rules) {
      if (!rival.applies(name, machine)) continue;
      beaten = beaten || rival.beats(rule);
      conflict = conflict || (rival.outcome != rule.outcome && !rival.beats(rule) && !rule.beats(rival));
    }
    if (!beaten) outcome = rule.outcome;
  }
  return outcome;
}

Platforms dealt_into_files(const std::vector<Rule>& rules, const Catalog& catalog, Dice& dice) {
  std::vector<std::string> texts(2, "title = 'T'\n[match]\n");
  for (const Rule& rule : rules) {
    texts[dice.below(2)] += "[[expect]]\nevidence = 'predicted'\nscenario = '" + rule.scenario +
                            "'\noutcome = '" + rule.outcome + "'\n" + mps_terms.at(rule.mps).text +
                            driver_terms.at(rule.driver).text;
  }
  Platforms platforms;
  for (const std::string& text : texts)
    platforms.files.push_back(parse_platform_file("f", text, platforms.problems));
  EXPECT_TRUE(platforms.problems.empty());
  platforms.problems = lint(platforms, catalog);
  return platforms;
}

TEST(PrecedenceProperty, LintFindsEveryConflictAndTheRestHasOneAnswerInAnyOrder) {
  const Catalog catalog({{.name = "a.one", .kind = Kind::hazard, .remedy = "a.two"},
                         {.name = "a.two", .kind = Kind::hazard, .remedy = "a.one"}});
  std::vector<Fingerprint> machines(machine_count);
  for (unsigned machine = 0; machine < machine_count; ++machine)
    machines[machine] =
        sample::machine({{"mps", machine % 2 == 1 ? "true" : "false"}, {"driver", drivers.at(machine / 2)}});

  std::map<bool, int> rounds_by_conflict;
  for (unsigned seed = 0; seed < 300; ++seed) {
    Dice dice(seed);
    std::vector<Rule> rules(2 + dice.below(4));
    for (Rule& rule : rules) {
      rule = {dice.pick(std::array{"a.one", "a.two", "a.*"}), dice.pick(std::array{"pass", "hang", "batch"}),
              dice.below(mps_terms.size()), dice.below(driver_terms.size())};
    }
    bool conflict = false;
    std::vector<std::string> wanted;
    for (const Scenario& scenario : catalog.scenarios()) {
      for (unsigned machine = 0; machine < machine_count; ++machine)
        wanted.push_back(oracle(rules, scenario.name, machine, conflict));
    }
    ++rounds_by_conflict[conflict];

    for (int order = 0; order < 3; ++order) {
      dice.shuffle(rules);
      const Platforms platforms = dealt_into_files(rules, catalog, dice);
      ASSERT_EQ(std::ranges::any_of(platforms.problems,
                                    [](const Problem& problem) {
                                      return problem.cause.starts_with("conflict");
                                    }),
                conflict)
          << "seed " << seed;
      if (conflict) continue;
      std::vector<std::string> answers;
      for (const Scenario& scenario : catalog.scenarios()) {
        for (const Fingerprint& machine : machines)
          answers.push_back(describe(platforms.expect(scenario, machine).value_or(Expectation{}).outcomes));
      }
      ASSERT_EQ(answers, wanted) << "seed " << seed;
    }
  }
  EXPECT_GT(std::min(rounds_by_conflict[true], rounds_by_conflict[false]), 50);
}

TEST(PlatformFileProperty, ADamagedFileIsReadOrRefusedOnOneOfItsLines) {
  const std::string sound =
      "format = 1\ntitle = \"T\"\n[match]\nos = ['linux', \"wsl2\"]\n[[expect]]\nscenario = 'a.b'\n"
      "when = { driver = '>=1', mps = true, tdr_delay = 20 }\noutcome = 'hang'\nevidence = 'predicted'\n";
  Dice dice(1);
  for (int round = 0; round < 3000; ++round) {
    std::string text = dice.one_in(4) ? sound.substr(0, 1 + dice.below(sound.size())) : sound;
    const std::size_t place = dice.below(text.size());
    text[place] = dice.pick(std::string_view("[]{}=.,'\"\\\n\r#:-+T0 \xC3"));
    Problems problems;
    parse_platform_file("f", text, problems);
    for (const Problem& problem : problems) {
      ASSERT_GE(problem.line, 1) << text;
      ASSERT_LE(problem.line, std::ranges::count(text, '\n') + 1) << text;
    }
  }
}

}  // namespace
}  // namespace headway
