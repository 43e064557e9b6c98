// Order and progress across two contexts of one process. Each question is put to each pair of sides.

#include "harness/worker/scenario/chain.hpp"
#include "harness/worker/scenario/driver.hpp"
#include "harness/worker/scenario/scenario.hpp"
#include "harness/worker/sides/party.hpp"
#include "harness/worker/sides/side.hpp"
#include "kernels/meeting.hpp"

namespace headway {
namespace {

void expect_event_orders_work(const Side& producer, const Side& consumer) {
  for (const char* record : {"the first record", "the second record"}) {
    const Inside producing(producer);
    const Gate gate(producer.stream());
    producer.event().record(producer.stream());

    const Inside consuming(consumer);
    consumer.stream().wait(producer.event());
    EXPECT_TRUE(gate.orders(Marker(consumer.stream()))) << record;
  }
}

/// Holds a stream of `held`, while `recorder` records all its work.
void expect_record_covers(const Side& held, const Side& recorder, const Side& consumer) {
  for (const Stream* stream : {&held.stream(), &held.other_stream()}) {
    const Inside producing(held);
    const Gate gate(*stream);
    recorder.record_all_streams();

    const Inside consuming(consumer);
    consumer.stream().wait(recorder.event());
    EXPECT_TRUE(gate.orders(Marker(consumer.stream())));
  }
}

/// No gate can stand inside a copy, so this one is long enough to be seen unfinished.
void expect_record_covers_copy(const Side& side) {
  const Inside inside(side);
  constexpr std::size_t bytes = std::size_t{16} << 20U;
  const OnDevice<char> ones(std::vector<char>(bytes, 1));
  const Pinned<char> copied(bytes);
  const Gate gate(side.stream());
  CUDA_CHECK(cudaMemcpyAsync(copied.data(), ones.data(), bytes, cudaMemcpyDeviceToHost, side.stream()));
  side.record_all_streams();
  gate.open();
  must_happen(
      "the event, behind a copy", [&] { return side.event().done(); }, {side.stream()}, 4 * patience());
  EXPECT_EQ(copied.values().back(), 1) << "the event completed ahead of the copy";
}

void expect_record_covers_streams(const Side& producer, const Side& consumer) {
  expect_record_covers(producer, producer, consumer);
  expect_record_covers_copy(producer);
}

/// Whether `waiter`'s wait holds the streams of `held`. Its own control stream is held too, so the control
/// runs on the producer's side.
void expect_wait_holds(const Side& held, const Side& waiter, const Side& producer) {
  const auto expect_held = [&](const char* work, const std::function<Marker()>& mark) {
    const Inside producing(producer);
    const Gate gate(producer.stream());
    producer.event().record(producer.stream());
    waiter.hold_all_streams(producer.event());

    const auto mark_inside = [&] {
      const Inside consuming(held);
      return mark();
    };
    EXPECT_TRUE(gate.orders(mark_inside())) << work;
  };
  for (const Stream* stream : {&held.stream(), &held.other_stream()})
    expect_held("a kernel", [&] { return Marker(*stream); });

  // Another engine carries out a copy, so the wait must reach that one too.
  const Inside allocating(held);
  const OnDevice<unsigned> one(std::vector{1U});
  expect_held("a copy", [&] {
    const Flag copied;
    CUDA_CHECK(
        cudaMemcpyAsync(copied.address(), one.data(), one.bytes(), cudaMemcpyDeviceToHost, held.stream()));
    return Marker(held.stream(), copied);
  });
}

void expect_wait_holds_streams(const Side& producer, const Side& consumer) {
  expect_wait_holds(consumer, consumer, producer);
}

void expect_sync_covers(const Side& held, const Side& synced) {
  const Inside holding(held);
  const Gate gate(held.stream());
  const Inside syncing(synced);
  const auto sync = [] { DRIVER_CHECK(cuCtxSynchronize); };
  EXPECT_TRUE(gate.blocks("cuCtxSynchronize", sync));
}

void expect_sync_covers_own_work(const Side& side, const Side& /*other*/) { expect_sync_covers(side, side); }

void expect_legacy_streams_ordered(const Side& producer, const Side& consumer) {
  const Inside producing(producer);
  const Gate gate(Stream::legacy());
  const Inside consuming(consumer);
  EXPECT_TRUE(gate.orders(Marker(Stream::legacy())));
}

/// A kernel that waits for the flag, with another queued behind it.
Waiter running_waiter(const Side& side, const Flag& flag) {
  const Inside inside(side);
  const Waiter waiter = Waiter::running(side.stream(), flag);
  must_return("a launch behind the waiter", [&] {
    side.stream().launch(kernels::store, Flag(), 1U);
    side.stream().flush();
  });
  return waiter;
}

void shake_hands_across(const Side& waiting, const Side& setting) {
  const Flag flag;
  const Waiter waiter = running_waiter(waiting, flag);
  const Inside inside(setting);
  const auto start = Clock::now();
  must_end("the setter, beside the running waiter", setting.stream(),
           [&] { setting.stream().launch(kernels::store, flag, 1U); });
  measure("setter_took", 1000 * since(start).count(), "ms");
  must_happen("the waiter, with its flag set", [&] { return waiter.released(); }, {});
}

void free_beside_waiter(const Side& waiting, const Side& freeing) {
  const Inside inside(freeing);
  void* memory = nullptr;
  CUDA_CHECK(cudaMalloc(&memory, std::size_t{1} << 24U));
  const Flag flag;
  running_waiter(waiting, flag);
  must_return("cudaFree", [&] { CUDA_CHECK(cudaFree(memory)); });
  flag.set();
}

struct Pairing {
  const char* area;
  const char* place;  ///< It takes the place of {} in a description.
  Sides (*make)();
  const Need* need;
  const char* caveat = "";
};

constexpr std::array pairings{Pairing{"green_context", "green context",
                                      [] { return Sides::green_contexts(); }, &needs::green_contexts},
                              Pairing{"second_context", "context", Sides::two_contexts,
                                      &needs::second_context},
                              Pairing{"second_gpu", "GPU", Sides::two_gpus, &needs::second_gpu,
                                      " No recorded run has had two GPUs to try this form on."}};

struct Question {
  Kind kind;
  const char* name;
  const char* description;
  void (*ask)(const Side&, const Side&);
  Details details;  ///< A remedy with no area is in the pairing's own.
};

constexpr const char* order_by_event = "Record an event on one side, and wait for it on the other.";

const std::array questions{
    Question{Kind::guarantee,
             "wait_holds_later_work",
             "Work behind a wait for the event of another {} stays put until the recorded work ends.",
             expect_event_orders_work,
             {.clauses = {"CTX-1"}}},
    Question{Kind::guarantee,
             "record_covers_all_streams",
             "An event that is recorded for a whole {} captures the work of each of its streams.",
             expect_record_covers_streams,
             {.clauses = {"CTX-2", "CTX-1"}, .needs = {needs::context_events}}},
    Question{Kind::guarantee,
             "wait_holds_all_streams",
             "When a whole {} waits for another's event, each of its streams does.",
             expect_wait_holds_streams,
             {.clauses = {"CTX-3"}, .needs = {needs::context_events}}},
    Question{Kind::guarantee,
             "sync_covers_own_work",
             "cuCtxSynchronize waits for the work of the current {}.",
             expect_sync_covers_own_work,
             {.clauses = {"CTX-4"}}},
    Question{Kind::hazard,
             "sync_covers_other_side",
             "cuCtxSynchronize also waits for the work of another {}.",
             expect_sync_covers,
             {.clauses = {"CTX-5"},
              .remedy = "sync_covers_own_work",
              .advice = "Make each context current in turn and sync it, or sync an event of each."}},
    Question{Kind::hazard,
             "legacy_streams_are_ordered",
             "Work in the legacy stream waits for the legacy stream of another {}.",
             expect_legacy_streams_ordered,
             {.clauses = {"CTX-5"}, .remedy = "wait_holds_later_work", .advice = order_by_event}},
    Question{Kind::hazard,
             "handshake",
             "A running kernel is released by one that another {} launches later.",
             shake_hands_across,
             {.clauses = {"CTX-6", "FP-16"}, .remedy = "wait_holds_later_work", .advice = order_by_event}},
    Question{Kind::hazard,
             "free_beside_waiter",
             "cudaFree returns while a kernel of another {} is waiting.",
             free_beside_waiter,
             {.clauses = {"IMPL-3"},
              .remedy = "hidden_wait.calls_after_release",
              .advice = "Release waiting kernels before a free, whichever context they are in."}}};

void declare_question(const Question& question, const Pairing& pairing) {
  const auto in_area = [&](std::string_view name) { return fmt::format("{}.{}", pairing.area, name); };
  Details details = question.details;
  details.needs.push_back(*pairing.need);
  if (question.kind == Kind::hazard && details.remedy.find('.') == std::string::npos)
    details.remedy = in_area(details.remedy);
  declare(question.kind, in_area(question.name),
          fmt::format(fmt::runtime(question.description), pairing.place) + pairing.caveat, details, [&] {
            const Sides sides = pairing.make();
            question.ask(sides.second, sides.first);
            // A promise holds whichever side is the newer one.
            if (question.kind == Kind::guarantee) question.ask(sides.first, sides.second);
          });
}

[[maybe_unused]] const bool questions_declared = [] {
  for (const Pairing& pairing : pairings) {
    for (const Question& question : questions) declare_question(question, pairing);
  }
  return true;
}();

GUARANTEE(second_context, waits_for_interprocess_event,
          "A stream of another context in the same process waits for an interprocess event as for any other.",
          {.clauses = {"CTX-1"},
           .needs = {needs::second_context, needs::shared_handles},
           .risk = Risk::killed_client}) {
  const Sides sides = Sides::two_contexts();
  const Event event(cudaEventInterprocess | cudaEventDisableTiming);
  const Gate gate(sides.first.stream());
  event.record(sides.first.stream());

  const Inside consuming(sides.second);
  sides.second.stream().wait(event);
  EXPECT_TRUE(gate.orders(Marker(sides.second.stream())));
}

// Green contexts alone belong to a primary context, and have multiprocessors of their own.

GUARANTEE(green_context, primary_sync_covers_it,
          "A sync of the primary context waits for the work of its green contexts.",
          {.clauses = {"GREEN-1"}, .needs = {needs::green_contexts}}) {
  const Side primary = Side::primary();
  const Sides green = Sides::green_contexts();
  expect_sync_covers(green.first, primary);
}

GUARANTEE(green_context, device_sync_covers_its_graph,
          "A device sync waits for a graph that was launched into the stream of a green context.",
          {.clauses = {"GREEN-1", "STREAM-6"}, .needs = {needs::green_contexts}}) {
  const Sides green = Sides::green_contexts();
  const Stream& stream = green.first.stream();
  for (int launch = 1; launch <= 3; ++launch) {
    const GatedGraph graph(stream, [](Chain& chain, const AddNodes& add_gate) { add_gate(chain); });
    const auto sync = [] { CUDA_CHECK(cudaDeviceSynchronize()); };
    EXPECT_TRUE(graph.gate().blocks("cudaDeviceSynchronize", sync)) << "in launch " << launch;
    graph.gate().open();
    must_finish("the graph", stream);
  }
}

GUARANTEE(green_context, primary_record_covers_it,
          "An event that is recorded for the whole primary context captures the work of its green contexts.",
          {.clauses = {"GREEN-1", "CTX-1"}, .needs = {needs::green_contexts}}) {
  const Side primary = Side::primary();
  const Sides green = Sides::green_contexts();
  expect_record_covers(green.first, primary, green.second);
}

GUARANTEE(green_context, primary_wait_holds_it,
          "When the whole primary context waits for an event, its green contexts do.",
          {.clauses = {"GREEN-1"}, .needs = {needs::green_contexts, needs::second_context}}) {
  const Sides contexts = Sides::two_contexts();  // the control must be out of the wait's reach
  const Sides green = Sides::green_contexts();
  expect_wait_holds(green.first, contexts.first, contexts.second);
}

HAZARD(
    green_context, handshake_with_one_connection,
    "The handshake across two green contexts completes when the process has a single work queue.",
    {.clauses = {"GREEN-2", "ENV-2"},
     .remedy = "green_context.handshake",
     .advice = "Leave CUDA_DEVICE_MAX_CONNECTIONS at no less than the number of streams that must overlap.",
     .environment = {{"CUDA_DEVICE_MAX_CONNECTIONS", "1"}},
     .needs = {needs::green_contexts}}) {
  const Sides green = Sides::green_contexts();
  shake_hands_across(green.second, green.first);
}

constexpr unsigned meeting_threads = 256;

unsigned blocks_for_gpu() { return resident_blocks(kernels::blocks_meet.entry, meeting_threads); }

unsigned blocks_for(const Side& green) {
  return blocks_for_gpu() / device_attribute(cudaDevAttrMultiProcessorCount) * green.multiprocessors();
}

/// The first side gets enough waiting blocks to fill the GPU, and then the second gets a kernel.
void run_beside_full_partition(Sides::Partitions partitions) {
  const OnDevice<unsigned> arrivals;
  const Sides green = Sides::green_contexts(partitions);
  const Inside crowded(green.first);
  const unsigned blocks = blocks_for_gpu();
  must_return("the launch of the waiting blocks", [&] {
    green.first.stream().launch({blocks, meeting_threads}, kernels::blocks_meet, deadline(), blocks + 1,
                                arrivals.data());
  });
  const auto is_full = [&] { return arrivals.read().front() >= blocks_for(green.first); };
  assume(poll_until(is_full, {green.first.stream()}, 4 * patience()), "the partition did not fill up");

  const Inside beside(green.second);
  must_end("a kernel beside the full partition", green.second.stream(),
           [&] { green.second.stream().launch(kernels::store, Flag(), 1U); });
  rescue();
}

HAZARD(green_context, beside_full_partition,
       "A kernel runs while waiting blocks fill another green context's partition, with more queued.",
       {.clauses = {"GREEN-2"},
        .remedy = "green_context.wait_holds_later_work",
        .advice = "Let no block wait for a kernel of another green context; order the two with an event.",
        .needs = {needs::green_contexts}}) {
  run_beside_full_partition(Sides::Partitions::disjoint);
}

HAZARD(green_context, in_shared_partition,
       "That kernel also runs when both green contexts were made from the same partition.",
       {.clauses = {"GREEN-2"},
        .remedy = "green_context.beside_full_partition",
        .advice = "Give each green context a different group from one call of cuDevSmResourceSplitByCount.",
        .needs = {needs::green_contexts}}) {
  run_beside_full_partition(Sides::Partitions::shared);
}

void meet_in_green_context(unsigned (*blocks_to_launch)(const Side&)) {
  const OnDevice<unsigned> arrivals;
  const Sides green = Sides::green_contexts();
  const Inside inside(green.first);
  const unsigned blocks = blocks_to_launch(green.first);
  measure("blocks", blocks, "blocks");
  must_end("a barrier across blocks", green.first.stream(), [&] {
    green.first.stream().launch({blocks, meeting_threads}, kernels::blocks_meet, deadline(), blocks,
                                arrivals.data());
  });
  EXPECT_EQ(arrivals.read().front(), blocks);
}

HAZARD(
    green_context, barrier_sized_for_gpu,
    "A barrier across a grid that is sized by the device's count of multiprocessors ends in a green context.",
    {.clauses = {"FP-2"},
     .remedy = "green_context.barrier_sized_for_partition",
     .advice = "Size the grid by the context's own multiprocessors, which cuCtxGetDevResource gives.",
     .needs = {needs::green_contexts}}) {
  meet_in_green_context([](const Side& /*green*/) { return blocks_for_gpu(); });
}

HAZARD(green_context, barrier_sized_for_partition,
       "A barrier across as many blocks as fit a green context's partition ends.",
       {.clauses = {"FP-2"},
        .remedy = "scheduling.cooperative_grid",
        .advice = "Launch cooperatively: nothing else promises that all blocks run at once.",
        .needs = {needs::green_contexts}}) {
  meet_in_green_context(blocks_for);
}

}  // namespace
}  // namespace headway
