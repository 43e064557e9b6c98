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

/// Each form of the table at least once.
inline Program every_form() {
  Program program{.streams = {Form::plain_stream},
                  .events = {Form::plain_event},
                  .graphs = {{}, {}, {.captured = true}}};
  const auto add_node = [](Graph& graph, Form form) {
    graph.parents.push_back(graph.nodes.size() < 2 ? 0 : 1U | (1U << (graph.nodes.size() - 1)));
    graph.nodes.push_back(form);
  };
  for (const Form form : all_forms()) {
    const Traits& traits = traits_of(form);
    if (traits.use == Use::stream) {
      program.steps.push_back({.stream = static_cast<std::uint8_t>(program.streams.size()), .holds = true});
      program.streams.push_back(form);
    } else if (traits.use == Use::event) {
      program.steps.push_back(
          {.form = Form::record, .event = static_cast<std::uint8_t>(program.events.size())});
      program.events.push_back(form);
    } else if (traits.use == Use::node) {
      add_node(program.graphs[program.graphs[0].nodes.size() < 5 ? 0 : 1], form);
      if (captured_form(form)) add_node(program.graphs[2], form);
    } else if (traits.family == Family::graph) {
      for (std::uint8_t graph = 0; graph < 3; ++graph)
        program.steps.push_back({.form = form, .stream = graph, .graph = graph});
    } else if (traits.use == Use::step) {
      const bool big =
          form == Form::upload_rows || form == Form::download_column || form == Form::device_copy_box;
      program.steps.push_back({.form = form,
                               .thread = static_cast<std::uint8_t>(program.steps.size() % 7 == 0),
                               .size = big ? Size::large : Size::word,
                               .count = static_cast<std::uint16_t>(form == Form::fill_queue ? 10 : 0)});
    }
  }
  return program;
}

}  // namespace headway::explore::sample
