// What is true of a copy or a memset by the time its call returns.

#include <algorithm>
#include <ranges>

#include "harness/worker/scenario/scenario.hpp"

namespace headway {
namespace {

constexpr std::size_t copy_words = std::size_t{4} << 20U;
constexpr std::size_t copy_bytes = copy_words * sizeof(unsigned);
constexpr unsigned all_ones = ~0U;

bool is_filled(std::span<const unsigned> words) {
  // From the end, which a copy still under way reaches last.
  return std::ranges::all_of(std::views::reverse(words), [](unsigned word) { return word == all_ones; });
}

/// Reads the last word from a stream that has no order with the legacy one.
unsigned last_word_seen_by(const Stream& reader, const OnDevice<unsigned>& buffer) {
  const Flag seen;
  reader.launch(kernels::copy, buffer.data() + buffer.size() - 1, seen);
  must_finish("the reader", reader);
  return seen.value();
}

/// A large copy would block on its staging buffers anyway, so these are small.
void expect_upload_waits_for_stream(std::size_t bytes) {
  std::vector<unsigned> source(bytes / sizeof(unsigned), all_ones);
  const OnDevice<unsigned> target(source.size());
  const Gate gate(Stream::legacy());
  EXPECT_TRUE(gate.blocks("cudaMemcpy", [&] {
    CUDA_CHECK(cudaMemcpy(target.data(), source.data(), bytes, cudaMemcpyHostToDevice));
  }));
  std::ranges::fill(std::views::reverse(source), 0);
  gate.open();
  Stream::legacy().finish();
  EXPECT_TRUE(is_filled(target.read()));
}

GUARANTEE(
    copy, pageable_upload,
    "cudaMemcpy from pageable memory waits for the default stream, and leaves its source free for reuse.",
    {.clauses = {"COPY-1"}}) {
  expect_upload_waits_for_stream(std::size_t{128} * 1024);
}

HAZARD(copy, tiny_pageable_upload,
       "cudaMemcpy of a few bytes from pageable memory waits for the default stream too.",
       {.clauses = {"COPY-2", "COPY-1"},
        .remedy = "copy.pageable_upload",
        .advice = "Do not use an upload as a sync; call cudaStreamSynchronize."}) {
  expect_upload_waits_for_stream(16);
}

/// Returns in how many of its rounds another stream read old data after the upload had returned.
int stale_reads_after_upload(std::span<unsigned> source) {
  const Pinned<unsigned> ballast_source(copy_words);
  const OnDevice<unsigned> ballast(copy_words);
  const OnDevice<unsigned> target(source.size());
  const Stream reader;
  const Stream busy;
  // On an idle bus the data would beat the reader's launch, which beside another process takes a time slice.
  const int ballast_copies = 1 + static_cast<int>(control_time() / 100us);
  int stale = 0;
  for (unsigned round = 1; round <= 20; ++round) {
    source.back() = round;
    for (int copy = 0; copy < ballast_copies; ++copy) {
      CUDA_CHECK(
          cudaMemcpyAsync(ballast.data(), ballast_source.data(), copy_bytes, cudaMemcpyHostToDevice, busy));
    }
    CUDA_CHECK(cudaMemcpy(target.data(), source.data(), source.size_bytes(), cudaMemcpyHostToDevice));
    if (last_word_seen_by(reader, target) != round) ++stale;
    busy.finish();
  }
  measure("stale_reads", stale, "of 20");
  return stale;
}

HAZARD(copy, pageable_upload_then_other_stream,
       "Once cudaMemcpy from pageable memory returns, another stream reads the new data.",
       {.clauses = {"COPY-2"},
        .remedy = "copy.pinned_upload_then_other_stream",
        .advice = "Copy from pinned memory, or copy in the stream that reads the data."}) {
  std::vector<unsigned> source(copy_words / 64);
  EXPECT_EQ(stale_reads_after_upload(source), 0);
}

GUARANTEE(copy, pinned_upload_then_other_stream,
          "Once cudaMemcpy from pinned memory returns, another stream reads the new data.",
          {.clauses = {"COPY-3"}}) {
  const Pinned<unsigned> source(copy_words / 64);
  EXPECT_EQ(stale_reads_after_upload(source.values()), 0);
}

/// Puts work ahead of the call in the default stream, so that an early return has time to show.
void expect_filled_on_return(std::span<unsigned> target, const char* where,
                             const std::function<void()>& call) {
  Stream::legacy().launch(kernels::work_for, fresh_deadline(), nanoseconds(settling_time()), Flag());
  const PointUnderTest point(where, patience());
  call();
  EXPECT_TRUE(is_filled(target)) << "when " << where << " returned";
  std::ranges::fill(target, 0);
}

GUARANTEE(copy, download_is_complete,
          "cudaMemcpy to pageable or pinned memory returns with the data in place.",
          {.clauses = {"COPY-4"}}) {
  const OnDevice<unsigned> source(std::vector(copy_words, all_ones));
  const Pinned<unsigned> pinned(copy_words);
  std::vector<unsigned> pageable(copy_words);
  for (const std::span<unsigned> target : {pinned.values(), std::span(pageable)}) {
    expect_filled_on_return(target, "cudaMemcpy", [&] {
      CUDA_CHECK(cudaMemcpy(target.data(), source.data(), copy_bytes, cudaMemcpyDeviceToHost));
    });
  }
}

GUARANTEE(copy, host_to_host_is_complete,
          "A copy between host buffers returns with the data in place, in its Async form too.",
          {.clauses = {"COPY-6"}}) {
  const Pinned<unsigned> pinned_source(copy_words);
  const Pinned<unsigned> pinned_target(copy_words);
  std::vector<unsigned> pageable_source(copy_words, all_ones);
  std::vector<unsigned> pageable_target(copy_words);
  std::ranges::fill(pinned_source.values(), all_ones);
  for (const unsigned* source : {pageable_source.data(), pinned_source.data()}) {
    for (const std::span<unsigned> target : {std::span(pageable_target), pinned_target.values()}) {
      expect_filled_on_return(target, "cudaMemcpy", [&] {
        CUDA_CHECK(cudaMemcpy(target.data(), source, copy_bytes, cudaMemcpyHostToHost));
      });
      expect_filled_on_return(target, "cudaMemcpyAsync", [&] {
        CUDA_CHECK(
            cudaMemcpyAsync(target.data(), source, copy_bytes, cudaMemcpyHostToHost, cudaStreamLegacy));
      });
    }
  }
}

GUARANTEE(copy, pinned_memset_is_complete, "cudaMemset on pinned memory returns with the memory filled.",
          {.clauses = {"COPY-9"}}) {
  const Pinned<unsigned> target(copy_words);
  expect_filled_on_return(target.values(), "cudaMemset",
                          [&] { CUDA_CHECK(cudaMemset(target.data(), 0xFF, copy_bytes)); });
}

/// Writes device memory through the held default stream, and reads it from `reader` as soon as the call
/// returns.
void expect_written_for(const Stream& reader,
                        const std::function<void(unsigned* target, const unsigned* ones)>& write) {
  const OnDevice<unsigned> ones(std::vector{all_ones});
  const OnDevice<unsigned> target;
  const Gate gate(Stream::legacy());
  const Alarm opener(patience(), [&] { gate.open(); });  // for a call or a reader that does wait
  write(target.data(), ones.data());
  EXPECT_EQ(last_word_seen_by(reader, target), all_ones);
}

void copy_on_device(unsigned* target, const unsigned* ones) {
  CUDA_CHECK(cudaMemcpy(target, ones, sizeof *ones, cudaMemcpyDeviceToDevice));
}
void memset_on_device(unsigned* target, const unsigned* /*ones*/) {
  CUDA_CHECK(cudaMemset(target, 0xFF, sizeof *target));
}

constexpr const char* read_in_order =
    "Read in a blocking stream, or use the Async form in the reader's own stream.";

HAZARD(copy, device_copy_then_other_stream,
       "Once cudaMemcpy between device buffers returns, a non-blocking stream reads the new data.",
       {.clauses = {"COPY-5"}, .remedy = "copy.device_write_then_blocking_stream", .advice = read_in_order}) {
  expect_written_for(Stream(), copy_on_device);
}

HAZARD(copy, memset_then_other_stream,
       "Once cudaMemset on device memory returns, a non-blocking stream reads the new data.",
       {.clauses = {"COPY-10"},
        .reports = {"memset-returns-early"},
        .remedy = "copy.device_write_then_blocking_stream",
        .advice = read_in_order}) {
  expect_written_for(Stream(), memset_on_device);
}

GUARANTEE(copy, device_write_then_blocking_stream,
          "A blocking stream reads what cudaMemcpy and cudaMemset wrote on the device before it.",
          {.clauses = {"STREAM-2", "STREAM-1"}}) {
  expect_written_for(Stream::blocking(), copy_on_device);
  expect_written_for(Stream::blocking(), memset_on_device);
}

}  // namespace
}  // namespace headway
