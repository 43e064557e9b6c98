// The linker starts an injected worker here, ahead of its ordinary main.

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/os/os.hpp"
#include "harness/base/support/json.hpp"
#include "harness/worker/inject/declare.hpp"
#include "harness/worker/inject/interposer.hpp"
#include "harness/worker/inject/load.hpp"
#include "harness/worker/scenario/context.hpp"

namespace headway::inject {

extern "C" int ordinary_main(int argc, char** argv) asm("__real_main");
extern "C" int injected_main(int argc, char** argv) asm("__wrap_main");

namespace {

void install(const std::string& name) {
  const auto found =
      std::ranges::find_if(declared(), [&](const Declared& one) { return one.injection.name == name; });
  if (found == declared().end() || found->install == nullptr)
    throw InputError(fmt::format("{}='{}' names nothing that this worker injects", injection_variable, name));
  if (found->injection.kind == InjectionKind::defect) {
    // Start-up has to work for a scenario to see anything. Misplaced work must not outlive the process.
    stay_out_until(is_prepared);
    after_main([] {
      rescue();
      if (is_prepared()) cudaDeviceSynchronize();
    });
  }
  found->install();
}

}  // namespace

int injected_main(int argc, char** argv) try {
  const std::vector<std::string> arguments = os::enter_main(argc, argv);
  if (arguments == std::vector<std::string>{"--list-injections"}) {
    Json list = Json::array();
    for (const Declared& one : declared()) list.push_back(one.injection);
    fmt::print("\n{}", to_json_line(list));
    return 0;
  }
  if (arguments.size() == 2 && arguments[0] == "--load") {
    keep_up(Json(arguments[1]).get<Load>());
    return 0;
  }
  install(os::environment_variable(injection_variable).value_or(""));
  const int status = ordinary_main(argc, argv);
  finish_interposing();
  return status;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}

}  // namespace headway::inject
