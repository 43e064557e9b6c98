#include "harness/worker/explore/generator.hpp"

#include <utility>

#include "harness/worker/explore/small_writes.hpp"
#include "harness/worker/explore/step_order.hpp"

namespace headway::explore {

using ordering::Rule;

/// One program while it is being made.
class Generator::Draft {
 public:
  Draft(Generator& generator, const PowerCount& tested) : from_(generator), tested_(tested) {}

  Program write() && {
    choose_streams_and_events();
    program_.steps.reserve(mix_.steps + 32);
    const std::size_t length =
        mix_.steps + (program_.streams.size() > mix_.most_streams ? 2 * program_.streams.size() : 0);
    while (program_.steps.size() < length && has_room()) episode();
    return std::move(program_);
  }

 private:
  bool chance(unsigned in_a_thousand) { return in_a_thousand != 0 && dice_.below(1000) < in_a_thousand; }
  std::uint8_t any_of(const Forms& forms) { return static_cast<std::uint8_t>(dice_.below(forms.size())); }

  /// For the most that one aim or link can add.
  [[nodiscard]] bool has_room() const {
    return pieces_ + (3 * most_nodes) < most_pieces && program_.steps.size() + 64 < most_steps &&
           signals_.size() < most_signals;
  }

  /// Some form of the list must suit.
  template <class Suits>
  Form pick(const Forms& forms, const Suits& suits) {
    for (int tries = 0; tries < 64; ++tries) {
      const Form form = dice_.pick(forms);
      if (suits(form) && (!traits_of(form).slow || dice_.one_in(16))) return form;
    }
    return *std::ranges::find_if(forms, suits);
  }

  /// Driver 580 crashes in second_context.waits_for_interprocess_event, so that is left to that scenario.
  Form pick_event(ContextKind context, bool with_second) {
    return pick(from_.events_, [&](Form form) {
      return traits_of(form).home() == context && (!with_second || form != Form::interprocess_event);
    });
  }

  /// Driver 580 fails green_context.device_sync_covers_its_graph. To find that again would end every search.
  [[nodiscard]] bool goes_into(std::uint8_t stream, Form form) const {
    const bool is_green = traits_of(program_.streams[stream]).home() == ContextKind::green;
    return suits_stream(form, program_.streams[stream]) &&
           (!is_green || traits_of(form).family != Family::graph);
  }

  [[nodiscard]] bool may_signal(std::uint8_t stream) const {
    const Step signal{.form = Form::signal_semaphore, .thread = thread_, .stream = stream};
    return goes_into(stream, signal.form) &&
           !small_writes_.may_be_last(order_.order().ahead_of(order_.call_of(signal)));
  }

  const Forms& forms_of(Operation operation) {
    return from_.by_operation_[static_cast<std::size_t>(operation)];
  }
  const Forms& forms_of(Family family) { return from_.work_[static_cast<std::size_t>(family)]; }
  [[nodiscard]] StreamKind kind_of(std::size_t stream) const {
    return traits_of(program_.streams[stream]).stream_kind;
  }

  void choose_streams_and_events() {
    const std::size_t count = chance(mix_.many_streams)
                                  ? 20 + dice_.below(36)
                                  : mix_.most_streams - dice_.below((mix_.most_streams / 2) + 1);
    // The legacy stream ties all blocking ones together, which leaves events little to do.
    const bool with_legacy = dice_.one_in(3);
    std::vector contexts{ContextKind::primary};
    const bool with_second = from_.features_.contains(Feature::second_context) && chance(mix_.second_context);
    if (with_second) contexts.push_back(ContextKind::second);
    if (from_.features_.contains(Feature::green_contexts) && chance(mix_.green_contexts))
      contexts.push_back(ContextKind::green);
    while (program_.streams.size() < count) {
      const ContextKind context = contexts[program_.streams.size() % contexts.size()];
      program_.streams.push_back(pick(from_.streams_, [&](Form form) {
        const Traits& traits = traits_of(form);
        return traits.home() == context && (with_legacy || traits.stream_kind != StreamKind::legacy);
      }));
    }
    for (std::size_t left = 1 + dice_.below(8); left > 0; --left) {
      program_.events.push_back(pick_event(ContextKind::primary, with_second));
      if (with_second) program_.events.push_back(pick_event(ContextKind::second, with_second));
    }
    recorded_.resize(program_.events.size(), ordering::no_node);
  }

