#pragma once

#include <optional>
#include <set>
#include <span>

#include "harness/model/calls.hpp"

// What is known of each row of forms.def without running it.
namespace headway::explore {

enum class Form : std::uint8_t {
#define FORM(name, ...) name,
#include "harness/model/explore/forms.def"
#undef FORM
};

constexpr auto names_of(Form /*tag*/) {
  return std::to_array<std::string_view>({
#define FORM(name, ...) #name,
#include "harness/model/explore/forms.def"
#undef FORM
  });
}

inline constexpr std::size_t form_count = names_of(Form{}).size();

/// Where in a program a form belongs.
enum class Use : std::uint8_t { stream, event, step, node, preparation };

/// The kinds of work that power is counted by. `host` is the host itself, going on after a sync or a query.
enum class Family : std::uint8_t {
  kernel,
  upload,
  download,
  device_copy,
  memset,
  host_function,
  value_write,
  allocation,
  graph,
  host_copy,
  host,
};

constexpr auto names_of(Family /*tag*/) {
  return std::to_array<std::string_view>({"kernel", "upload", "download", "device_copy", "memset",
                                          "host_function", "value_write", "allocation", "graph", "host_copy",
                                          "host"});
}

enum class Memory : std::uint8_t { none, pinned, device, pageable };

/// What a GPU or its driver may lack.
enum class Feature : std::uint8_t {
  always,
  clusters,
  cooperative_launch,
  dependent_launch,
  memory_pools,
  shared_events,
  stream_values,
  batch_copies,
  conditional_nodes,
  conditional_branches,  ///< ELSE and SWITCH.
  dependent_edges,
  green_contexts,
  second_context,
  semaphores,
};

constexpr auto names_of(Feature /*tag*/) {
  return std::to_array<std::string_view>({"always", "clusters", "cooperative_launch", "dependent_launch",
                                          "memory_pools", "shared_events", "stream_values", "batch_copies",
                                          "conditional_nodes", "conditional_branches", "dependent_edges",
                                          "green_contexts", "second_context", "semaphores"});
}

using Features = std::set<Feature>;

/// A green context shares the primary one's memory and events, and a device sync covers it. The second
/// context shares only pinned memory.
enum class ContextKind : std::uint8_t { primary, green, second };

struct Traits {
  Use use = Use::step;
  Operation operation = Operation::other;
  Family family = Family::host;
  Memory from = Memory::none;
  Memory to = Memory::none;                   ///< Where its work leaves a mark, to show that it has run.
  StreamKind stream_kind = StreamKind::none;  ///< That it makes, or that it uses whatever the step says.
  Feature feature = Feature::always;
  bool has_time = false;  ///< It makes, or takes, an event that keeps time.
  bool blocks = false;    ///< The host is likely to stay in it until earlier work has ended.
  bool slow = false;      ///< It costs as much as dozens of launches, and so is used less.
  std::string_view return_clause;
  /// The clause that puts it behind the work just ahead, where that is not the usual one.
  std::string_view order_clause;
  /// That it makes something in, or that its stream must be of. Empty where it has no such need.
  std::optional<ContextKind> context;
  bool has_programmatic_edge = false;  ///< From its only parent, which must be a kernel.
  bool fixes_graph = false;  ///< CUDA does not promise that a graph with such a node can be updated.

  [[nodiscard]] constexpr ContextKind home() const { return context.value_or(ContextKind::primary); }

  [[nodiscard]] constexpr bool is_work() const { return to != Memory::none; }
  [[nodiscard]] constexpr bool is_kernel() const { return operation == Operation::launch; }
  /// Whether its work can look at the marks of other work.
  [[nodiscard]] constexpr bool observes() const { return is_kernel() || family == Family::host_function; }
  [[nodiscard]] constexpr bool has_size() const { return from != Memory::none || family == Family::memset; }

  // For forms.def.
  template <class Value>
  [[nodiscard]] constexpr Traits with(Value Traits::* member, Value value) const {
    Traits changed = *this;
    changed.*member = value;
    return changed;
  }
  [[nodiscard]] constexpr Traits needs(Feature wanted) const { return with(&Traits::feature, wanted); }
  [[nodiscard]] constexpr Traits timed() const { return with(&Traits::has_time, true); }
  [[nodiscard]] constexpr Traits may_block() const { return with(&Traits::blocks, true); }
  [[nodiscard]] constexpr Traits rare() const { return with(&Traits::slow, true); }
  [[nodiscard]] constexpr Traits by(std::string_view clause) const {
    return with(&Traits::order_clause, clause);
  }
  [[nodiscard]] constexpr Traits batched() const { return needs(Feature::batch_copies).by("BATCH-1"); }
  [[nodiscard]] constexpr Traits in(ContextKind kind) const {
    const Traits placed = with(&Traits::context, std::optional(kind));
    if (kind == ContextKind::primary) return placed;
    return placed.needs(kind == ContextKind::green ? Feature::green_contexts : Feature::second_context);
  }
  [[nodiscard]] constexpr Traits as_node() const { return with(&Traits::use, Use::node); }
  [[nodiscard]] constexpr Traits as_fixed_node(Feature wanted) const {
    return as_node().needs(wanted).with(&Traits::fixes_graph, true);
  }
  [[nodiscard]] constexpr Traits as_dependent_node() const {
    return as_node().with(&Traits::has_programmatic_edge, true);
  }
  [[nodiscard]] constexpr Traits in_legacy() const { return with(&Traits::stream_kind, StreamKind::legacy); }
  [[nodiscard]] constexpr Traits over_on_return(std::string_view clause) const {
    return in_legacy()
        .may_block()
        .with(&Traits::operation, Operation::blocking_copy)
        .with(&Traits::return_clause, clause);
  }
};

const Traits& traits_of(Form form);
std::string_view code_of(Form form);
/// How many calls of CUDA the code makes, a poll counting once.
unsigned calls_in(Form form);

/// In the table's order.
std::span<const Form> all_forms();

}  // namespace headway::explore
