#include "harness/base/os/os.hpp"
#include "harness/worker/core/worker.hpp"
#include "harness/worker/scenario/child.hpp"
#include "harness/worker/scenario/context.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): the supervisor reports that as the crash that it is
int main(int argc, char** argv) {
  using namespace headway;
  if (const auto status = Role::dispatch(os::enter_main(argc, argv))) return *status;
  return worker_main(argc, argv, {.prepare = prepare, .release = rescue, .spoiled = spoiled});
}
