#include <headway/kernel.hpp>
#include <headway/scenario.hpp>

namespace headway {
namespace kernels {

extern const Kernel<Deadline, const Word*, Word*> relay;

}  // namespace kernels

GUARANTEE(names, order, "Streams, events, gates and memory.", {}) {
  const Pinned<unsigned> pinned(2);
  const OnDevice<unsigned> on_device(2);
  const Flag input;
  const Flag output;
  const Stream producer;
  const Stream consumer;
  const Event produced;
  const Gate gate(producer);
  producer.launch(kernels::store, input, 1U);
  produced.record(producer);
  consumer.wait(produced);
  order(producer, consumer);
  consumer.launch(Grid{.blocks = 1, .threads = 1}, kernels::relay, deadline(), input, output);

  EXPECT_TRUE(gate.orders(Marker(consumer)));
  EXPECT_TRUE(gate.orders(Marker(consumer, output)));
  EXPECT_TRUE(gate.blocks("a sync", [&] { CUDA_CHECK(cudaStreamSynchronize(producer)); }));
  gate.open();
  must_finish("the store", producer);
  must_finish_in_time("the relay", consumer);
  EXPECT_EQ(on_device.read().front(), *pinned.data());

  const Graph graph(producer, [&] { producer.launch(kernels::copy, input, output); });
  graph.launch(producer);
}

HAZARD(names, progress, "Every field, and the questions about progress.",
       {.clauses = {"EVENT-2"},
        .reports = {"a-report"},
        .remedy = "names.order",
        .advice = "Query the stream.",
        .environment = {{"CUDA_MODULE_LOADING", "EAGER"}},
        .needs = {needs::independent_lanes, needs::scoped_atomics, needs::clusters, needs::dependent_launch,
                  needs::cooperative_launch, needs::whole_gpu, needs::memory_pools, needs::child_launches,
                  needs::driver_output, needs::second_process, Need{"nothing", [] { return true; }}},
        .risk = Risk::watchdog_trip,
        .tier = Tier::long_running,
        .timeout = 30s,
        .soaks = true}) {
  const Stream stream;
  const Marker marker(stream);
  const auto has_run = [&] { return marker.has_run(); };
  must_happen_unaided("the marker", has_run, {stream});
  must_happen("the marker", has_run, {stream});
  must_return("a query", [&] { CUDA_CHECK(cudaStreamQuery(stream)); });
  assume(has_run(), "the marker did not run");
  measure("markers", 1, "kernels");
  const PointUnderTest point("a sync", patience(), Rescue::impossible);
}

[[maybe_unused]] constexpr Risk other_risks[] = {Risk::none, Risk::killed_client, Risk::gpu_fault};
[[maybe_unused]] constexpr Tier other_tier = Tier::standard;

}  // namespace headway