  /// Adds one to the program if need be.
  std::uint8_t stream_of_kind(StreamKind kind, std::optional<std::uint8_t> other_than = {}) {
    const std::size_t count = program_.streams.size();
    const std::size_t first = dice_.below(count);
    for (std::size_t tried = 0; tried < count; ++tried) {
      const auto stream = static_cast<std::uint8_t>((first + tried) % count);
      if (kind_of(stream) == kind && stream != other_than) return stream;
    }
    program_.streams.push_back(pick(from_.streams_, [&](Form form) {
      return traits_of(form).stream_kind == kind && traits_of(form).home() == ContextKind::primary;
    }));
    return static_cast<std::uint8_t>(count);
  }

  // Steps.

  [[nodiscard]] bool is_held(ordering::Node node) const {
    return node < held_.size() && node >= hold_ && held_[node] != 0;
  }

  [[nodiscard]] bool any_held(std::span<const ordering::Edge> edges) const {
    return std::ranges::any_of(edges, [&](const ordering::Edge& edge) { return is_held(edge.earlier); });
  }

  /// A stream whose next work the episode's hold would keep back, or one whose it would not.
  std::optional<std::uint8_t> find_stream(bool held) {
    const std::size_t count = program_.streams.size();
    const std::size_t first = dice_.below(count);
    for (std::size_t tried = 0; tried < count; ++tried) {
      const Step step{.thread = thread_, .stream = static_cast<std::uint8_t>((first + tried) % count)};
      if (!known_held_[step.stream])
        known_held_[step.stream] = any_held(order_.order().ahead_of(order_.call_of(step)));
      if (known_held_[step.stream] == held) return step.stream;
    }
    return std::nullopt;
  }

  void add(Step step) {
    step.thread = thread_;
    if (step.holds || step.form == Form::destroy_stream) known_held_.reset();
    program_.steps.push_back(step);
    const ordering::Nodes nodes = order_.add(step);
    if (mix_.semaphore != 0) small_writes_.add(step, program_, order_.order());
    if (step.holds) hold_ = nodes.work;
    while (held_.size() < order_.order().size()) {
      const auto node = static_cast<ordering::Node>(held_.size());
      held_.push_back(node == hold_ || any_held(order_.order().ahead_of(node)) ? 1 : 0);
    }
    const Traits& traits = traits_of(step.form);
    if (traits.operation == Operation::record_event) recorded_[step.event] = nodes.work;
    if (step.form == Form::destroy_event) recorded_[step.event] = ordering::no_node;
    if (traits.operation == Operation::value_write) written_ = nodes.work;
    if (traits.operation == Operation::semaphore_signal) signals_.push_back(nodes.work);
    pieces_ += traits.family == Family::graph ? program_.graphs[step.graph].nodes.size()
                                              : static_cast<std::size_t>(traits.is_work());
    blocked_ |= traits.blocks && (traits.is_work() || any_held(order_.order().ahead_of(nodes.returned)));
  }

  void add(Operation operation, std::uint8_t stream, std::uint8_t event = 0) {
    const bool timed = recorded_[event] != ordering::no_node && traits_of(program_.events[event]).has_time;
    add({.form =
             pick(forms_of(operation),
                  [&](Form form) { return (timed || !traits_of(form).has_time) && goes_into(stream, form); }),
         .stream = stream,
         .event = event});
  }

  /// Takes the next event of the stream's context, if this one is of another. Returns the one that it took.
  std::uint8_t record(std::uint8_t stream, std::uint8_t event) {
    while (!can_record(program_.events[event], program_.streams[stream]))
      event = static_cast<std::uint8_t>((event + 1) % program_.events.size());
    add(Operation::record_event, stream, event);
    return event;
  }

  /// What a piece of work is there for.
  enum class Role : std::uint8_t { any, hold, ahead_of_signal };

