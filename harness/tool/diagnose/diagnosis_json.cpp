#include "harness/base/support/json.hpp"
#include "harness/tool/diagnose/documents.hpp"
#include "harness/tool/diagnose/phrases.hpp"

namespace headway::diagnosis {
namespace {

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

Json json_of(const Crowd& crowd) {
  return {{"threads", crowd.threads},
          {"doing", crowd.posture},
          {"file", null_if_empty(crowd.place.file)},
          {"line", crowd.place.line > 0 ? Json(crowd.place.line) : Json()},
          {"caller", crowd.caller ? json_of(*crowd.caller) : Json()}};
}

Json json_of(const RankGroup& group) {
  return {{"ranks", group.ranks}, {"odd", group.odd}, {"standing", group.standing}};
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
          {"callers", json_list(thread.callers)},
          {"python", json_list(thread.python)},
          {"rank", process.rank ? Json(*process.rank) : Json()}};
}

Json json_of(const ProcessReport& process, const RunningReport& running) {
  Json json = {{"process", process.id},
               {"kernel", running.name},
               {"file", nullptr},
               {"line", nullptr},
               {"motion", running.motion}};
  if (running.seen == nullptr) return json;
  const Json places = json_list(running.seen->crowds);
  if (!places.empty()) json.update({{"file", places[0].at("file")}, {"line", places[0].at("line")}});
  json.update({{"blocks", running.seen->blocks},
               {"resident_blocks", running.seen->resident_blocks},
               {"unstarted_blocks", running.seen->unstarted_blocks},
               {"places", places}});
  return json;
}

Json json_of(const ProcessReport& process, const HeadReport& head) {
  return {{"process", process.id},
          {"summary", head.headline},
          {"details", head.details},
          {"motion", head.motion},
          {"cycle", head.cycle},
          {"waiting_threads", head.waiting_threads},
          {"waiting_work", head.waiting_work}};
}

Json json_of(const ErrorReport& error) {
  return {{"process", error.process},
          {"thread", error.thread},
          {"code", static_cast<int>(error.result)},
          {"error", null_if_empty(error.name)},
          {"call", error.call},
          {"runtime_call", null_if_empty(error.runtime_call)},
          {"callers", json_list(error.callers)},
          {"summary", error.summary},
          {"circumstances", error.circumstances}};
}

}  // namespace

std::string diagnosis_document(const Trace& trace, const Diagnosis& diagnosis) {
  Json threads = Json::array();
  Json streams = Json::array();
  Json running = Json::array();
  Json heads = Json::array();
  for (const ProcessReport& process : diagnosis.processes) {
    for (const RunningReport& kernel : process.running) running.push_back(json_of(process, kernel));
    for (const HeadReport& head : process.heads) heads.push_back(json_of(process, head));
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
       {"exit_code",
        trace.state == ProgramState::exited || trace.exit.code != 0 ? Json(trace.exit.code) : Json()},
       {"seconds", trace.seconds.count()},
       {"traced_processes", std::ranges::count_if(trace.processes, traced) + trace.dropped_processes},
       {"running", running},
       {"heads", heads},
       {"ranks", json_list(diagnosis.ranks.groups)},
       {"odd_ranks", diagnosis.ranks.odd()},
       {"first_error", diagnosis.first_error ? json_of(*diagnosis.first_error) : Json()},
       {"threads", threads},
       {"streams", streams},
       {"findings", json_list(diagnosis.findings)},
       {"experiments", experiments},
       {"control", trace.control ? Json(*trace.control) : Json()},
       {"notes", diagnosis.notes}});
}

}  // namespace headway::diagnosis
