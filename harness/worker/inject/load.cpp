#include "harness/worker/inject/load.hpp"

#include <cstdio>
#include <functional>
#include <thread>

#include "harness/base/os/os.hpp"
#include "harness/worker/scenario/context.hpp"
#include "harness/worker/scenario/stream.hpp"
#include "kernels/waits.hpp"

namespace headway::inject {
namespace {

constexpr Seconds longest_load{3600};
constexpr Seconds turn{0.01};

void beat_between(std::FILE* beats, const std::function<void()>& take_turn) {
  for (const auto end = from_now(longest_load); Clock::now() < end;) {
    take_turn();
    std::fputc('.', beats);
    std::fflush(beats);
  }
}

/// One busy thread is enough: the GPU gives whole time slices to each context that has work.
void load_gpu(std::FILE* beats) {
  prepare();
  const Stream stream;
  const kernels::Deadline bound = separate_deadline(2 * longest_load);
  kernels::Word* done = new_mapped_word();
  beat_between(beats, [&] {
    stream.launch(kernels::work_for, bound, nanoseconds(turn), done);
    stream.finish();
  });
}

}  // namespace

void keep_up(Load load) {
  // Any output counts as a beat, and start-up prints its steps.
  std::FILE* beats = os::claim_standard_output();
  if (load == Load::gpu) {
    load_gpu(beats);
    return;
  }
  std::vector<std::jthread> spinners;
  while (spinners.size() < std::size_t{2} * std::thread::hardware_concurrency()) {
    spinners.emplace_back([](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
      }
    });
  }
  beat_between(beats, [] { std::this_thread::sleep_for(turn); });
}

}  // namespace headway::inject