  Size any_size(Form form, Role role = Role::any) {
    const Traits& traits = traits_of(form);
    const bool needs_huge = role == Role::ahead_of_signal && SmallWrites::is_write(form);
    std::size_t& used = big_pieces_[static_cast<std::size_t>(traits.to)];
    if (!traits.has_size() || used == most_big_pieces || (!needs_huge && chance(550))) return Size::word;
    ++used;
    if (needs_huge) return Size::huge;
    if (chance(700)) return Size::page;
    return chance(850) ? Size::large : Size::huge;
  }

  enum class Blocking : std::uint8_t { never, seldom };

  void add_work(Family family, std::uint8_t stream, Blocking blocking, Role role = Role::any) {
    const bool holds = role == Role::hold;
    if (std::ranges::none_of(forms_of(family),
                             [&](Form form) { return uses_stream(form) && goes_into(stream, form); }))
      family = Family::kernel;
    if (family == Family::graph) {
      launch_graph(any_graph(), stream, holds);
      return;
    }
    const bool may_block = family == Family::host_copy || (blocking == Blocking::seldom && dice_.one_in(3));
    const Form form = pick(forms_of(family), [&](Form candidate) {
      const Traits& traits = traits_of(candidate);
      return (may_block || !traits.blocks) && goes_into(stream, candidate) &&
             (traits.stream_kind == StreamKind::none || traits.stream_kind == kind_of(stream));
    });
    add({.form = form, .stream = stream, .size = any_size(form, role), .holds = holds});
  }

  Family any_family() {
    constexpr std::array copies{Family::upload, Family::download, Family::device_copy, Family::memset};
    const Mix::Work& work = mix_.work;
    std::size_t roll = dice_.below(1000);
    for (const auto& [family, share] :
         {std::pair{dice_.one_in(40) ? Family::host_copy : dice_.pick(copies), work.copy},
          {Family::host_function, work.host_function},
          {Family::value_write, work.value_write},
          {Family::allocation, work.allocation},
          {Family::graph, work.graph}}) {
      if (roll < share) return forms_of(family).empty() ? Family::kernel : family;
      roll -= share;
    }
    return Family::kernel;
  }

  // Graphs.

  /// A capture fails if another thread syncs the device meanwhile.
  bool may_capture() { return mix_.lanes == 1 && dice_.one_in(2); }

  std::uint8_t keep(Graph graph) {
    if (program_.graphs.size() == most_graphs) return static_cast<std::uint8_t>(dice_.below(most_graphs));
    for (std::size_t node = 0; node < graph.nodes.size(); ++node) {
      if (!suits_parents(graph, node)) graph.nodes[node] = Form::kernel_node;
    }
    graph.captured = graph.captured && std::ranges::all_of(graph.nodes, [](Form node) {
                       return captured_form(node).has_value();
                     });
    program_.graphs.push_back(std::move(graph));
    return static_cast<std::uint8_t>(program_.graphs.size() - 1);
  }

  /// Mostly one that the program has already, since making one costs as much as many launches.
  std::uint8_t any_graph() {
    if (!dice_.one_in(1 + (4 * program_.graphs.size())))
      return static_cast<std::uint8_t>(dice_.below(program_.graphs.size()));
    Graph graph{.captured = may_capture()};
    bool has_work = false;
    for (std::size_t node = 0, count = 1 + dice_.below(most_nodes - 2); node < count; ++node) {
      const bool plain = node == 0 ? !dice_.one_in(8) : dice_.one_in(2);
      graph.nodes.push_back(plain ? Form::kernel_node : pick(from_.nodes_, [&](Form form) {
        const Traits& traits = traits_of(form);
        const bool is_only_chance = node + 1 == count && !has_work;
        return (traits.is_work() || !is_only_chance) &&
               (traits.family != Family::host_function || dice_.one_in(4));
      }));
      has_work |= traits_of(graph.nodes.back()).is_work();
      const auto earlier = [&] { return node == 0 || dice_.one_in(8) ? 0U : 1U << dice_.below(node); };
      const std::uint32_t first = earlier();
      graph.parents.push_back(dice_.one_in(3) ? first | earlier() : first);
    }
    return keep(std::move(graph));
  }

  void launch_graph(std::uint8_t graph, std::uint8_t stream, bool holds) {
    const Form form = dice_.one_in(2) ? Form::launch_graph : pick(forms_of(Family::graph), [&](Form launch) {
      return launch != Form::launch_updated_graph || can_update(program_.graphs[graph]);
    });
    add({.form = form, .stream = stream, .graph = graph, .holds = holds});
  }

