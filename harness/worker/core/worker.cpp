#include "harness/worker/core/worker.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/os/os.hpp"
#include "harness/base/support/json.hpp"
#include "harness/model/results.hpp"
#include "harness/worker/core/declare.hpp"
#include "harness/worker/core/tell.hpp"

namespace headway {
namespace {

/// Turns GoogleTest's failures and skips into findings as they happen.
class FindingListener : public testing::EmptyTestEventListener {
 public:
  explicit FindingListener(const WorkerHooks& hooks) : hooks_(hooks) {}

  void OnTestPartResult(const testing::TestPartResult& part) override {
    if (part.skipped()) find(Outcome::skip, part.message());
    if (!part.failed()) return;
    const std::string where = fmt::format("{}:{}: {}", part.file_name() == nullptr ? "?" : part.file_name(),
                                          part.line_number(), trim(part.message()));
    fmt::print(stderr, "{}\n", where);
    if (const auto reason = hooks_.spoiled()) {
      find(Outcome::inconclusive, *reason);
    } else {
      find(Outcome::wrong, replace_all(replace_all(where, "\n", " "), "  ", ""));
    }
    if (part.fatally_failed()) hooks_.release();
  }

 private:
  WorkerHooks hooks_;
};

class ScenarioTest : public testing::Test {
 public:
  ScenarioTest(const Declaration& declaration, const WorkerHooks& hooks)
      : declaration_(declaration), hooks_(hooks) {}

 private:
  void TestBody() override {
    try {
      for (const Need& need : declaration_.needs) {
        if (!need.met()) conclude(Outcome::skip, std::string("needs ") + need.what);
      }
      hooks_.prepare();
      lifecycle::started();
      declaration_.body();
      if (const auto reason = hooks_.spoiled()) find(Outcome::inconclusive, *reason);
    } catch (const Concluded&) {
      return;  // the finding has been sent
    } catch (const std::exception& error) {
      find(Outcome::crash, std::string("uncaught exception: ") + error.what());
    }
  }

  const Declaration& declaration_;
  WorkerHooks hooks_;
};

void run_declared(const Declaration& declaration, const WorkerHooks& hooks) {
  lifecycle::connect(hooks.release);
  const std::string& name = declaration.scenario.name;
  testing::RegisterTest(declaration.scenario.area().c_str(), name.substr(name.find('.') + 1).c_str(), nullptr,
                        nullptr, __FILE__, __LINE__,
                        [&]() -> testing::Test* { return new ScenarioTest(declaration, hooks); });
  // GTEST_* variables meant for other programs must not filter, repeat or redirect the scenario.
  GTEST_FLAG_SET(filter, "*");
  GTEST_FLAG_SET(repeat, 1);
  GTEST_FLAG_SET(output, "");
  GTEST_FLAG_SET(break_on_failure, false);
  GTEST_FLAG_SET(throw_on_failure, false);
  GTEST_FLAG_SET(catch_exceptions, false);
  testing::InitGoogleTest();
  testing::UnitTest& unit = *testing::UnitTest::GetInstance();
  delete unit.listeners().Release(unit.listeners().default_result_printer());
  unit.listeners().Append(new FindingListener(hooks));
  std::ignore = unit.Run();  // the findings say more
  if (unit.test_to_run_count() == 1) lifecycle::finished();
}

std::set<std::string>& source_digests() {
  static std::set<std::string> digests;
  return digests;
}

}  // namespace

bool note_source_digest(const char* digest) { return source_digests().insert(digest).second; }

int worker_main(int argc, char** argv, const WorkerHooks& hooks) {
  const std::vector<std::string> arguments = os::enter_main(argc, argv);
  if (arguments.size() == 1 && arguments[0] == "--list") {
    Json list = Json::array();
    for (const Declaration& declaration : declarations()) list.push_back(declaration.scenario);
    fmt::print("\n{}", to_json_line(list));
    return 0;
  }
  if (arguments.size() == 1 && arguments[0] == "--list-digests") {
    fmt::print("\n{}", to_json_line(source_digests()));
    return 0;
  }
  if (arguments.size() == 2 && arguments[0] == "--run") {
    for (const Declaration& declaration : declarations()) {
      if (declaration.scenario.name != arguments[1]) continue;
      run_declared(declaration, hooks);
      return 0;
    }
  }
  fmt::print(
      stderr,
      "This is a worker of `headway run`. To debug a scenario alone: --run NAME. To see them: --list\n");
  return static_cast<int>(ExitStatus::bad_input);
}

}  // namespace headway
