#pragma once

#include <filesystem>
#include <map>

#include "harness/model/explore/program.hpp"
#include "harness/model/ordering.hpp"

// What a scenario that explores has tested and found.
namespace headway::explore {

inline constexpr std::string_view scenario_area = "explore";

/// In a worker's environment: the seconds that it explores for, and a saved failure to run instead.
inline constexpr const char* seconds_variable = "HEADWAY_EXPLORE_SECONDS";
inline constexpr const char* replay_variable = "HEADWAY_EXPLORE_REPLAY";

/// A combination of a link with the work at its two ends.
struct Cell {
  ordering::Rule link = ordering::Rule::stream_order;
  Family earlier = Family::kernel;
  Family later = Family::kernel;

  friend auto operator<=>(const Cell&, const Cell&) = default;
};

/// Every combination that a program can put to the test, in order.
const std::vector<Cell>& all_cells();

/// How many edges of each combination were tested. An edge was, if its earlier end was seen still pending at
/// a time when nothing else held its later end.
using Power = std::map<Cell, std::uint64_t>;

struct Failure {
  std::string clause;  ///< Empty for a call that returned an error.
  std::string summary;
  Program program;
  bool shrunk = false;
  std::string reproducer;  ///< The text of a standalone .cu file.

  [[nodiscard]] std::string headline() const { return clause.empty() ? summary : clause + ": " + summary; }

  bool operator==(const Failure&) const = default;
};

struct Exploration {
  std::uint64_t programs = 0;
  std::uint64_t calls = 0;
  double seconds = 0;  ///< Up to the failure, if there is one.
  Power power;
  std::optional<Failure> failure;

  /// Adds the counts, and keeps the first failure.
  Exploration& operator+=(const Exploration& more);
  [[nodiscard]] std::uint64_t tested_edges() const;

  bool operator==(const Exploration&) const = default;
};

void to_json(Json& json, const Exploration& exploration);
void from_json(const Json& json, Exploration& exploration);

inline constexpr int failure_format = 1;

/// The file that --replay takes.
std::string failure_document(const Failure& failure);
/// Throws an InputError that names the file and the cause.
Program load_failing_program(const std::filesystem::path& path);

}  // namespace headway::explore
