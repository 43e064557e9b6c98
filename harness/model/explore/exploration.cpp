#include "harness/model/explore/exploration.hpp"

#include <fmt/format.h>

#include "harness/base/support/json.hpp"

namespace headway::explore {
namespace {

using ordering::Rule;

bool is_possible(const Cell& cell) {
  const auto [link, earlier, later] = cell;
  // A copy between host buffers has ended when its call returns.
  if (earlier >= Family::host_copy) return false;
  switch (link) {
    case Rule::graph_edge: return earlier <= Family::host_function && later <= Family::host_function;
    case Rule::graph_relaunch: return earlier == Family::graph && later == Family::graph;
    case Rule::value_wait: return earlier == Family::value_write && later != Family::host;
    case Rule::blocking_copy:
      return later == Family::host &&
             (earlier == Family::upload || earlier == Family::download || earlier == Family::memset);
    default: return (later == Family::host) == (link >= Rule::stream_sync);
  }
}

std::vector<Cell> list_cells() {
  constexpr std::size_t families = names_of(Family{}).size();
  std::vector<Cell> cells;
  for (std::size_t link = 0; static_cast<Rule>(link) != Rule::host_order; ++link) {
    for (std::size_t pair = 0; pair < families * families; ++pair) {
      const Cell cell{static_cast<Rule>(link), static_cast<Family>(pair / families),
                      static_cast<Family>(pair % families)};
      if (is_possible(cell)) cells.push_back(cell);
    }
  }
  return cells;
}

Json describe_failure(const Failure& failure) {
  return {{"clause", null_if_empty(failure.clause)},
          {"summary", failure.summary},
          {"calls", count_calls(failure.program)},
          {"shrunk", failure.shrunk},
          {"program", failure.program}};
}

Power power_from(const Json& json) {
  using Counts = std::map<std::string, std::map<std::string, std::map<std::string, std::uint64_t>>>;
  Power power;
  for (const auto& [link, by_earlier] : json.get<Counts>()) {
    for (const auto& [earlier, by_later] : by_earlier) {
      for (const auto& [later, count] : by_later)
        power[{Json(link).get<Rule>(), Json(earlier).get<Family>(), Json(later).get<Family>()}] = count;
    }
  }
  return power;
}

}  // namespace

const std::vector<Cell>& all_cells() {
  static const std::vector<Cell> cells = list_cells();
  return cells;
}

Exploration& Exploration::operator+=(const Exploration& more) {
  programs += more.programs;
  calls += more.calls;
  seconds += more.seconds;
  for (const auto& [cell, count] : more.power) power[cell] += count;
  if (!failure) failure = more.failure;
  return *this;
}

std::uint64_t Exploration::tested_edges() const {
  std::uint64_t edges = 0;
  for (const auto& [cell, count] : power) edges += count;
  return edges;
}

void to_json(Json& json, const Exploration& exploration) {
  json = {{"programs", exploration.programs},
          {"calls", exploration.calls},
          {"seconds", exploration.seconds},
          {"failure", nullptr},
          {"power", Json::object()}};
  for (const auto& [cell, count] : exploration.power)
    json["power"][name_of(cell.link)][name_of(cell.earlier)][name_of(cell.later)] = count;
  if (!exploration.failure) return;
  json["failure"] = describe_failure(*exploration.failure);
  json["failure"]["reproducer"] = exploration.failure->reproducer;
}

void from_json(const Json& json, Exploration& exploration) {
  exploration = {required<std::uint64_t>(json, "programs"), required<std::uint64_t>(json, "calls"),
                 required<double>(json, "seconds"),
                 reading("power", [&] { return power_from(defaulted(json, "power", Json::object())); })};
  if (const Json failure = defaulted<Json>(json, "failure"); !failure.is_null()) {
    exploration.failure = {defaulted<std::string>(failure, "clause"),
                           defaulted<std::string>(failure, "summary"), required<Program>(failure, "program"),
                           defaulted<bool>(failure, "shrunk"), defaulted<std::string>(failure, "reproducer")};
  }
}

std::string failure_document(const Failure& failure) {
  Json json = {{"format", failure_format}};
  json.update(describe_failure(failure));
  return to_json_document(json);
}

Program load_failing_program(const std::filesystem::path& path) {
  if (path.extension() == ".cu")
    throw InputError(to_text(path) + ": this is for nvcc; give the .json file beside it");
  const Json json = read_json_file(path);
  return reading(to_text(path), [&] {
    if (!json.contains("program"))
      throw InputError("not a failure that `headway explore` saved, such as explore.events-1a2b3c4d.json");
    if (const int format = required<int>(json, "format"); format != failure_format)
      throw InputError(fmt::format("this Headway reads format {}, not {}", failure_format, format));
    return required<Program>(json, "program");
  });
}

}  // namespace headway::explore
