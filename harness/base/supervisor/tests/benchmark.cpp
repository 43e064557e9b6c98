// Prints how promptly the supervisor ends each fault, and what supervision costs.

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/os/os.hpp"
#include "harness/base/supervisor/supervisor.hpp"
#include "harness/testing/faults/faults.hpp"
#include "harness/testing/faults/tricks.hpp"
#include "harness/testing/scratch_folder.hpp"

namespace headway {
namespace {

template <class Measure>
void print_row(std::string_view name, int repeats, const Measure& measure) {
  std::vector<double> milliseconds(repeats);
  std::ranges::generate(milliseconds, [&] { return measure().count() * 1000; });
  std::ranges::sort(milliseconds);
  fmt::print("  {:<20}{:>8.2f}{:>8.2f}\n", name, milliseconds[milliseconds.size() / 2], milliseconds.back());
}

Seconds lateness(std::string_view fault) {
  constexpr Seconds time_left{0.2};
  const ScratchFolder folder;
  std::optional<Clock::time_point> deadline;
  supervise(misbehaving(fault, {to_text(folder.path())}), patient, [&](std::string_view /*ready*/) {
    deadline = from_now(time_left);
    return time_left;
  });
  const Seconds late = since(deadline.value());
  if (!survivors(folder.path()).empty()) throw std::runtime_error(fmt::format("{} left a process", fault));
  return late;
}

template <class Run>
Seconds duration_of(const Run& run) {
  const auto start = Clock::now();
  run();
  return since(start);
}

void run_benchmark() {
  fmt::print("{}\nReturn after the deadline, in ms (median, worst of 10)\n", os::host_facts()["os_name"]);
  for (const std::string_view fault : endless_faults) print_row(fault, 10, [&] { return lateness(fault); });

  fmt::print("A process that exits at once, in ms (median, worst of 200)\n");
  const Command quick = misbehaving("exit", {"0"});
  print_row("bare", 200, [&] { return duration_of([&] { tricks::spawn_and_wait(quick); }); });
  print_row("supervised", 200, [&] { return duration_of([&] { supervise(quick, patient); }); });

  fmt::print("Peak memory: {:.1f} MB\n", static_cast<double>(tricks::peak_memory()) / 1e6);
}

}  // namespace
}  // namespace headway

int main(int argc, char** argv) try {
  headway::os::enter_main(argc, argv);
  headway::run_benchmark();
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
