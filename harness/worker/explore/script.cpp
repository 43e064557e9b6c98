#include "harness/worker/explore/script.hpp"

#include <bit>
#include <utility>

namespace headway::explore {
namespace {

static_assert(most_nodes <= 8, "an instruction keeps a node's parents in a byte");

using NodePieces = std::array<PieceId, most_nodes>;

class ScriptWriter {
 public:
  ScriptWriter(const Plan& plan, Script& script) : plan_(plan), script_(script) {}

  void write() {
    script_.steps.reserve(plan_.program.steps.size() + 8);
    for (std::size_t at = 0; at < plan_.program.steps.size(); ++at) write_step(at);
    // Only a device sync reaches the work of a stream that is gone.
    if (destroyed_a_stream_) script_.drain.push_back({Form::sync_device});
    std::ranges::stable_sort(script_.drain, {}, &Instruction::thread);
  }

 private:
  /// The streams of a green context need none to be current.
  static void add_in_context(std::vector<Instruction>& list, const Instruction& instruction,
                             ContextKind context) {
    if (context == ContextKind::second) list.push_back({Form::enter_second_context, instruction.thread});
    list.push_back(instruction);
    if (context == ContextKind::second) list.push_back({Form::leave_second_context, instruction.thread});
  }

  void write_step(std::size_t at) {
    const Step& step = plan_.program.steps[at];
    const Traits& traits = traits_of(step.form);
    Instruction own{.form = step.form,
                    .thread = step.thread,
                    .stream = step.stream,
                    .event = step.event,
                    .executable = step.graph,
                    .count = step.count,
                    .step = static_cast<std::uint16_t>(at + 1)};
    if (traits.is_work()) own.piece = next_piece_++;
    if (traits.operation == Operation::value_write) value_ = own.piece;
    if (traits.operation == Operation::value_wait) own.piece = value_;
    if (traits.operation == Operation::semaphore_signal) own.semaphore = signals_++;
    if (traits.operation == Operation::semaphore_wait) own.semaphore = signals_ - 1;
    if (traits.operation == Operation::graph_launch) own.graph = prepare_launch(own, at);
    add_in_context(script_.steps, own, context_of(step, plan_.program));

    if (submits(traits.operation)) drain(uses_stream(step.form) ? step.stream : legacy_stream(), step.thread);
    if (step.form == Form::destroy_event || step.form == Form::destroy_stream) {
      destroyed_a_stream_ |= step.form == Form::destroy_stream;
      own.form = step.form == Form::destroy_event ? script_.events[step.event] : script_.streams[step.stream];
      own.step = 0;
      script_.steps.push_back(own);
    }
  }

  std::uint8_t legacy_stream() {
    const auto found = std::ranges::find(script_.streams, Form::legacy_stream);
    const auto index = static_cast<std::uint8_t>(found - script_.streams.begin());
    if (found == script_.streams.end()) script_.streams.push_back(Form::legacy_stream);
    return index;
  }

  void drain(std::uint8_t stream, std::uint8_t user) {
    const std::uint8_t thread = script_.streams[stream] == Form::per_thread_stream ? user : 0;
    if (std::exchange(drained_[thread][stream], true)) return;
    add_in_context(script_.drain, {.form = Form::poll_stream, .thread = thread, .stream = stream},
                   traits_of(script_.streams[stream]).home());
  }

  /// Returns the graph that an update takes.
  std::uint16_t prepare_launch(const Instruction& launch, std::size_t at) {
    const Graph& shape = plan_.program.graphs[launch.executable];
    NodePieces pieces;
    pieces.fill(no_piece);
    for (; next_piece_ < plan_.pieces.size() && plan_.pieces[next_piece_].step == at; ++next_piece_)
      pieces[plan_.pieces[next_piece_].graph_node] = next_piece_;

    std::optional<std::uint16_t>& first = instantiated_from_[launch.executable];
    const auto for_each = [&](Form kind, std::vector<Instruction>& list, Form form, std::uint8_t thread) {
      for (std::size_t node = 0; node < shape.nodes.size(); ++node) {
        if (shape.nodes[node] != kind) continue;
        list.push_back({.form = form,
                        .thread = thread,
                        .executable = launch.executable,
                        .graph = *first,
                        .node = static_cast<std::uint8_t>(node),
                        .piece = pieces[node]});
      }
    };
    if (!first) {
      first = make_graph(shape, pieces);
      script_.setup.push_back({.form = Form::instantiate, .executable = launch.executable, .graph = *first});
      script_.cleanup.push_back({.form = Form::destroy_executable, .executable = launch.executable});
      for_each(Form::disabled_node, script_.setup, Form::disable_node, 0);
    } else if (launch.form == Form::launch_updated_graph) {
      return make_graph(shape, pieces);
    }
    // A capture gives no handles to its nodes.
    if (launch.form == Form::launch_edited_graph && !shape.captured)
      for_each(Form::kernel_node, script_.steps, Form::edit_node, launch.thread);
    return *first;
  }