  // Episodes.

  void start_hold(std::uint8_t stream) {
    const Family family = any_family();
    const bool can_hold = family == Family::allocation || family == Family::graph;
    add_work(can_hold ? family : Family::kernel, stream, Blocking::never, Role::hold);
    if (fillers_ < most_fillers / 2 && chance(mix_.full_queue)) {
      // The queue of today's drivers has about a thousand places.
      const auto count = static_cast<std::uint16_t>(1 + dice_.below(dice_.one_in(3) ? 1400 : 200));
      add({.form = Form::fill_queue, .stream = stream, .count = count});
      fillers_ += count;
    }
  }

  /// An event that the hold keeps pending. Using one again fans it out.
  std::optional<std::uint8_t> held_event() {
    const std::uint8_t event = any_of(program_.events);
    if (is_held(recorded_[event]) && dice_.one_in(2)) return event;
    const auto stream = find_stream(true);
    if (!stream) return std::nullopt;
    return record(*stream, event);
  }

  /// Sometimes among waits for work that nothing holds, so that events fan in.
  void wait_for(std::uint8_t event, std::uint8_t stream) {
    const std::size_t others = program_.events.size() > 1 && dice_.one_in(12) ? 1 + dice_.below(4) : 0;
    const std::size_t place = dice_.below(others + 1);
    for (std::size_t at = 0; at <= others; ++at) {
      auto awaited = event;
      if (at != place) {
        awaited = static_cast<std::uint8_t>((event + 1 + dice_.below(program_.events.size() - 1)) %
                                            program_.events.size());
        if (const auto other = find_stream(false); other && !dice_.one_in(8))
          awaited = record(*other, awaited);
      }
      add(Operation::wait_event, stream, awaited);
    }
  }

  /// Returns whether it could make the stream wait for a held signal. Using one again fans it out.
  bool wait_for_semaphore(std::uint8_t stream) {
    if (!goes_into(stream, Form::wait_semaphore)) return false;
    if (signals_.empty() || !is_held(signals_.back()) || dice_.one_in(2)) {
      const auto held = find_stream(true);
      if (!held || !may_signal(*held)) return false;
      add(Operation::semaphore_signal, *held);
    }
    add(Operation::semaphore_wait, stream);
    return true;
  }

  void link_to_hold(std::uint8_t stream) {
    if (chance(mix_.semaphore) && wait_for_semaphore(stream)) return;
    if (is_held(written_) && dice_.one_in(2)) {
      add(Operation::value_wait, stream);
    } else if (const auto event = held_event()) {
      wait_for(*event, stream);
      // What the wait took must not change with the event.
      if (dice_.one_in(12)) record(any_of(program_.streams), *event);
      if (dice_.one_in(200)) add({.form = Form::destroy_event, .event = *event});
    }
  }

  /// What comes after a link is work or, by the chance given, the host.
  void follow_up(std::uint8_t stream, unsigned host_chance) {
    if (chance(host_chance)) {
      wait_on_host(any_host_link(), stream);
    } else {
      add_work(any_family(), stream, Blocking::seldom);
    }
  }

  /// Returns false once every stream is held.
  bool spread() {
    auto stream = find_stream(false);
    if (!stream) return false;
    link_to_hold(*stream);
    while (chance(mix_.chain) && has_room()) {
      const auto next = find_stream(false);
      if (!next) break;
      wait_for(record(*std::exchange(stream, next), any_of(program_.events)), *next);
    }
    follow_up(*stream, mix_.host_wait / 8);
    return true;
  }

  /// As a pipeline does, the host waits for an event that has more work behind it, and then adds to that
  /// stream.
  void wait_for_part_of(std::uint8_t stream) {
    const std::uint8_t event = record(stream, any_of(program_.events));
    start_hold(stream);
    add(dice_.one_in(2) ? Operation::event_sync : Operation::event_query, stream, event);
    follow_up(stream, mix_.host_wait);
  }

