#include "harness/tool/diagnose/documents.hpp"

#include <fmt/format.h>

#include <utility>

#include "harness/base/support/json.hpp"
#include "harness/tool/diagnose/phrases.hpp"

namespace headway::diagnosis {
namespace {

constexpr int trace_format = 1;

// Each type lists its members once, for both directions. A member at its default is left out.

void members(Frame& frame, auto& member) {
  member("module", frame.module);
  member("offset", frame.offset);
  member("function", frame.function);
  member("file", frame.file);
  member("line", frame.line);
}

void members(Call& call, auto& member) {
  member("name", call.name);
  member("operation", call.operation);
  member("thread", call.thread);
  member("began", call.began);
  member("ended", call.ended);
  member("result", call.result);
  member("context", call.stream.context);
  member("stream_kind", call.stream.kind);
  member("stream", call.stream.number);
  member("event", call.event);
  member("kernel", call.kernel);
  member("stack", call.stack);
  member("function", call.function);
  member("first_launch", call.first_launch);
  member("blocks", call.blocks);
  member("resident_blocks", call.resident_blocks);
  member("pageable", call.pageable);
}

void members(Thread& thread, auto& member) {
  member("id", thread.id);
  member("name", thread.name);
  member("latest", thread.latest);
  member("polling", thread.polling);
  member("host_function", thread.host_function);
}

void members(Process& process, auto& member) {
  member("id", process.id);
  member("program", process.program);
  member("tracing", process.tracing);
  member("problem", process.problem);
  member("forked_from", process.forked_from);
  member("environment", process.environment);
  member("imitates_batching", process.imitates_batching);
  member("ended", process.ended);
  member("kernels", process.kernels);
  member("stacks", process.stacks);
  member("threads", process.threads);
  member("calls", process.calls);
  member("forgotten_calls", process.forgotten_calls);
  member("failure", process.failure);
}

void members(Finding& finding, auto& member) {
  member("hazard", finding.hazard);
  member("certainty", finding.certainty);
  member("evidence", finding.evidence);
  member("cause", finding.cause);
  member("advice", finding.advice);
}

void members(Experiment& experiment, auto& member) {
  member("change", experiment.change);
  member("outcome", experiment.fate);
  member("findings", experiment.findings);
}

void members(Trace& trace, auto& member) {
  member("state", trace.state);
  member("exit_code", trace.exit.code);
  member("crash", trace.exit.crash);
  member("seconds", trace.seconds);
  member("patience", trace.patience);
  member("platform_batches", trace.platform_batches);
  member("untraced", trace.untraced);
  member("processes", trace.processes);
  member("experiments", trace.experiments);
}

template <class Value>
concept Sequence = std::same_as<Value, std::vector<typename Value::value_type>>;
template <class Value>
concept Optional = std::same_as<Value, std::optional<typename Value::value_type>>;
template <class Value>
concept Plain =
    std::is_scalar_v<Value> || std::same_as<Value, std::string> || std::same_as<Value, Environment>;

template <class Value>
Json encoded(Value& value) {
  if constexpr (Plain<Value>) {
    return value;
  } else if constexpr (std::same_as<Value, Seconds>) {
    return value.count();
  } else if constexpr (Optional<Value>) {
    return encoded(*value);
  } else if constexpr (Sequence<Value>) {
    Json list = Json::array();
    for (auto& item : value) list.push_back(encoded(item));
    return list;
  } else {
    Json object = Json::object();
    const auto write = [&]<class Member>(const char* key, Member& member) {
      if constexpr (Plain<Member>) {
        if (member == Member{}) return;
      } else if constexpr (Optional<Member>) {
        if (!member) return;
      }
      object[key] = encoded(member);
    };
    members(value, write);
    return object;
  }
}

/// The library's own conversion would wrap around.
template <class Integer>
Integer whole_number(const Json& json) {
  const bool fits = json.is_number_unsigned()
                        ? std::in_range<Integer>(json.get<std::uint64_t>())
                        : json.is_number_integer() && std::in_range<Integer>(json.get<std::int64_t>());
  if (!fits) throw InputError("must be a whole number within its range");
  return json.get<Integer>();
}

template <class Value>
void decode_into(const Json& json, Value& value);

template <class Member>
void decode_member(const Json& object, const char* key, Member& member) {
  const auto found = object.find(key);
  if (found != object.end() && !found->is_null()) {
    reading(key, [&] { decode_into(*found, member); });
  } else if constexpr (std::same_as<Member, Seconds>) {
    // Every time is written, and one that read as zero would hide a stall.
    throw InputError(fmt::format("'{}' must be a number", key));
  }
}

template <class Value>
void decode_into(const Json& json, Value& value) {
  if constexpr (std::same_as<Value, CallResult>) {
    value = static_cast<CallResult>(whole_number<std::int32_t>(json));
  } else if constexpr (std::integral<Value> && !std::same_as<Value, bool>) {
    value = whole_number<Value>(json);
  } else if constexpr (Plain<Value>) {
    json.get_to(value);
  } else if constexpr (std::same_as<Value, Seconds>) {
    value = Seconds(json.get<double>());
    if (std::chrono::abs(value) > Seconds(1e9)) throw InputError("is too long a time");
  } else if constexpr (Optional<Value>) {
    decode_into(json, value.emplace());
  } else if constexpr (Sequence<Value>) {
    if (!json.is_array()) throw InputError("must be a list");
    // An item can be a hundred times larger here than in the file.
    constexpr std::size_t most_items = 100'000;
    if (json.size() > most_items) throw InputError(fmt::format("has more than {} items", most_items));
    for (const Json& item : json) decode_into(item, value.emplace_back());
  } else {
    if (!json.is_object()) throw InputError("must be an object");
    const auto read = [&](const char* key, auto& member) { decode_member(json, key, member); };
    members(value, read);
  }
}

Json json_of(const Frame& frame) {
  return {{"function", null_if_empty(frame.function)},
          {"file", null_if_empty(frame.file)},
          {"line", frame.line > 0 ? Json(frame.line) : Json()},
          {"module", frame.module},
          {"offset", frame.offset}};
}

Json json_of(const Finding& finding) {
  return {{"hazard", finding.hazard},
          {"certainty", finding.certainty},
          {"evidence", finding.evidence},
          {"cause", finding.cause},
          {"advice", finding.advice}};
}

Json json_of(const WorkReport& work) {
  return {{"what", work.what},
          {"kernel", null_if_empty(work.kernel)},
          {"count", work.count},
          {"caller", work.caller ? json_of(*work.caller) : Json()},
          {"waits_for", work.waits_for}};
}

template <class Item>
Json json_list(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(json_of(item));
  return list;
}

Json json_of(const ProcessReport& process, const ThreadReport& thread) {
  return {{"process", process.id},
          {"thread", thread.id},
          {"name", thread.name},
          {"state", thread.activity},
          {"stuck", thread.stuck},
          {"seconds", thread.lasted.count()},
          {"summary", thread.summary},
          {"call", null_if_empty(thread.call)},
          {"runtime_call", null_if_empty(thread.runtime_call)},
          {"kernel", null_if_empty(thread.kernel)},
          {"stream", null_if_empty(thread.stream)},
          {"callers", json_list(thread.callers)}};
}

/// They mean nothing on another machine, and may name a user.
void drop_folders(Process& process) {
  const auto shorten = [](std::string& path) { path = std::string(last_part_of(path)); };
  shorten(process.program);
  for (Stack& stack : process.stacks) {
    for (Frame& frame : stack) {
      shorten(frame.module);
      shorten(frame.file);
    }
  }
}

}  // namespace

std::string trace_document(Trace trace) {
  std::ranges::for_each(trace.processes, drop_folders);
  Json json = {{"kind", "trace"}, {"format", trace_format}};
  json.update(encoded(trace));
  return to_json_line(json);
}

Trace load_trace(const std::filesystem::path& path) {
  const Json json = read_json_file(path);
  return reading(to_text(path), [&] {
    if (!json.contains("kind") || json.at("kind") != "trace")
      throw InputError("not a trace; `headway diagnose --save` writes one");
    if (required<Json>(json, "format") != trace_format)
      throw InputError(fmt::format("this Headway reads only traces of format {}", trace_format));
    Trace trace;
    decode_into(json, trace);
    return trace;
  });
}

std::string diagnosis_document(const Trace& trace, const Diagnosis& diagnosis) {
  Json threads = Json::array();
  Json streams = Json::array();
  for (const ProcessReport& process : diagnosis.processes) {
    for (const ThreadReport& thread : process.threads) threads.push_back(json_of(process, thread));
    for (const StreamReport& stream : process.streams) {
      streams.push_back({{"process", process.id},
                         {"stream", stream.name},
                         {"unfinished", stream.unfinished},
                         {"oldest", json_list(stream.oldest)},
                         {"newest", json_list(stream.newest)},
                         {"kernels", stream.kernels}});
    }
  }
  Json experiments = Json::array();
  for (const Experiment& experiment : trace.experiments) {
    experiments.push_back({{"change", experiment.change},
                           {"setting", phrase(experiment.change)},
                           {"outcome", experiment.fate},
                           {"findings", json_list(experiment.findings)}});
  }
  const auto traced = [](const Process& process) { return process.tracing == Tracing::on; };
  return to_json_document(
      {{"stalled", diagnosis.stalled},
       {"outcome", fate_of(trace, diagnosis)},
       {"ending", trace.state},
       {"exit_code", trace.state == ProgramState::exited ? Json(trace.exit.code) : Json()},
       {"seconds", trace.seconds.count()},
       {"traced_processes", std::ranges::count_if(trace.processes, traced)},
       {"threads", threads},
       {"streams", streams},
       {"findings", json_list(diagnosis.findings)},
       {"experiments", experiments},
       {"notes", diagnosis.notes}});
}

}  // namespace headway::diagnosis
