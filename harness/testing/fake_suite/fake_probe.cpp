// Stands in for harness/worker/probe/main.cpp.

#include <cstdio>

#include "harness/model/fingerprint.hpp"
#include "harness/testing/fake_suite/fake_machine.hpp"
#include "harness/worker/probe/heartbeat.hpp"
#include "harness/worker/probe/startup.hpp"

namespace headway {
namespace {

void hold_fake_driver() {
  fake::append("loads", "driver\n");
  const std::string trouble = fake::read("holder");
  if (trouble == "fails") throw std::runtime_error("the holder fails");
  if (trouble == "hangs") fake::stall();
  const os::FileLock driver(fake::file("driver.lock"));
  while (!driver.try_lock()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  beat();
}

}  // namespace
}  // namespace headway

int main(int argc, char** argv) try {
  using namespace headway;
  const std::string question = os::enter_main(argc, argv).at(0);
  if (question == "--hold") {
    hold_fake_driver();
    return 0;
  }
  if (question == "--driver-stack") {
    Fingerprint facts;
    add_driver_stack(facts);
    for (const char* key : {"user_mode_driver", "interposers", "preloaded"})
      std::printf("[%s]", facts.get(key).c_str());
    return 0;
  }
  fake::append("journal", question + "\n");
  // The worst that a holder could do: a driver that is held never shows its ailment.
  if (question == "--health" && !os::FileLock(fake::file("driver.lock")).try_lock()) return 0;
  const std::string ailment = fake::read("ailment");
  if (ailment == "breaks") throw std::runtime_error("the GPU is lost");
  if (const auto state = parse_enum<GpuState>(ailment); state && question == "--health") {
    std::fprintf(stderr, "the GPU is %s\n", ailment.c_str());
    return blameless_exit_base + static_cast<int>(*state);
  }
  if (ailment == "hangs") fake::stall();
  if (question == "--fingerprint")
    std::printf("a preloaded library's banner\n%s", fake::read("machine.json").c_str());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
