#include "harness/worker/explore/reproducer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <mustache.hpp>
#include <set>

#include "harness/base/support/text.hpp"
#include "harness/worker/explore/script.hpp"
#include "harness/worker/explore/templates.hpp"
#include "harness/worker/explore/witness.hpp"

namespace headway::explore {
namespace {

std::string_view spelling_of(Memory memory) {
  return std::to_array<std::string_view>({"", "pinned", "device", "pageable"})
      .at(static_cast<std::size_t>(memory));
}

bool is_in_name(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// Writes the parts of main that differ between programs.
class Printer {
 public:
  Printer(const Program& program, const std::optional<Violation>& violation)
      : plan_(program), violation_(violation) {}

  kainjow::mustache::data print() {
    kainjow::mustache::data data;
    data["round"] = round();
    data["declarations"] = declarations();
    data["helpers"] = helpers();
    std::string release;
    for (const PieceId piece : awaited_)
      release += fmt::format("    *{}.mark = 0x01010101;  // ends the wait for it\n", name_of_piece(piece));
    if (names_.contains("semaphore")) release += "    raise_semaphores();\n";
    data["release"] = release;
    for (const auto& [section, name] : {std::pair{"has_driver", "DRIVER"},
                                        {"has_filler", "filler"},
                                        {"has_green_contexts", "green_contexts"},
                                        {"has_second_context", "second_context"},
                                        {"has_semaphores", "semaphore"},
                                        {"has_chevrons", "launch_with_chevrons"},
                                        {"has_callback", "call_back"},
                                        {"has_host_function", "data"},
                                        {"has_function", "function"},
                                        {"has_scratch", "scratch"},
                                        {"has_parents", "parents"}}) {
      data[section] = names_.contains(name);
    }
    const Features features = features_of(plan_.program);
    data["has_dependent_launch"] =
        features.contains(Feature::dependent_launch) || features.contains(Feature::dependent_edges);
    data["has_vectors"] = names_.contains("parents") || names_.contains("vector");
    // The oldest that has every function in use.
    data["driver_version"] =
        names_.contains("green_contexts") || names_.contains("second_context") ? "12050" : "12000";
    data["has_threads"] = !threads_.empty();
    data["has_device_marks"] = std::ranges::any_of(plan_.pieces, [](const Piece& piece) {
      return traits_of(piece.form).to == Memory::device;
    });
    return data;
  }

 private:
  /// The functions that the printed code calls, each ahead of its callers. Call it once that has been
  /// printed.
  std::string helpers() {
    std::string text;
    for (const auto& [name, source] : {std::pair{"copy_in_batch", templates::batch_copy_inc},
                                       {"add_conditional", templates::add_conditional_inc},
                                       {"add_node", templates::add_node_inc},
                                       {"semaphore", templates::semaphores_inc},
                                       {"second_context", templates::second_context_inc},
                                       {"green_contexts", templates::green_contexts_inc}}) {
      if (!names_.contains(name)) continue;
      text.insert(0, fmt::format("\n{}", source));
      for (const char* used : {"add_node", "DRIVER", "filler", "vector"}) {
        if (source.find(used) != std::string_view::npos) names_.insert(used);
      }
    }
    return text;
  }

  std::string declared(const char* type, std::string name) {
    handles_[type].insert(name);
    return name;
  }

  std::string node_name(const Instruction& instruction, std::size_t node) {
    return declared("cudaGraphNode_t", fmt::format("node_{}_{}", instruction.graph + 1, node + 1));
  }

  std::string parents_of(const Instruction& instruction) {
    std::vector<std::string> parents;
    for (std::size_t node = 0; node < most_nodes; ++node) {
      if ((instruction.parents >> node & 1U) != 0) parents.push_back(node_name(instruction, node));
    }
    return parents.empty() ? "nullptr" : fmt::format("Nodes({{{}}}).data()", join(parents, ", "));
  }

  /// What a name in a form's code stands for here.
  std::string spell(const std::string& name, const Instruction& instruction) {
    names_.insert(name);
    const std::size_t bytes =
        instruction.piece == no_piece ? 0 : bytes_of(plan_.pieces[instruction.piece].size);
    if (name == "stream") return declared("cudaStream_t", fmt::format("stream_{}", instruction.stream + 1));
    if (name == "event") return declared("cudaEvent_t", fmt::format("event_{}", instruction.event + 1));
    if (name == "graph") return declared("cudaGraph_t", fmt::format("graph_{}", instruction.graph + 1));
    if (name == "executable")
      return declared("cudaGraphExec_t", fmt::format("executable_{}", instruction.executable + 1));
    if (name == "semaphore")
      return declared("CUexternalSemaphore", fmt::format("semaphore_{}", instruction.semaphore + 1));
    if (name == "signal_value") return fmt::format("{} * (rounds + 1)", signal_step);
    if (name == "node") return node_name(instruction, instruction.node);
    if (name == "parents") return parents_of(instruction);
    if (name == "parent_count") return std::to_string(std::popcount(instruction.parents));
    if (name == "threads") return "1";
    if (name == "count") return std::to_string(instruction.count);
    if (name == "data") return "&" + name_of_piece(instruction.piece);
    if (name == "to") return "buffer_" + name_of_piece(instruction.piece);
    if (name == "bytes") return std::to_string(bytes);
    if (name == "rows") return std::to_string(rows_of(bytes));
    if (name == "pitch") return std::to_string(bytes / rows_of(bytes));
    if (name != "from") return name;
    std::size_t& source_bytes = sources_[traits_of(instruction.form).from];
    source_bytes = std::max(source_bytes, bytes);
    return fmt::format("{}_source", spelling_of(traits_of(instruction.form).from));
  }

  std::string code(const Instruction& instruction, const std::string& indent) {
    const std::string_view pattern = code_of(instruction.form);
    std::string text;
    for (std::size_t at = 0; at < pattern.size();) {
      const auto length =
          std::ranges::find_if_not(pattern.substr(at), is_in_name) - pattern.substr(at).begin();
      const std::string word(pattern.substr(at, std::max<std::size_t>(length, 1)));
      text += length == 0 ? word : spell(word, instruction);
      at += word.size();
    }
    if (pattern.find("arguments") != std::string_view::npos ||
        instruction.form == Form::launch_with_chevrons) {
      if (instruction.piece != no_piece)
        text = fmt::format("job = {{&{}}}; {}", name_of_piece(instruction.piece), text);
    }
    const bool has_locals = !pattern.starts_with("CHECK") && !pattern.starts_with("for") &&
                            pattern.find(';') != std::string_view::npos;
    if (!has_locals) return indent + text + ";\n";
    return fmt::format("{0}{{\n{0}  {1};\n{0}}}\n", indent, replace_all(text, "; ", ";\n  " + indent));
  }

  /// What the host must see on return from the step, if the violation was that it did not.
  [[nodiscard]] std::string host_check(const Instruction& instruction, const std::string& indent) const {
    if (!violation_ ||
        (violation_->breach != Breach::early_return && violation_->breach != Breach::early_work))
      return {};
    const std::string earlier = name_of_piece(violation_->earlier);
    if (violation_->breach == Breach::early_return) {
      if (plan_.looks[violation_->later].step + 1 != instruction.step) return {};
      return fmt::format("{0}if (!*{1}.mark) fail(\"that call returned before {1} had ended\");\n", indent,
                         earlier);
    }
    const Piece& later = plan_.pieces[violation_->later];
    if (later.step + 1 != instruction.step || traits_of(later.form).to != Memory::pageable) return {};
    return fmt::format("{0}if (*{1}.mark && !*{2}.mark) fail(\"{1} ran before {2} had ended\");\n", indent,
                       name_of_piece(violation_->later), earlier);
  }

  std::string block(const char* title, const std::vector<Instruction>& instructions) {
    std::string text;
    for (const Instruction& instruction : instructions) {
      const std::string indent(instruction.thread == 0 ? 4 : 6, ' ');
      const std::string own = code(instruction, indent) + host_check(instruction, indent);
      if (traits_of(instruction.form).operation == Operation::value_wait) awaited_.insert(instruction.piece);
      if (instruction.thread != 0) threads_.insert(instruction.thread);
      text += instruction.thread == 0
                  ? own
                  : fmt::format("    thread_{}.run([&] {{\n{}    }});\n", instruction.thread + 1, own);
    }
    return text.empty() ? text : fmt::format("\n    // {}\n{}", title, text);
  }

  /// A hold outlasts the few before it, and the filling of its queue. Most rounds are quick, since a rare
  /// failure needs many. No kernel lingers for more than 60 ms.
  [[nodiscard]] std::string lingering() const {
    std::string text;
    unsigned holds = 0;
    for (std::size_t id = 0; id < plan_.pieces.size(); ++id) {
      const Piece& piece = plan_.pieces[id];
      if (piece.until == 0) continue;
      unsigned fillers = 0;
      for (std::size_t at = piece.step; at < piece.until; ++at) fillers += plan_.program.steps[at].count;
      text += fmt::format("    {}.lingers = {} * span{};\n", name_of_piece(id),
                          std::min(++holds, plan_.has_two_contexts() ? 4U : 8U),
                          fillers == 0 ? "" : fmt::format(" + {}", 10'000 * fillers));
    }
    const char* span = plan_.has_two_contexts() ? "4000000;  // longer than a context's turn on the GPU"
                                                : "rounds % 64 < 2 ? 2000000 : 50000;";
    return holds == 0 ? text : fmt::format("    const unsigned long long span = {}\n{}", span, text);
  }

  std::string round() {
    std::string text = lingering() + block("Make the graphs.", script_.setup);
    text += block("The program.", script_.steps);
    text += block("Wait for all of it.", script_.drain) + "\n";
    for (std::size_t id = 0; id < plan_.pieces.size(); ++id) {
      if (traits_of(plan_.pieces[id].form).observes())
        text += fmt::format("    if ({0}.out_of_order) fail(\"{0} saw work out of order\");\n",
                            name_of_piece(id));
    }
    for (std::size_t id = plan_.pieces.size(); id-- > 0;) {
      text += fmt::format("    if (!take({0}, {1})) fail(\"all streams are idle, and {0} has not run\");\n",
                          name_of_piece(id), spelling_of(traits_of(plan_.pieces[id].form).to));
    }
    return text + block("Destroy the graphs.", script_.cleanup);
  }

  [[nodiscard]] std::string pieces() const {
    std::string text;
    std::string relations;
    for (std::size_t id = 0; id < plan_.pieces.size(); ++id) {
      const Piece& piece = plan_.pieces[id];
      const std::size_t bytes = bytes_of(piece.size);
      text += fmt::format(
          "  char* buffer_{0} = allocate({1}, {2}, 0);\n  Piece& {0} = new_piece(buffer_{0}{3});\n",
          name_of_piece(id), spelling_of(traits_of(piece.form).to), bytes,
          piece.size == Size::word ? "" : fmt::format(" + {}", bytes - sizeof(unsigned)));
      if (piece.heir != no_piece)
        relations += fmt::format("  {}.next = &{};\n", name_of_piece(id), name_of_piece(piece.heir));
    }
    if (!violation_ || violation_->breach != Breach::early_work) return text + relations;
    // Whichever of the two can see the other's mark checks it.
    const auto relate = [&](std::size_t observer, const char* relation, std::size_t other) {
      const Traits& own = traits_of(plan_.pieces[observer].form);
      const Memory memory = traits_of(plan_.pieces[other].form).to;
      const bool sees_device = own.is_kernel() && plan_.pieces[observer].context != ContextKind::second;
      if (own.observes() &&
          (memory == Memory::pinned || (memory == Memory::device ? sees_device : !own.is_kernel())))
        relations +=
            fmt::format("  {}.{} = {}.mark;\n", name_of_piece(observer), relation, name_of_piece(other));
    };
    relate(violation_->earlier, "precedes", violation_->later);
    relate(violation_->later, "follows", violation_->earlier);
    return text + relations;
  }

  /// Call it last: it declares what the rest has named.
  std::string declarations() {
    std::string made;
    for (std::uint8_t at = 0; at < std::max(script_.streams.size(), script_.events.size()); ++at) {
      if (handles_["cudaStream_t"].contains(fmt::format("stream_{}", at + 1)))
        made += code({.form = script_.streams[at], .stream = at}, "  ");
      if (handles_["cudaEvent_t"].contains(fmt::format("event_{}", at + 1)))
        made += code({.form = script_.events[at], .event = at}, "  ");
    }
    for (const std::string& semaphore : handles_["CUexternalSemaphore"])
      made += fmt::format("  {} = make_semaphore();\n", semaphore);
    std::string text = pieces();
    for (const auto& [memory, bytes] : sources_)
      text += fmt::format("  char* {0}_source = allocate({0}, {1}, 1);\n", spelling_of(memory), bytes);
    for (const unsigned thread : threads_) text += fmt::format("  Thread thread_{};\n", thread + 1);
    text += "\n";
    for (const auto& [type, names] : handles_) {
      if (!names.empty()) text += fmt::format("  {} {};\n", type, fmt::join(names, ", "));
    }
    return text + made;
  }

  Plan plan_;
  Script script_{plan_};
  std::optional<Violation> violation_;
  std::set<std::string> names_;
  std::map<std::string, std::set<std::string>> handles_;
  std::map<Memory, std::size_t> sources_;
  std::set<unsigned> threads_;
  std::set<PieceId> awaited_;
};

}  // namespace

std::string write_reproducer(const Failure& failure, const std::optional<Violation>& violation,
                             Seconds time) {
  kainjow::mustache::data data = Printer(failure.program, violation).print();
  data["clause"] = failure.clause.empty() ? kainjow::mustache::data(false) : failure.clause;
  data["summary"] = failure.summary;
  data["seconds"] = fmt::format("{:.0f}", time.count());
  // The library leaves an empty line for each section that it leaves out.
  std::string pattern;
  bool after_section = false;
  for (const std::string_view line : split(templates::reproducer_cu_in, '\n')) {
    if (!pattern.empty() && (!after_section || line.empty())) pattern += '\n';
    pattern += line;
    after_section = line.starts_with("{{/");
  }
  kainjow::mustache::mustache page(pattern);
  page.set_custom_escape([](const std::string& text) { return text; });
  return replace_all(page.render(data), "\n\n\n", "\n\n");
}

}  // namespace headway::explore
