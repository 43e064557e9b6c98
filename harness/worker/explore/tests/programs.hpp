#pragma once

#include "harness/model/explore/program.hpp"

// Programs for tests to start from.
namespace headway::explore::sample {

/// A hold, and a kernel in another stream that waits for it through an event.
inline Program one_wait(Form waiting_stream = Form::non_blocking_stream) {
  return {.streams = {Form::non_blocking_stream, waiting_stream},
          .events = {Form::untimed_event},
          .steps = {{.holds = true}, {Form::record}, {.form = Form::wait, .stream = 1}, {.stream = 1}}};
}

/// The same through a semaphore.
inline Program one_signal() {
  Program program = one_wait();
  program.steps[1].form = Form::signal_semaphore;
  program.steps[2].form = Form::wait_semaphore;
  return program;
}

/// Of the streams or the events, the first of that context.
inline std::uint8_t first_in(ContextKind context, const std::vector<Form>& forms) {
  const auto found = std::ranges::find(forms, context, [](Form form) { return traits_of(form).home(); });
  return static_cast<std::uint8_t>(found == forms.end() ? 0 : found - forms.begin());
}

/// Each node of the table, in the first graph that has room for it and is as free to be updated.
inline std::vector<Graph> every_node() {
  std::vector<Graph> graphs{{.captured = true}};
  const auto try_to_add = [](Graph& graph, Form form) {
    Graph longer = graph;
    const std::size_t node = graph.nodes.size();
    longer.nodes.push_back(form);
    longer.parents.push_back(node < 2 ? 0 : (1U << (node - 1)) | (form == Form::dependent_node ? 0 : 1U));
    if (node == most_nodes || (node != 0 && can_update(graph) != can_update(longer))) return false;
    graph = longer;
    return true;
  };
  for (const Form form : all_forms()) {
    if (traits_of(form).use != Use::node) continue;
    if (captured_form(form)) try_to_add(graphs.front(), form);
    if (std::none_of(graphs.begin() + 1, graphs.end(), [&](Graph& graph) { return try_to_add(graph, form); }))
      try_to_add(graphs.emplace_back(), form);
  }
  return graphs;
}

/// Each form of the table at least once.
inline Program every_form() {
  Program program{.streams = {Form::plain_stream}, .events = {Form::plain_event}, .graphs = every_node()};
  for (const Form form : all_forms()) {
    const Traits& traits = traits_of(form);
    // The second stream is the table's first, which is non-blocking.
    const std::uint8_t stream =
        traits.feature == Feature::semaphores ? 1 : first_in(traits.home(), program.streams);
    if (traits.use == Use::stream) {
      program.steps.push_back({.stream = static_cast<std::uint8_t>(program.streams.size()), .holds = true});
      program.streams.push_back(form);
    } else if (traits.use == Use::event) {
      program.steps.push_back({.form = Form::record,
                               .stream = stream,
                               .event = static_cast<std::uint8_t>(program.events.size())});
      program.events.push_back(form);
    } else if (traits.use == Use::step && traits.family == Family::graph) {
      for (std::size_t at = 0; at < program.graphs.size(); ++at) {
        const auto graph = static_cast<std::uint8_t>(at);
        if (form != Form::launch_updated_graph || can_update(program.graphs[graph]))
          program.steps.push_back({.form = form, .stream = graph, .graph = graph});
      }
    } else if (traits.use == Use::step) {
      const bool big = form == Form::upload_rows || form == Form::download_column ||
                       form == Form::device_copy_box || form == Form::download_batch;
      program.steps.push_back({.form = form,
                               .thread = static_cast<std::uint8_t>(program.steps.size() % 7 == 0),
                               .stream = stream,
                               .event = first_in(traits.home(), program.events),
                               .size = big ? Size::large : Size::word,
                               .count = static_cast<std::uint16_t>(form == Form::fill_queue ? 10 : 0)});
    }
  }
  return program;
}

}  // namespace headway::explore::sample
