#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/base/support/json_fwd.hpp"
#include "harness/model/explore/forms.hpp"

// A generated program, as data. Any step can be taken out of one, and a program remains.
namespace headway::explore {

/// Of a copy or a memset. Drivers take another path for each.
enum class Size : std::uint8_t { word, page, large, huge };

constexpr auto names_of(Size /*tag*/) {
  return std::to_array<std::string_view>({"word", "page", "large", "huge"});
}

constexpr std::size_t bytes_of(Size size) {
  return std::to_array<std::size_t>({4, 4096, 128U << 10U, 2U << 20U}).at(static_cast<std::size_t>(size));
}

/// Of a copy in two or three dimensions.
constexpr std::size_t rows_of(std::size_t bytes) { return bytes > bytes_of(Size::word) ? 4 : 1; }

/// One use of a form. It ignores the members that its form has no use for.
struct Step {
  Form form = Form::launch;
  std::uint8_t thread = 0;  ///< The threads take turns, so the steps have one order.
  std::uint8_t stream = 0;
  std::uint8_t event = 0;
  std::uint8_t graph = 0;
  Size size = Size::word;
  /// It is a hold: a kernel that stays on the GPU while the steps up to the next hold are submitted. In a
  /// graph, that is the first kernel.
  bool holds = false;
  std::uint16_t count = 0;  ///< Of the kernels that fill a queue.

  bool operator==(const Step&) const = default;
};

struct Graph {
  bool captured = false;
  std::vector<Form> nodes;
  std::vector<std::uint32_t> parents;  ///< Of each node: a bit for each earlier one.

  bool operator==(const Graph&) const = default;
};

/// What stands for a node in a capture. Empty where a capture cannot make such a node.
std::optional<Form> captured_form(Form node);

struct Program {
  std::vector<Form> streams;
  std::vector<Form> events;
  std::vector<Graph> graphs;
  std::vector<Step> steps;

  bool operator==(const Program&) const = default;
};

bool uses_stream(Form form);
bool uses_event(Form form);

/// Whether a step of the form may go into such a stream.
bool suits_stream(Form form, Form stream);
/// Whether such an event may be recorded in such a stream.
bool can_record(Form event, Form stream);
/// Whether the node may have the parents that it has.
bool suits_parents(const Graph& graph, std::size_t node);
bool can_update(const Graph& graph);

/// That of its stream, or the primary one if it has none.
ContextKind context_of(const Step& step, const Program& program);

/// What the program needs, beyond what every GPU has.
Features features_of(const Program& program);

/// The calls of CUDA that its steps make, without the kernels that only fill a queue.
std::size_t count_calls(const Program& program);

// Limits, which also keep a program from a file harmless.
inline constexpr std::size_t most_threads = 3;
inline constexpr std::size_t most_streams = 64;
inline constexpr std::size_t most_events = 64;
inline constexpr std::size_t most_graphs = 8;
inline constexpr std::size_t most_nodes = 8;
inline constexpr std::size_t most_steps = 1024;
inline constexpr std::size_t most_signals = 32;
inline constexpr std::size_t most_fillers = 4096;
/// A piece is one run of a kernel, a copy or other work that leaves a mark.
inline constexpr std::size_t most_pieces = 255;
/// Of the pieces that are bigger than a word, in each kind of memory.
inline constexpr std::size_t most_big_pieces = 4;

/// Why the program cannot be run, if it cannot.
std::optional<std::string> flaw_of(const Program& program);

void to_json(Json& json, const Program& program);
/// Throws InputError for a program with a flaw.
void from_json(const Json& json, Program& program);

}  // namespace headway::explore
