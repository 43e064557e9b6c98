// When a kernel's printf reaches the host.

#include <algorithm>

#include "harness/worker/scenario/scenario.hpp"
#include "kernels/diagnostics.hpp"

namespace headway {
namespace {

/// What reaches standard output during the action.
std::string output_during(const std::function<void()>& action) {
  testing::internal::CaptureStdout();
  try {
    action();
  } catch (...) {
    testing::internal::GetCapturedStdout();  // removes its temporary file
    throw;
  }
  return testing::internal::GetCapturedStdout();
}

bool has_line(const std::string& output, unsigned line) {
  return output.find(fmt::format("line {} of", line)) != std::string::npos;
}

GUARANTEE(printf, flushed_by_waits,
          "Device output appears by the end of each kind of sync and of a blocking copy.",
          {.clauses = {"PRINTF-1"}, .needs = {needs::driver_output}}) {
  const OnDevice<unsigned> word;
  const Stream stream = Stream::blocking();
  const Event event;
  const std::initializer_list<std::pair<const char*, std::function<void()>>> flushes = {
      {"cudaDeviceSynchronize", [] { CUDA_CHECK(cudaDeviceSynchronize()); }},
      {"cudaStreamSynchronize", [&] { CUDA_CHECK(cudaStreamSynchronize(stream)); }},
      {"cudaEventSynchronize",
       [&] {
         event.record(stream);
         CUDA_CHECK(cudaEventSynchronize(event));
       }},
      {"cudaMemcpy",
       [&] { CUDA_CHECK(cudaMemcpy(Flag().address(), word.data(), word.bytes(), cudaMemcpyDeviceToHost)); }}};
  unsigned line = 0;
  for (const auto& flush : flushes) {
    const std::string output = output_during([&] {
      stream.launch(kernels::print_lines, deadline(), ++line, 1, Flag());
      flush.second();
    });
    EXPECT_TRUE(has_line(output, line)) << "after " << flush.first;
  }
}

/// `meanwhile` is what the host does between the kernel's printf and the look at its output.
void expect_line_from_waiting_kernel(void (*meanwhile)(const Stream&)) {
  const Stream stream;
  const Flag cue;
  const Gate gate(stream, {[&](const Flag& key, const Flag& state) {
                    stream.launch(kernels::print_while_waiting, deadline(), key, state, cue);
                  }});
  const std::string output = output_during([&] {
    cue.set(1);
    assume(poll_until([&] { return cue.value() == 2; }, {}, patience()), "the kernel did not print");
    meanwhile(stream);
  });
  gate.assume_shut();
  EXPECT_TRUE(has_line(output, 0));
}

HAZARD(printf, while_kernel_waits,
       "A line printed by a waiting kernel appears with no CUDA call from the host.",
       {.clauses = {"FP-13", "PRINTF-1"},
        .reports = {"stuck-kernel-is-silent"},
        .remedy = "printf.flushed_by_waits",
        .advice = "To see into a kernel that may be stuck, write to mapped memory and print from the host.",
        .needs = {needs::driver_output}}) {
  expect_line_from_waiting_kernel([](const Stream&) { std::this_thread::sleep_for(patience()); });
}

HAZARD(printf, while_host_queries,
       "A line printed by a waiting kernel appears while the host queries its stream.",
       {.clauses = {"IMPL-1", "PRINTF-1"},
        .remedy = "printf.flushed_by_waits",
        .advice = "Release the kernel and sync; a query is not promised to fetch output.",
        .needs = {needs::driver_output}}) {
  expect_line_from_waiting_kernel(
      [](const Stream& stream) { poll_until([] { return false; }, {stream}, patience()); });
}

GUARANTEE(printf, buffer_rules,
          "printf returns its argument count; a full buffer keeps the newest line, and cannot be resized.",
          {.clauses = {"PRINTF-2"}, .needs = {needs::driver_output}}) {
  std::size_t capacity = 0;
  CUDA_CHECK(cudaDeviceGetLimit(&capacity, cudaLimitPrintfFifoSize));
  measure("default_buffer", static_cast<double>(capacity), "bytes");
  CUDA_CHECK(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 4096));
  CUDA_CHECK(cudaDeviceGetLimit(&capacity, cudaLimitPrintfFifoSize));  // the driver rounds it up
  const auto lines = static_cast<unsigned>(capacity / 12);  // less than two arguments and a format's address
  const Flag returned;
  const std::string output = output_during([&] {
    Stream::legacy().launch({.threads = 256}, kernels::print_lines, deadline(), 0, lines, returned);
    const PointUnderTest point("the printing kernel", patience());
    CUDA_CHECK(cudaDeviceSynchronize());
  });

  measure("smallest_buffer", static_cast<double>(capacity), "bytes");
  EXPECT_EQ(returned.value(), 2U);
  // A driver may fetch old lines before they are overwritten, so only the newest is certain.
  measure("lines_kept", static_cast<double>(std::ranges::count(output, '\n')), "lines");
  EXPECT_TRUE(has_line(output, lines - 1));
  EXPECT_EQ(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 2 * capacity), cudaErrorInvalidValue);
}

}  // namespace
}  // namespace headway