  void add_noise() {
    const std::uint8_t stream = any_of(program_.streams);
    const std::uint8_t event = any_of(program_.events);
    const std::size_t roll = dice_.below(100);
    if (roll < 15) {
      add({.form = roll < 8 ? Form::query_stream_once : Form::query_event_once,
           .stream = stream,
           .event = event});
    } else if (roll < 25) {
      record(stream, event);
    } else if (roll < 35) {
      add(Operation::wait_event, stream, event);
    } else if (roll == 35 && kind_of(stream) >= StreamKind::blocking &&
               goes_into(stream, Form::destroy_stream)) {
      add({.form = Form::destroy_stream, .stream = stream});
    } else {
      add_work(any_family(), roll < 75 ? find_stream(true).value_or(stream) : stream, Blocking::seldom);
    }
  }

  Rule any_host_link() {
    return static_cast<Rule>(static_cast<std::size_t>(Rule::stream_sync) + dice_.below(5));
  }

  void wait_on_host(Rule rule, std::uint8_t stream) {
    std::uint8_t event = any_of(program_.events);
    const bool names_event = rule == Rule::event_sync || rule == Rule::event_query;
    if (names_event && !(is_held(recorded_[event]) && dice_.one_in(2))) event = record(stream, event);
    constexpr std::array operations{Operation::stream_sync, Operation::stream_query, Operation::event_sync,
                                    Operation::event_query, Operation::device_sync};
    add(operations.at(static_cast<std::size_t>(rule) - static_cast<std::size_t>(Rule::stream_sync)), stream,
        event);
  }

  std::pair<std::uint8_t, std::uint8_t> streams_for(Rule link) {
    const auto of_kinds = [&](StreamKind earlier, StreamKind later) {
      const std::uint8_t first = stream_of_kind(earlier);
      return std::pair(first, stream_of_kind(later, first));
    };
    switch (link) {
      case Rule::event_wait:
      case Rule::value_wait:
      case Rule::graph_relaunch: return of_kinds(kind_of(any_of(program_.streams)), StreamKind::non_blocking);
      case Rule::semaphore_wait: return of_kinds(StreamKind::non_blocking, StreamKind::non_blocking);
      case Rule::blocking_after_legacy: return of_kinds(StreamKind::legacy, StreamKind::blocking);
      case Rule::legacy_after_blocking: return of_kinds(StreamKind::blocking, StreamKind::legacy);
      case Rule::per_thread_after_legacy: return of_kinds(StreamKind::legacy, StreamKind::per_thread);
      case Rule::legacy_after_per_thread: return of_kinds(StreamKind::per_thread, StreamKind::legacy);
      default: break;
    }
    const std::uint8_t only =
        link == Rule::blocking_copy ? stream_of_kind(StreamKind::legacy) : any_of(program_.streams);
    return {only, only};
  }

  void aim_at_graph(const Cell& cell, std::uint8_t first, std::uint8_t second) {
    if (cell.link == Rule::graph_relaunch) {
      const std::uint8_t graph = any_graph();
      launch_graph(graph, first, true);
      launch_graph(graph, second, false);
      return;
    }
    const auto node_of = [&](Family family) {
      return pick(from_.nodes_, [&](Form form) { return traits_of(form).family == family; });
    };
    launch_graph(
        keep({may_capture(), {Form::kernel_node, node_of(cell.earlier), node_of(cell.later)}, {0, 1, 2}}),
        first, true);
  }

  /// Each kind has its turn, however rare it is in other graphs.
  void aim_at_node() {
    const Form form = from_.nodes_[from_.nodes_aimed_at_++ % from_.nodes_.size()];
    const Form hold = traits_of(form).has_programmatic_edge ? Form::triggering_node : Form::kernel_node;
    launch_graph(keep({may_capture(), {hold, form, Form::kernel_node}, {0, 1, 2}}),
                 stream_of_kind(StreamKind::non_blocking), true);
  }

