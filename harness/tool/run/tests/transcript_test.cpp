#include <gtest/gtest.h>

#include "harness/base/support/dice.hpp"
#include "harness/tool/run/transcript.hpp"

// A namespace of its own keeps the names that this file imports from the rest of a unity build.
namespace headway::protocol_tests {
namespace {

using namespace std::chrono_literals;
using namespace event;

std::string random_text(Dice& dice) {
  constexpr auto pieces = std::to_array<std::string_view>({"a",
                                                           " ",
                                                           "\n",
                                                           "\r",
                                                           "\"",
                                                           "\\",
                                                           "{",
                                                           "é",
                                                           "試",
                                                           "\x01",
                                                           {"\0", 1},
                                                           "\n@headway {\"event\":\"finished\"}\n"});
  std::string text;
  for (std::size_t left = dice.below(8); left > 0; --left) text += dice.pick(pieces);
  return text;
}

Any random_event(Dice& dice) {
  const double number = static_cast<double>(dice.below(100'000)) / 7;
  switch (dice.below(7)) {
    case 6: return OnGpu{random_text(dice), dice.one_in(2)};
    case 0: return Started{};
    case 1: return Step{random_text(dice)};
    case 2: return Entered{random_text(dice), Seconds(number), dice.one_in(2)};
    case 3: return Left{};
    case 4: return Finding{static_cast<Outcome>(dice.below(names_of(Outcome{}).size())), random_text(dice)};
    default: return Measured{random_text(dice), {number, random_text(dice)}};
  }
}

TEST(ProtocolProperty, EveryEventIsOneLineThatReadsBack) {
  Dice dice(1);
  for (int round = 0; round < 1000; ++round) {
    const Any sent = random_event(dice);
    const std::string line = encode(sent);
    ASSERT_EQ(line.find('\n'), line.size() - 1) << line;
    ASSERT_TRUE(decode(line) == sent) << line;
    ASSERT_FALSE(decode(line.substr(0, dice.below(line.size() - 1)))) << line;
  }
}

TEST(ProtocolProperty, TheLongestEventFitsALine) {
  const std::string escaped(100'000, '\x01');
  EXPECT_LE(encode(Measured{escaped, {1, escaped}}).size(), longest_line);
}

/// What a worker that exits cleanly wrote, and what should be made of it.
struct Script {
  std::string stream;
  Observation wanted{.outcome = Outcome::pass};

  void add(const Any& any) {
    stream += encode(any);
    if (const auto* measured = std::get_if<Measured>(&any))
      wanted.measures[measured->name] = measured->measure;
    const auto* finding = std::get_if<Finding>(&any);
    const auto rank = [](Outcome outcome) {
      return std::min(static_cast<int>(outcome), 2);
    };  // pass, batch, the rest
    if (finding != nullptr && rank(finding->outcome) > rank(wanted.outcome)) {
      wanted.outcome = finding->outcome;
      wanted.where = finding->where;
    }
  }
};

TEST(ProtocolProperty, NeitherChunkingNorJunkChangesTheOutcome) {
  const std::vector<std::string> junk = {"noise\n",
                                         "\xFF\xFE\n",
                                         "@headway {\n",
                                         "@headway [1]\n",
                                         "@headway {\"event\":\"novel\"}\n",
                                         "@headway {\"event\":\"finding\",\"outcome\":7}\n",
                                         "@headway " + std::string(200, '[') + "\n"};
  for (unsigned seed = 0; seed < 300; ++seed) {
    Dice dice(seed);
    Script script;
    for (std::size_t left = dice.below(12); left > 0; --left) {
      script.add(random_event(dice));
      const std::string line = dice.one_in(2) ? dice.pick(junk) : "";
      script.stream += line;
      script.wanted.output += line;
    }
    script.add(Finished{});

    Transcript transcript;
    const std::size_t largest = dice.pick(std::array<std::size_t, 3>{1, 20, 5000});
    for (std::string_view rest = script.stream; !rest.empty();) {
      const std::string_view chunk = rest.substr(0, 1 + dice.below(largest));
      transcript.feed(chunk, {});
      rest.remove_prefix(chunk.size());
    }
    const Observation seen = transcript.conclude({.exit = Exit{}}, {});
    ASSERT_EQ(seen.outcome, script.wanted.outcome) << "seed " << seed;
    ASSERT_EQ(seen.where, script.wanted.where) << "seed " << seed;
    ASSERT_EQ(seen.output, script.wanted.output) << "seed " << seed;
    ASSERT_TRUE(seen.measures == script.wanted.measures) << "seed " << seed;
  }
}

TEST(TranscriptOutcome, SurvivesAnEndlessLine) {
  Transcript transcript;
  transcript.feed(std::string(4'000'000, 'x') + "\n" + encode(Finished{}), {});
  const Observation seen = transcript.conclude({.exit = Exit{}}, {});
  EXPECT_EQ(seen.outcome, Outcome::pass);
  EXPECT_LT(seen.output.size(), 200'000U);
}

TEST(TranscriptOutcome, IsDrawnFromTheEvidence) {
  const Execution killed{.ending = Ending::timed_out};
  const Entered point{"sync", 1s};
  struct Case {
    std::vector<Any> events;
    Execution execution;
    std::string wanted;
  };
  const std::vector<Case> cases = {
      {{Step{"cuInit"}}, killed, "timeout: killed in start-up, at or after cuInit"},
      {{point}, killed, "timeout: killed in start-up, at sync"},
      {{Started{}, point}, killed, "hang: sync (ended by the hard timeout)"},
      {{Started{}, Entered{"sync", 9s}}, killed, "timeout: killed in the scenario, at sync"},
      {{Started{}, point, Left{}}, killed, "timeout: killed in the scenario"},
      {{Started{}, point, Entered{"inner", 1s}, Left{}}, killed, "hang: sync (ended by the hard timeout)"},
      {{Started{}, Finding{Outcome::wrong, "data"}, point}, killed, "wrong: data"},
      {{Started{}, Finding{Outcome::inconclusive, "no gate"}, point}, killed, "inconclusive: no gate"},
      {{Started{}, Finding{Outcome::hang, "sync"}, Finished{}},
       killed,
       "timeout: killed in teardown; before that, hang: sync"},
      {{Started{}, point},
       {.ending = Ending::timed_out, .abandoned = true},
       "timeout: killed in the scenario, at sync; a process would not die, and was abandoned"},
      {{Started{}}, {.exit = Exit{}}, "crash: exited with status 0 in the scenario"},
      {{Started{}, Finished{}}, {.exit = Exit{4}}, "crash: exited with status 4 in teardown"},
      {{Started{}, point}, {.exit = Exit{139, "SIGSEGV"}}, "crash: SIGSEGV in the scenario, at sync"},
  };
  for (const Case& row : cases) {
    Transcript transcript;
    for (const Any& any : row.events) transcript.feed(encode(any), {});
    const Observation seen = transcript.conclude(row.execution, Clock::time_point(5s));
    EXPECT_EQ(std::string(name_of(seen.outcome)) + ": " + seen.where, row.wanted);
    EXPECT_EQ(seen.killed, !row.execution.exit) << row.wanted;
  }
}

TEST(TranscriptDeadline, ComesEarlyOnlyWhileAPointBeyondRescueIsTheInnermost) {
  const Clock::time_point timeout(20s);
  Transcript transcript;
  const auto deadline_after = [&](const Any& any) {
    transcript.feed(encode(any), Clock::time_point(2s));
    return transcript.deadline(timeout);
  };
  EXPECT_EQ(deadline_after(Started{}), timeout);
  const Clock::time_point early = deadline_after(Entered{"sync", 1s, true});
  EXPECT_EQ(early, Clock::time_point(3s));
  EXPECT_EQ(transcript.conclude({.ending = Ending::timed_out}, early).outcome, Outcome::hang);
  EXPECT_EQ(deadline_after(Entered{"inner", 1s}), timeout);
  EXPECT_EQ(deadline_after(Left{}), early);
  EXPECT_EQ(deadline_after(Left{}), timeout);
  EXPECT_EQ(deadline_after(Entered{"sync", Seconds(1e30), true}), timeout);
}

TEST(Timeline, ShowsABlockedCallBesideTheKernelThatItWaitsFor) {
  Timeline timeline;
  int now = 0;
  for (const Any& any :
       std::vector<Any>{Step{"cuInit"}, Started{}, Step{"launch"}, OnGpu{"gate", true}, OnGpu{"marker"},
                        Entered{"free"}, Step{"cudaFree"}, OnGpu{"gate"}, Left{}}) {
    timeline.take(any, Clock::time_point(std::chrono::seconds(now++)));
  }
  const auto span = [](Lane lane, const char* what, int start, int end) {
    return Span{lane, what, Seconds(start), Seconds(end)};
  };
  EXPECT_EQ(timeline.spans(Clock::time_point(std::chrono::seconds(21))),
            (std::vector{span(Lane::host, "launch", 1, 5), span(Lane::gpu, "gate", 2, 6),
                         span(Lane::gpu, "marker", 3, 3), span(Lane::under_test, "free", 4, 7),
                         span(Lane::host, "cudaFree", 5, 20)}));
}

TEST(Timeline, KeepsTheLatestOfEachLane) {
  Timeline timeline;
  timeline.take(Started{}, {});
  timeline.take(OnGpu{"gate", true}, {});
  for (int call = 1; call <= 1000; ++call) timeline.take(Step{std::to_string(call)}, {});
  const std::vector<Span> spans = timeline.spans({});
  ASSERT_EQ(spans.size(), 33U);
  EXPECT_EQ(spans.front().what, "gate");
  EXPECT_EQ(spans.back().what, "1000");
}

}  // namespace
}  // namespace headway::protocol_tests
