// Long kernels on a GPU that may drive a display.

#include <algorithm>
#include <cmath>

#include "harness/base/os/os.hpp"
#include "harness/worker/scenario/scenario.hpp"
#include "kernels/stride.hpp"

namespace headway {
namespace {

/// Past Windows' TdrDelay, where there is one. X states no limit; 6 s is three times Windows' default.
Seconds long_work() {
  const Seconds tdr_delay(has_watchdog() ? std::strtod(os::host_facts()["tdr_delay"].c_str(), nullptr) : 0);
  return std::max<Seconds>(6s, tdr_delay + 4s);
}

constexpr Need reachable_limit{"a TdrDelay of at most 10 s", [] { return long_work() <= 14s; }};

void await_work(const Stream& stream, Seconds work) {
  const PointUnderTest point("the working kernel", work + patience());
  cudaError_t status = cudaSuccess;
  while ((status = cudaStreamQuery(stream)) == cudaErrorNotReady) std::this_thread::sleep_for(1ms);
  // A TDR has been reported to surface as this, and not as a launch timeout.
  if (status == cudaErrorLaunchFailure && has_watchdog())
    conclude(Outcome::watchdog, "cudaStreamQuery returned cudaErrorLaunchFailure");
  check(status, "cudaStreamQuery");
}

void work_in_slices(Seconds work, Seconds slice) {
  const auto slices = static_cast<unsigned>(std::lround(work / slice));
  const Stream stream;
  const Flag done;
  for (unsigned launched = 0; launched < slices; ++launched) {
    stream.launch(kernels::work_for, separate_deadline(slice + 900ms), nanoseconds(slice), done);
    await_work(stream, slice);
  }
  EXPECT_EQ(done.value(), slices);
}

HAZARD(watchdog, long_kernel, "One kernel runs for longer than a display watchdog allows.",
       {.clauses = {"WATCHDOG-1"},
        .reports = {"titan-x-reset", "display-timeout"},
        .remedy = "watchdog.sliced_kernel",
        .advice =
            "Split the work into short launches and wait between them, or compute on a GPU with no display.",
        .needs = {reachable_limit},
        .risk = Risk::watchdog_trip,
        .timeout = 40s}) {
  work_in_slices(long_work(), long_work());
}

GUARANTEE(watchdog, sliced_kernel,
          "Work that is split into launches of 50 ms ends, though it outlasts any watchdog.",
          {.clauses = {"FP-4"}, .needs = {reachable_limit}, .timeout = 40s}) {
  // With no limit to stay under, the 120th slice shows no more than the tenth.
  work_in_slices(has_watchdog() ? long_work() : 500ms, 50ms);
}

enum class Between : std::uint8_t { nothing, wait };

void fill_gpu_forty_times(Between launches) {
  const std::array<Stream, 40> streams;
  const std::array<Flag, streams.size()> done;
  const Grid full{.blocks = resident_blocks(kernels::work_for.entry, 256), .threads = 256};
  const kernels::Deadline whole = separate_deadline(8s);
  for (std::size_t index = 0; index < streams.size(); ++index) {
    streams.at(index).launch(full, kernels::work_for, launches == Between::wait ? fresh_deadline() : whole,
                             nanoseconds(100ms), done.at(index));
    if (launches == Between::wait) await_work(streams.at(index), 100ms);
  }
  for (const Stream& stream : streams) await_work(stream, 4s);
  EXPECT_EQ(std::ranges::count(done, 1U, &Flag::value), std::ssize(done));
}

HAZARD(watchdog, queued_short_kernels,
       "Forty kernels of 100 ms that each fill the GPU all end, with no wait between launches.",
       {.clauses = {"WATCHDOG-1"},
        .reports = {"many-short-kernels"},
        .remedy = "watchdog.awaited_short_kernels",
        .advice = "Wait for each short kernel before launching the next, so that they are not timed as one.",
        .risk = Risk::watchdog_trip,
        .tier = Tier::long_running}) {
  fill_gpu_forty_times(Between::nothing);
}

GUARANTEE(watchdog, awaited_short_kernels,
          "The same kernels all end when each is awaited before the next is launched.",
          {.clauses = {"FP-4"}, .tier = Tier::long_running, .timeout = 40s}) {
  fill_gpu_forty_times(Between::wait);
}

using kernels::image_side;

std::vector<float> column_sums(const std::vector<float>& image) {
  std::vector<float> sums(image.size());
  for (std::size_t pixel = 0; pixel < image.size(); ++pixel) {
    if (pixel >= image_side) {
      const std::size_t above = pixel - image_side;
      sums[pixel] = sums[above] - image[above] +
                    image[(above + (std::size_t{kernels::rows_summed} * image_side)) % image.size()];
      continue;
    }
    for (std::size_t row = 0; row < kernels::rows_summed; ++row)
      sums[pixel] += image[pixel + (row * image_side)];
  }
  return sums;
}

/// The best of three runs.
Seconds time_column_sum(const kernels::ColumnSum& kernel, const OnDevice<float>& image,
                        const std::vector<float>& expected) {
  const OnDevice<float> sums(expected.size());
  const Stream stream;
  const Event start = Event::timed();
  const Event end = Event::timed();
  Seconds best = Seconds::max();
  for (int run = 0; run < 3; ++run) {
    start.record(stream);
    stream.launch({image_side, image_side}, kernel, image.data(), image_side * sizeof(float), sums.data());
    end.record(stream);
    must_finish("the column sum", stream);
    best = std::min(best, end.time_since(start));
  }
  EXPECT_TRUE(sums.read() == expected) << "with the " << kernel.name << " stride";
  return best;
}

GUARANTEE(watchdog, stride_forms,
          "A constant, a divided and a hoisted row stride give one result, at different costs.",
          {.clauses = {"STREAM-1"}, .reports = {"titan-x-reset"}}) {
  std::vector<float> pixels(std::size_t{image_side} * image_side);
  std::ranges::generate(pixels, [next = 0]() mutable {
    return static_cast<float>(next++ % 251);
  });  // sums stay exact
  const OnDevice<float> image(pixels);
  const std::vector<float> expected = column_sums(pixels);

  for (const auto& [build, forms] :
       {std::pair{"optimized", kernels::optimized_strides}, {"unoptimized", kernels::unoptimized_strides}}) {
    const Seconds constant = time_column_sum(forms.constant, image, expected);
    for (const kernels::ColumnSum& form : {forms.divided, forms.hoisted}) {
      measure(fmt::format("{}_{}_over_constant", build, form.name),
              time_column_sum(form, image, expected) / constant, "ratio");
    }
  }
}

void measure_cpu_in_sync(unsigned scheduling) {
  CUDA_CHECK(cudaSetDeviceFlags(scheduling));
  const Stream stream;
  const Flag done;
  stream.launch(kernels::work_for, deadline(), nanoseconds(200ms), done);
  const auto start = Clock::now();
  const Seconds cpu_before = os::cpu_time();
  {
    const PointUnderTest point("cudaDeviceSynchronize", 200ms + patience());
    CUDA_CHECK(cudaDeviceSynchronize());
  }
  EXPECT_EQ(done.value(), 1U);
  measure("host_cpu", 100 * (os::cpu_time() - cpu_before) / since(start), "percent of a core");
}

GUARANTEE(watchdog, spinning_sync,
          "A sync that spins returns after the kernel; its use of the CPU is measured.",
          {.clauses = {"STREAM-6"}}) {
  measure_cpu_in_sync(cudaDeviceScheduleSpin);
}

GUARANTEE(watchdog, blocking_sync,
          "A sync that sleeps returns after the kernel; its use of the CPU is measured.",
          {.clauses = {"STREAM-6"}}) {
  measure_cpu_in_sync(cudaDeviceScheduleBlockingSync);
}

}  // namespace
}  // namespace headway