  void aim_at(const Cell& cell) {
    const auto [first, second] = streams_for(cell.link);
    if (cell.link == Rule::graph_edge || cell.link == Rule::graph_relaunch) {
      aim_at_graph(cell, first, second);
      return;
    }
    add_work(Family::kernel, first, Blocking::never, Role::hold);
    if (cell.link == Rule::blocking_copy) {
      const Form form =
          pick(forms_of(cell.earlier), [](Form copy) { return awaits(traits_of(copy).operation); });
      add({.form = form, .size = any_size(form)});
      return;
    }
    const Role role = cell.link == Rule::semaphore_wait ? Role::ahead_of_signal : Role::any;
    if (cell.earlier != Family::kernel || dice_.one_in(2))
      add_work(cell.earlier, first, Blocking::never, role);
    if (cell.later == Family::host) {
      wait_on_host(cell.link, first);
      return;
    }
    if (cell.link == Rule::value_wait) add(Operation::value_wait, second);
    if (cell.link == Rule::semaphore_wait && may_signal(first)) {
      add(Operation::semaphore_signal, first);
      add(Operation::semaphore_wait, second);
    }
    if (cell.link == Rule::event_wait)
      add(Operation::wait_event, second, record(first, any_of(program_.events)));
    add_work(cell.later, second, Blocking::seldom);
  }

  void episode() {
    blocked_ = false;
    if (chance(mix_.aim)) {
      aim_at(from_.least_tested(tested_));
    } else if (chance(mix_.aim_at_node)) {
      aim_at_node();
    } else if (chance(mix_.host_wait / 3)) {
      wait_for_part_of(any_of(program_.streams));
    } else {
      start_hold(any_of(program_.streams));
    }
    for (bool free_streams_left = true; free_streams_left && !blocked_ && has_room();) {
      if (chance(mix_.thread_switch)) {
        thread_ = static_cast<std::uint8_t>(dice_.below(most_threads));
        known_held_.reset();  // a per-thread stream is another now
      }
      if (dice_.one_in(5)) {
        add_noise();
      } else {
        free_streams_left = spread();
      }
    }
    if (blocked_ || !chance(mix_.host_wait)) return;
    wait_on_host(any_host_link(), any_of(program_.streams));
  }

  Generator& from_;
  const PowerCount& tested_;
  const Mix& mix_ = from_.mix_;
  Dice& dice_ = from_.dice_;
  Program program_;
  StepOrder order_{program_};

  std::uint8_t thread_ = 0;
  ordering::Node hold_ = ordering::no_node;  ///< The episode's.
  std::vector<std::uint8_t> held_;        ///< For each node, whether the hold of its episode keeps it back.
  std::bitset<most_streams> known_held_;  ///< Spares asking the model again, since a stream stays held.
  bool blocked_ = false;                  ///< The host has waited, so the hold is over.
  std::vector<ordering::Node> recorded_;
  ordering::Node written_ = ordering::no_node;
  std::vector<ordering::Node> signals_;
  SmallWrites small_writes_;
  std::size_t pieces_ = 0;
  std::size_t fillers_ = 0;
  std::array<std::size_t, 4> big_pieces_{};
};

Generator::Generator(const Mix& mix, const Features& features, unsigned seed)
    : mix_(mix), dice_(seed), features_(features) {
  if (!features.contains(Feature::semaphores)) mix_.semaphore = 0;
  for (const Form form : all_forms()) {
    const Traits& traits = traits_of(form);
    if (traits.feature != Feature::always && !features.contains(traits.feature)) continue;
    if (traits.use == Use::stream) streams_.push_back(form);
    if (traits.use == Use::event) events_.push_back(form);
    if (traits.use == Use::node) nodes_.push_back(form);
    if (traits.use != Use::step) continue;
    work_[static_cast<std::size_t>(traits.family)].push_back(form);
    by_operation_[static_cast<std::size_t>(traits.operation)].push_back(form);
  }
  const auto has = [&](Family family) { return !work_[static_cast<std::size_t>(family)].empty(); };
  for (const Cell& cell : all_cells()) {
    if (has(cell.earlier) && has(cell.later) && (cell.link == Rule::semaphore_wait) == (mix_.semaphore != 0))
      targets_.emplace_back(cell, 0);
  }
}

/// Tries count too, so that a combination which this driver never lets be tested cannot take all the time.
const Cell& Generator::least_tested(const PowerCount& tested) {
  const auto rank = [&](const auto& target) { return (8 * tested.at(target.first)) + target.second; };
  const auto least = std::ranges::min_element(targets_, {}, rank);
  ++least->second;
  return least->first;
}

Program Generator::next(const PowerCount& tested) { return Draft(*this, tested).write(); }

}  // namespace headway::explore