  std::uint16_t make_graph(const Graph& shape, const NodePieces& pieces) {
    const auto graph = static_cast<std::uint16_t>(script_.graphs++);
    script_.cleanup.push_back({.form = Form::destroy_graph, .graph = graph});
    if (shape.captured) {
      capture(shape, pieces, graph);
      return graph;
    }
    script_.setup.push_back({.form = Form::create_graph, .graph = graph});
    for (std::size_t node = 0; node < shape.nodes.size(); ++node) {
      script_.setup.push_back({.form = shape.nodes[node],
                               .graph = graph,
                               .node = static_cast<std::uint8_t>(node),
                               .parents = static_cast<std::uint8_t>(shape.parents[node]),
                               .piece = pieces[node]});
    }
    return graph;
  }

  /// The capture's own stream and event, or those of one of its nodes.
  std::pair<std::uint8_t, std::uint8_t> capture_lane(std::size_t lane) {
    while (capture_lanes_.size() <= lane) {
      capture_lanes_.emplace_back(script_.streams.size(), script_.events.size());
      script_.streams.push_back(Form::non_blocking_stream);
      script_.events.push_back(Form::capture_event);
    }
    return capture_lanes_[lane];
  }

  /// A node goes into the stream of the one before it, if that is its only parent. Events make all other
  /// edges.
  void capture(const Graph& shape, const NodePieces& pieces, std::uint16_t graph) {
    std::vector<Instruction>& setup = script_.setup;
    const auto [origin, fork] = capture_lane(0);
    const auto event_of = [&](std::size_t node) { return capture_lane(node + 1).second; };
    setup.push_back({.form = Form::begin_capture, .stream = origin});
    setup.push_back({.form = Form::record, .stream = origin, .event = fork});
    std::uint8_t stream = origin;
    std::uint32_t has_children = 0;
    for (std::size_t node = 0; node < shape.nodes.size(); ++node) {
      const std::uint32_t parents = shape.parents[node];
      has_children |= parents;
      if (node != 0 && parents != 1U << (node - 1)) {
        stream = capture_lane(node + 1).first;
        if (parents == 0) setup.push_back({.form = Form::wait, .stream = stream, .event = fork});
        for (std::uint32_t left = parents; left != 0; left &= left - 1)
          setup.push_back({.form = Form::wait, .stream = stream, .event = event_of(std::countr_zero(left))});
      }
      setup.push_back({.form = *captured_form(shape.nodes[node]), .stream = stream, .piece = pieces[node]});
      setup.push_back({.form = Form::record, .stream = stream, .event = event_of(node)});
    }
    for (std::size_t leaf = 0; leaf < shape.nodes.size(); ++leaf) {
      if ((has_children >> leaf & 1U) == 0)
        setup.push_back({.form = Form::wait, .stream = origin, .event = event_of(leaf)});
    }
    setup.push_back({.form = Form::end_capture, .stream = origin, .graph = graph});
  }

  const Plan& plan_;
  Script& script_;
  PieceId next_piece_ = 0;
  PieceId value_ = no_piece;
  std::uint8_t signals_ = 0;
  bool destroyed_a_stream_ = false;
  std::array<std::array<bool, 2 * most_streams>, most_threads> drained_{};
  std::array<std::optional<std::uint16_t>, most_graphs> instantiated_from_;
  std::vector<std::pair<std::uint8_t, std::uint8_t>> capture_lanes_;
};

}  // namespace

Script::Script(const Plan& plan) : streams(plan.program.streams), events(plan.program.events) {
  ScriptWriter(plan, *this).write();
}

}  // namespace headway::explore
