#include "harness/model/explore/program.hpp"

#include <fmt/format.h>

#include <bit>

#include "harness/base/support/json.hpp"

namespace headway::explore {
namespace {

bool all_are(Use use, const std::vector<Form>& forms) {
  return std::ranges::all_of(forms, [&](Form form) { return traits_of(form).use == use; });
}

bool is_sound(const Graph& graph) {
  if (graph.nodes.empty() || graph.nodes.size() > most_nodes || graph.parents.size() != graph.nodes.size())
    return false;
  for (std::size_t node = 0; node < graph.nodes.size(); ++node) {
    if (graph.parents[node] >> node != 0 || !suits_parents(graph, node) ||
        (graph.captured && !captured_form(graph.nodes[node])))
      return false;
  }
  // Nothing says that the launch of a graph with no work in it orders anything, and drivers drop it.
  return all_are(Use::node, graph.nodes) &&
         std::ranges::any_of(graph.nodes, [](Form node) { return traits_of(node).is_work(); });
}

/// What the steps so far have used up, and made possible.
struct Tally {
  std::size_t pieces = 0;
  std::size_t fillers = 0;
  std::size_t signals = 0;
  std::array<std::size_t, 4> big_pieces{};
  std::array<bool, most_events> recorded{};
  bool value_written = false;
};

/// Of the things that the step names, which must be there.
const char* mismatch_in(const Step& step, const Program& program) {
  const Form stream = program.streams[step.stream];
  if (!suits_stream(step.form, stream)) return "its form cannot go into such a stream";
  if (traits_of(step.form).operation == Operation::record_event &&
      !can_record(program.events[step.event], stream))
    return "its event and its stream are of different contexts";
  if (step.form == Form::launch_updated_graph && !can_update(program.graphs[step.graph]))
    return "its graph has a node that rules out an update";
  if (step.form == Form::destroy_stream && traits_of(stream).stream_kind < StreamKind::blocking)
    return "a default stream cannot be destroyed";
  return nullptr;
}

/// A wait is for the latest write or signal, and would never end without one.
const char* flaw_in_link(Operation operation, Tally& tally) {
  switch (operation) {
    case Operation::value_write: tally.value_written = true; return nullptr;
    case Operation::value_wait: return tally.value_written ? nullptr : "no value has been written";
    case Operation::semaphore_signal:
      return ++tally.signals > most_signals ? "there are too many signals" : nullptr;
    case Operation::semaphore_wait: return tally.signals == 0 ? "no semaphore has been signalled" : nullptr;
    default: return nullptr;
  }
}

const char* flaw_of(const Step& step, const Program& program, Tally& tally) {
  const Traits& traits = traits_of(step.form);
  const bool launches_graph = traits.operation == Operation::graph_launch;
  if (traits.use != Use::step) return "its form is not a step";
  if (step.thread >= most_threads || step.stream >= program.streams.size() ||
      step.event >= program.events.size() ||
      step.graph >= (launches_graph ? program.graphs.size() : most_graphs)) {
    return "it names a thread, a stream, an event or a graph that is not there";
  }
  if (traits.has_time && !(tally.recorded.at(step.event) && traits_of(program.events[step.event]).has_time))
    return "it needs an event that keeps time and has been recorded";
  if (step.form == Form::fill_queue && step.count == 0) return "it needs a count";
  if (const char* flaw = flaw_in_link(traits.operation, tally)) return flaw;
  if (const char* mismatch = mismatch_in(step, program)) return mismatch;

  if (traits.operation == Operation::record_event) tally.recorded.at(step.event) = true;
  if (step.form == Form::destroy_event) tally.recorded.at(step.event) = false;
  tally.pieces +=
      launches_graph ? program.graphs[step.graph].nodes.size() : static_cast<std::size_t>(traits.is_work());
  tally.fillers += step.count;
  const bool big = traits.has_size() && step.size != Size::word;
  if (big && ++tally.big_pieces.at(static_cast<std::size_t>(traits.to)) > most_big_pieces)
    return "there are too many big copies and memsets";
  return tally.pieces > most_pieces || tally.fillers > most_fillers ? "there is too much work" : nullptr;
}

template <class Number>
Number small_number(const Json& json, const char* key) {
  const Json value = defaulted<Json>(json, key, 0U);
  if (!value.is_number_unsigned() || value > std::numeric_limits<Number>::max())
    throw InputError(
        fmt::format("'{}' must be a whole number up to {}", key, std::numeric_limits<Number>::max()));
  return value.get<Number>();
}

}  // namespace

std::optional<Form> captured_form(Form node) {
  switch (node) {
    case Form::kernel_node: return Form::launch;
    case Form::triggering_node: return Form::launch_triggering;
    case Form::dependent_node: return Form::launch_dependent;
    case Form::upload_node: return Form::upload;
    case Form::download_node: return Form::download;
    case Form::device_copy_node: return Form::device_copy;
    case Form::memset_node: return Form::memset;
    case Form::host_node: return Form::host_function;
    default: return std::nullopt;
  }
}

bool uses_event(Form form) {
  switch (traits_of(form).operation) {
    case Operation::record_event:
    case Operation::wait_event:
    case Operation::event_sync:
    case Operation::event_query: return true;
    default: return form == Form::query_event_once || form == Form::destroy_event;
  }
}

bool uses_stream(Form form) {
  const Traits& traits = traits_of(form);
  return traits.stream_kind == StreamKind::none && traits.operation != Operation::device_sync &&
         (submits(traits.operation) || !uses_event(form));
}

bool suits_stream(Form form, Form stream) {
  if (!uses_stream(form)) return true;
  const Traits& own = traits_of(form);
  const ContextKind context = traits_of(stream).home();
  if (own.context.value_or(context) != context) return false;
  if (own.feature == Feature::batch_copies && traits_of(stream).stream_kind == StreamKind::legacy)
    return false;
  // Nothing says whether the legacy stream's rules count a signal or a wait as work.
  if (own.feature == Feature::semaphores)
    return traits_of(stream).stream_kind == StreamKind::non_blocking && context == ContextKind::primary;
  // The memory, the pools and the graphs are the primary context's, and so is the sync that reaches the work
  // of a stream that is gone.
  const bool needs_primary = own.from == Memory::device || own.to == Memory::device ||
                             own.family == Family::allocation || own.family == Family::graph ||
                             form == Form::destroy_stream;
  return context != ContextKind::second || !needs_primary;
}

bool can_record(Form event, Form stream) {
  return (traits_of(event).home() == ContextKind::second) ==
         (traits_of(stream).home() == ContextKind::second);
}

bool suits_parents(const Graph& graph, std::size_t node) {
  if (!traits_of(graph.nodes[node]).has_programmatic_edge) return true;
  if (!std::has_single_bit(graph.parents[node])) return false;
  // The other forms that run a kernel wrap it in a node of another type.
  const Form parent = graph.nodes[std::countr_zero(graph.parents[node])];
  return traits_of(parent).is_kernel() && captured_form(parent);
}

bool can_update(const Graph& graph) {
  return std::ranges::none_of(graph.nodes, [](Form node) { return traits_of(node).fixes_graph; });
}

ContextKind context_of(const Step& step, const Program& program) {
  const ContextKind context = traits_of(program.streams[step.stream]).home();
  return context != ContextKind::primary && uses_stream(step.form) ? context : ContextKind::primary;
}

Features features_of(const Program& program) {
  Features features;
  const auto add = [&](Form form) {
    if (traits_of(form).feature != Feature::always) features.insert(traits_of(form).feature);
  };
  std::ranges::for_each(program.streams, add);
  std::ranges::for_each(program.events, add);
  for (const Graph& graph : program.graphs) std::ranges::for_each(graph.nodes, add);
  std::ranges::for_each(program.steps, add, &Step::form);
  return features;
}

std::size_t count_calls(const Program& program) {
  std::size_t calls = 0;
  for (const Step& step : program.steps) calls += step.form == Form::fill_queue ? 0 : calls_in(step.form);
  return calls;
}

std::optional<std::string> flaw_of(const Program& program) {
  if (program.streams.size() > most_streams || program.events.size() > most_events ||
      program.graphs.size() > most_graphs || program.steps.size() > most_steps) {
    return fmt::format("a program has at most {} streams, {} events, {} graphs and {} steps", most_streams,
                       most_events, most_graphs, most_steps);
  }
  if (!all_are(Use::stream, program.streams)) return "'streams' lists a form that makes no stream";
  if (!all_are(Use::event, program.events)) return "'events' lists a form that makes no event";
  if (!std::ranges::all_of(program.graphs, is_sound))
    return fmt::format("a graph needs 1 to {} nodes that it can hold, with earlier parents and some work",
                       most_nodes);
  Tally tally;
  for (std::size_t at = 0; at < program.steps.size(); ++at) {
    if (const char* flaw = flaw_of(program.steps[at], program, tally))
      return fmt::format("step {}: {}", at + 1, flaw);
  }
  return std::nullopt;
}

void to_json(Json& json, const Program& program) {
  json = {{"streams", program.streams},
          {"events", program.events},
          {"graphs", Json::array()},
          {"steps", Json::array()}};
  for (const Graph& graph : program.graphs)
    json["graphs"].push_back(
        {{"captured", graph.captured}, {"nodes", graph.nodes}, {"parents", graph.parents}});
  for (const Step& step : program.steps) {
    Json& own = json["steps"].emplace_back(Json{{"form", step.form}});
    for (const auto& [key, number] : {std::pair<const char*, unsigned>{"thread", step.thread},
                                      {"stream", step.stream},
                                      {"event", step.event},
                                      {"graph", step.graph},
                                      {"count", step.count}}) {
      if (number != 0) own[key] = number;
    }
    if (step.size != Size::word) own["size"] = step.size;
    if (step.holds) own["holds"] = true;
  }
}

void from_json(const Json& json, Program& program) {
  program = {required<std::vector<Form>>(json, "streams"), required<std::vector<Form>>(json, "events")};
  for (const Json& graph : defaulted<std::vector<Json>>(json, "graphs")) {
    program.graphs.push_back({defaulted<bool>(graph, "captured"), required<std::vector<Form>>(graph, "nodes"),
                              required<std::vector<std::uint32_t>>(graph, "parents")});
  }
  for (const Json& step : required<std::vector<Json>>(json, "steps")) {
    program.steps.push_back(reading(fmt::format("step {}", program.steps.size() + 1), [&] {
      return Step{required<Form>(step, "form"),
                  small_number<std::uint8_t>(step, "thread"),
                  small_number<std::uint8_t>(step, "stream"),
                  small_number<std::uint8_t>(step, "event"),
                  small_number<std::uint8_t>(step, "graph"),
                  defaulted<Size>(step, "size"),
                  defaulted<bool>(step, "holds"),
                  small_number<std::uint16_t>(step, "count")};
    }));
  }
  if (const auto flaw = flaw_of(program)) throw InputError(*flaw);
}

}  // namespace headway::explore
