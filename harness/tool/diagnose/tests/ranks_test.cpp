#include <gmock/gmock.h>

#include "harness/tool/diagnose/tests/synthetic_trace.hpp"

namespace headway::diagnosis {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Job : public testing::Test {
 protected:
  enum class Then : std::uint8_t { waits, leaves_cuda };

  Process& add_rank(int steps, Then then, const char* variable = "RANK") {
    SyntheticTrace rank;
    for (int step = 1; step <= steps; ++step) {
      rank.launch("all_reduce", SyntheticTrace::legacy);
      if (step < steps || then == Then::leaves_cuda) rank.call(Operation::device_sync);
    }
    if (then == Then::waits) rank.block(Operation::device_sync);
    Process& added = job.processes.emplace_back(rank.timed_out().processes.at(0));
    added.id = static_cast<std::uint32_t>(100 + job.processes.size());
    added.environment[variable] = std::to_string(job.processes.size() - 1);
    return added;
  }

  static void end(Process& process, double time, std::optional<int> status) {
    process.ended = Seconds(time);
    process.exit_status = status;
  }

  [[nodiscard]] std::vector<int> odd() const { return diagnose(job).ranks.odd(); }

  Trace job{.state = ProgramState::timed_out, .seconds = Seconds(10)};
};

TEST_F(Job, GroupsRanksThatStandAlikeUnderEachLauncher) {
  for (const char* variable : {"RANK", "SLURM_PROCID", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "NO_LAUNCHER"}) {
    job.processes.clear();
    for (int rank = 0; rank < 5; ++rank)
      add_rank(rank == 3 ? 5 : 6, rank == 3 ? Then::leaves_cuda : Then::waits, variable);
    EXPECT_THAT(odd(), ElementsAre(3)) << variable;
    EXPECT_THAT(SyntheticTrace::prose_of(job),
                testing::AllOf(HasSubstr("Rank 3: outside CUDA"), HasSubstr("5 times"),
                               HasSubstr("Ranks 0-2, 4: waiting"),
                               testing::Not(HasSubstr("Rank 1, process"))));
  }
}

TEST_F(Job, BlamesTheRankThatIsAStepOffOrAloneInWaiting) {
  for (const int steps : {6, 6, 7}) add_rank(steps, Then::waits);
  EXPECT_THAT(odd(), ElementsAre(2));
  job.processes.clear();
  for (const Then then : {Then::leaves_cuda, Then::waits, Then::leaves_cuda}) add_rank(6, then);
  EXPECT_THAT(odd(), ElementsAre(1));
}

TEST_F(Job, BlamesNobodyWhereAllAreIdleOrAllWaitAlike) {
  for (const int steps : {9, 5, 5}) add_rank(steps, Then::leaves_cuda);
  EXPECT_THAT(odd(), ElementsAre());
  EXPECT_FALSE(diagnose(job).stalled);
  job.processes.clear();
  for (int rank = 0; rank < 3; ++rank) add_rank(5, Then::waits);
  EXPECT_THAT(odd(), ElementsAre());
}

TEST_F(Job, BlamesARankThatCrashedAndNotThoseThatTheLauncherKilled) {
  end(add_rank(6, Then::waits), 8, std::nullopt);
  end(add_rank(5, Then::leaves_cuda), 0.5, 1);
  EXPECT_THAT(odd(), ElementsAre(1));
  EXPECT_THAT(SyntheticTrace::prose_of(job), HasSubstr("Rank 1: the first to die, with exit status 1"));
}

TEST_F(Job, BlamesTheRankThatAnotherDiedWaitingFor) {
  job.state = ProgramState::exited;
  job.exit.code = 1;
  end(add_rank(6, Then::leaves_cuda), 8, 1);
  end(add_rank(5, Then::leaves_cuda), 8.5, std::nullopt);
  EXPECT_THAT(odd(), ElementsAre(1));
  EXPECT_TRUE(diagnose(job).stalled);
}

TEST_F(Job, NamesARankThatNeverCalledCudaAndIgnoresHelpers) {
  add_rank(6, Then::waits).environment.insert({{"LOCAL_RANK", "0"}, {"LOCAL_WORLD_SIZE", "3"}});
  add_rank(6, Then::waits);
  add_rank(0, Then::waits).environment["RANK"] = "1";
  EXPECT_THAT(odd(), ElementsAre(2));
}

TEST_F(Job, TakesTheTracesOfSeveralHostsEachByItsOwnClock) {
  add_rank(6, Then::waits);
  add_rank(6, Then::waits);
  Trace other = job;
  other.processes = {add_rank(5, Then::leaves_cuda)};
  job.processes.pop_back();
  other.seconds = Seconds(0.5);
  job = joined({other, job});
  EXPECT_THAT(odd(), ElementsAre(2));
  EXPECT_TRUE(diagnose(job).stalled);
}

}  // namespace
}  // namespace headway::diagnosis
