// Random histories of runs, kills, resumes, merges and ctest steps. What really happened is taken from the
// fake machine's journal, and never from Headway.

#include "harness/base/support/dice.hpp"
#include "harness/testing/faults/faults.hpp"
#include "harness/tool/cli/tests/linux/background_run.hpp"

namespace headway {
namespace {

/// What has happened in one run.
struct History {
  std::set<std::string> passed;
  std::set<std::string> drivers;
  bool failed = false;
};

class Sequences : public Bench, public testing::WithParamInterface<unsigned> {
 protected:
  Sequences() { set_catalog("idle.skips " + join(names_, " ")); }

  void take_a_step() {
    if (dice_.one_in(5)) driver_ = dice_.pick(std::array{"580.1", "595.2"});
    set_machine(GpuState::ready, {{"user_mode_driver", driver_}});
    const std::string out = dice_.pick(std::array{"a", "b"});
    environment["HEADWAY_OUT"] = to_text(folder / out);
    const auto step = dice_.pick(std::array{&Sequences::run_some, &Sequences::resume, &Sequences::resume,
                                            &Sequences::shard_and_merge, &Sequences::run_under_ctest});
    (this->*step)(out);
  }

  /// Returns whether any folder holds a qualification.
  [[nodiscard]] bool check_claims() const {
    bool any = false;
    for (const auto& [out, history] : histories_) {
      if (!exists(folder / out / "results.json")) continue;
      const auto run = load_run(folder / out / "results.json");
      const std::string texts = folder.read(out + "/report.html") + folder.read(out + "/summary.txt");
      if (!qualifies(run) && texts.find("Qualified") == std::string::npos) continue;
      any = true;
      EXPECT_THAT(history.passed, testing::UnorderedElementsAreArray(names_)) << out;
      EXPECT_THAT(history.drivers, testing::ElementsAre(run.platform.get("user_mode_driver"))) << out;
      EXPECT_FALSE(history.failed) << out;
    }
    return any;
  }

  void run_cleanly() { perform("a", {"run", "--out", to_text(folder / "a")}, Mishap::none); }

 private:
  enum class Mishap : std::uint8_t { none, wrong, killed, interrupted, killed_waiting };

  Mishap some_mishap() {
    using enum Mishap;
    return dice_.one_in(2) ? none : dice_.pick(std::array{wrong, killed, interrupted, killed_waiting});
  }

  Words some_names() {
    Words names = names_;
    names.emplace_back("idle.skips");
    if (dice_.one_in(2)) names.erase(names.begin() + dice_.pick(std::array{0, 1, 2}));
    return names;
  }

  void run_some(const std::string& out) {
    histories_[out] = {};
    Words command = some_names();
    command.insert(command.begin(), "run");
    perform(out, command, some_mishap());
  }

  void resume(const std::string& out) {
    perform(out, dice_.one_in(2) ? Words{"run", "--resume"} : Words{"run", "--resume", "*"}, some_mishap());
  }

  void shard_and_merge(const std::string& out) {
    histories_[out] = {};
    perform(out, {"run", "--shard", out == "a" ? "1/2" : "2/2"}, some_mishap());
    remove(folder / "merged/results.json");
    std::ignore =
        call(HEADWAY_PATH, {"merge", to_text(folder / "a/results.json"), to_text(folder / "b/results.json"),
                            "--out", to_text(folder / "merged/results.json")});
    History merged = histories_["a"];
    const History& other = histories_["b"];
    merged.passed.insert(other.passed.begin(), other.passed.end());
    merged.drivers.insert(other.drivers.begin(), other.drivers.end());
    merged.failed |= other.failed;
    histories_["merged"] = merged;
  }

  /// A subset is what ctest runs after -R or --rerun-failed. It may also be killed before its last step.
  void run_under_ctest(const std::string& out) {
    histories_[out] = {};
    const std::string token = "--token=" + std::to_string(++ctest_runs_);
    perform(out, {"ctest", "begin", token}, Mishap::none);
    for (const std::string& name : some_names())
      perform(out, {"ctest", "step", name, token}, dice_.one_in(2) ? some_mishap() : Mishap::none);
    if (!dice_.one_in(4)) perform(out, {"ctest", "end", token}, Mishap::none);
  }

  void perform(const std::string& out, const Words& command, Mishap mishap) {
    const std::string victim = dice_.pick(names_);
    const bool stalls = mishap == Mishap::killed || mishap == Mishap::interrupted;
    for (const std::string& name : names_) folder.write("does." + name, "");
    if (stalls || mishap == Mishap::wrong) folder.write("does." + victim, stalls ? "stalls" : "wrong");
    folder.write("journal", "");
    {
      const os::FileLock gpu_lock(gpu.lock_path());
      if (mishap == Mishap::killed_waiting) {
        ASSERT_TRUE(eventually([&] { return gpu_lock.try_lock(); }));
      }
      BackgroundRun process(environment, {}, command, folder / "log");
      const auto stuck = [&] {
        return stalls ? journal().ends_with(victim)
                      : folder.read("log").find("waiting for") != std::string::npos;
      };
      ASSERT_TRUE(eventually([&] { return process.has_ended() || stuck(); }));
      process.end_with(mishap == Mishap::interrupted ? SIGINT : SIGKILL);
    }
    ASSERT_TRUE(eventually([&] { return os::FileLock(folder / "worker.lock").try_lock(); }));

    History& history = histories_[out];
    for (const std::string& name : names_) {
      if (journal().find(name) == std::string::npos) continue;
      const bool struck = name == victim && mishap != Mishap::none;
      if (struck && mishap == Mishap::interrupted) continue;
      history.drivers.insert(driver_);
      history.failed |= struck;
      if (!struck) history.passed.insert(name);
    }
  }

  Words names_ = {"early.passes", "plain.passes"};
  Dice dice_{GetParam()};
  std::string driver_ = "580.1";
  int ctest_runs_ = 0;
  std::map<std::string, History> histories_;
};

TEST_P(Sequences, QualifyOnlyAWholeCatalogThatPassedInOneRunOnOnePlatform) {
  set_machine(GpuState::ready, {{"user_mode_driver", "580.1"}});
  run_cleanly();
  ASSERT_TRUE(check_claims());
  for (int step = 1; step <= 12 && !HasFailure(); ++step) {
    SCOPED_TRACE("after step " + std::to_string(step));
    take_a_step();
    std::ignore = check_claims();
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Sequences, testing::Range(0U, 3U));

}  // namespace
}  // namespace headway
