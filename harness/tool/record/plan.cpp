#include "harness/tool/record/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "harness/base/support/error.hpp"
#include "harness/model/judge.hpp"
#include "harness/model/shards.hpp"
#include "harness/tool/expectations/lint.hpp"
#include "harness/tool/record/amendment.hpp"

namespace headway {
namespace {

/// Some file systems ignore case.
std::string comparable_path(const std::string& path) {
  return lowercase(replace_all(to_text(to_path(path).lexically_normal()), "\\", "/"));
}

std::string unused_path(const FolderContents& contents, std::string_view folder, const std::string& words,
                        std::string_view extension) {
  std::string stem;
  for (const char letter : lowercase(words.substr(0, 100))) {
    const bool plain = std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '.';
    if (plain || !stem.ends_with('-')) stem += plain ? letter : '-';
  }
  for (int number = 1;; ++number) {
    std::string path =
        fmt::format("{}{}{}{}", folder, stem, number == 1 ? "" : fmt::format("-{}", number), extension);
    if (std::ranges::none_of(contents, [&](const auto& file) { return lowercase(file.first) == path; }))
      return path;
  }
}

std::string path_for_run(const Run& run, const std::string& bytes, const FolderContents& contents) {
  for (const auto& [path, kept] : contents) {
    if (kept == bytes) return path;
  }
  const std::string words =
      fmt::format("{} {} {} {}", replace_all(run.platform.get("gpu"), "NVIDIA ", ""), run.platform.get("os"),
                  run.platform.driver_name(), run.platform.get(interposers_fact));
  return unused_path(contents, "runs/", std::string(trim(words)), ".json");
}

std::set<std::string> cited_paths(const Platforms& platforms) {
  std::set<std::string> paths;
  for (const PlatformFile& file : platforms.files) {
    for (const Entry& entry : file.entries) paths.insert(comparable_path(entry.expectation.source));
  }
  return paths;
}

/// Why the outcome must never be expected, if that is so.
std::optional<std::string> objection(const Scenario& scenario, Outcome outcome, const Catalog& catalog) {
  if (is_breakdown(outcome)) return fmt::format("a {} is a defect", name_of(outcome));
  if (scenario.kind == Kind::guarantee) {
    return outcome == Outcome::pass ? "it passes, so its waiver needs a narrower driver range"
                                    : fmt::format("{} violates a guarantee", name_of(outcome));
  }
  const auto cured = std::ranges::find(catalog.scenarios(), scenario.name, &Scenario::remedy);
  if (outcome == Outcome::pass || cured == catalog.scenarios().end()) return std::nullopt;
  return fmt::format("it is the remedy of {}, and shows {}", cured->name, name_of(outcome));
}

class Planner {
 public:
  Planner(const Run& run, const std::string& run_bytes, const Platforms& platforms,
          const FolderContents& contents, const Catalog& catalog, Reach reach)
      : run_(run),
        contents_(contents),
        catalog_(catalog),
        before_(platforms),
        after_(platforms),
        source_(path_for_run(run, run_bytes, contents)) {
    for (const PlatformFile& file : platforms.files)
      texts_.try_emplace(file.name, file.name, contents.at(file.name));
    const Setting setting{platforms, texts_, run.platform, choose_home(), reach};
    bool amended = false;
    for (const Result& result : run.results) {
      const auto measured = measurement_to_record(result);
      if (measured) enter(setting, *measured);
      amended |= measured.has_value();
    }
    if (!amended) return;
    if (!contents.contains(source_)) {
      plan_.changes.push_back({source_, run_bytes});
      plan_.notes.push_back(source_ + ": a copy of the run");
    }
    after_.runs.insert_or_assign(source_, run);
    rewrite_files();
    std::ranges::move(lint(after_, catalog), std::back_inserter(after_.problems));
    remove_uncited_runs();
  }

  [[nodiscard]] const RecordPlan& plan() const { return plan_; }
  [[nodiscard]] const Problems& problems() const { return after_.problems; }

 private:
  /// Whether other files tell its machines apart by this key. One machine cannot speak for all of those.
  [[nodiscard]] bool is_of_a_family(const PlatformFile& file, std::string_view key) const {
    const auto names_key = [&](const PlatformFile& any) {
      return std::ranges::count(any.match, key, &Condition::key) != 0;
    };
    return !names_key(file) && std::ranges::any_of(before_.files, [&](const PlatformFile& other) {
      return names_key(other) && includes(other.match, file.match);
    });
  }

  /// The file that describes the machine most closely, or a new one.
  std::string choose_home() {
    const PlatformFile* closest = nullptr;
    for (const PlatformFile& file : before_.files) {
      if (hold(file.match, run_.platform) &&
          (closest == nullptr || file.match.size() > closest->match.size()))
        closest = &file;
    }
    const char* const kind = run_.platform.get("os") == "linux" ? "display" : "driver_model";
    if (closest != nullptr && !is_of_a_family(*closest, kind)) return closest->name;
    Spelling match;
    std::vector<std::string> values;
    for (const char* key : {"os", kind}) {
      match[key] = pinned_value(run_.platform, key);
      values.push_back(run_.platform.get(key));
    }
    const std::string name = unused_path(contents_, "", join(values, " "), ".toml");
    texts_.try_emplace(name, name, join(values, ", "), match);
    return name;
  }

  std::optional<Measurement> measurement_to_record(const Result& result) {
    if (!result.tested()) return std::nullopt;
    const auto leave_out = [&](std::string_view reason) {
      plan_.left_out.push_back(fmt::format("{}: {}", result.scenario.name, reason));
      return std::nullopt;
    };
    const Scenario* scenario = catalog_.find(result.scenario.name);
    if (scenario == nullptr) return leave_out("this suite has no such scenario");
    if (result.gpu_lost) return leave_out("the GPU stopped answering after it");

    const auto expected = before_.expect(*scenario, run_.platform);
    Measurement measured{.scenario = scenario->name, .source = source_};
    bool as_expected = true;
    std::optional<std::string> objected;
    for (const auto& [outcome, count] : result.counts) {
      if (!is_conclusive(outcome)) continue;
      measured.outcomes.push_back(outcome);
      as_expected &= judge(scenario->kind, outcome, expected) < Verdict::unrecorded;
      if (auto reason = objection(*scenario, outcome, catalog_)) objected = std::move(reason);
    }
    if (objected) return as_expected ? std::nullopt : leave_out(*objected);
    // An entry that allows the outcome yet cannot fail this machine would let a later change through.
    if (as_expected && (expected->caveat.empty() || !expected->bug.empty())) return std::nullopt;
    return measured;
  }

  void enter(const Setting& setting, const Measurement& measured) {
    const auto amendment = amend(setting, catalog_.at(measured.scenario), measured);
    if (!amendment) {
      throw InputError(fmt::format(
          "no entry can say {} for '{}' on this machine without a conflict; narrow the `when` of its entries",
          describe(measured.outcomes), measured.scenario));
    }
    std::string note = fmt::format("{}: {}", measured.scenario, describe(measured.outcomes));
    if (const Entry* entry = amendment->replaced) {
      const Expectation& old = entry->expectation;
      texts_.at(old.file).replace(*entry, measured);
      note += fmt::format(", in place of {} ({}, {}:{})", describe(old.outcomes), name_of(old.evidence),
                          old.file, old.line);
    } else {
      texts_.at(setting.home).add(measured, amendment->when);
      note += ", new in " + setting.home;
    }
    if (const Entry* entry = amendment->narrowed) {
      texts_.at(entry->expectation.file).set_driver_range(*entry, amendment->narrowed_range);
      note += fmt::format("; {}:{} now has driver = {}", entry->expectation.file, entry->expectation.line,
                          amendment->narrowed_range);
    }
    plan_.notes.push_back(note);
  }

  void rewrite_files() {
    after_.files.clear();
    for (const auto& [name, text] : texts_) {
      const std::string edited = text.edits().text();
      after_.files.push_back(parse_platform_file(name, edited, after_.problems));
      const bool existed = contents_.contains(name);
      if (existed && contents_.at(name) == edited) continue;
      plan_.changes.push_back({name, edited,
                               fmt::format("--- {}\n+++ b/{}\n{}", existed ? "a/" + name : "/dev/null", name,
                                           text.edits().hunks())});
    }
  }

  void remove_uncited_runs() {
    const auto before = cited_paths(before_);
    const auto after = cited_paths(after_);
    for (const auto& [path, bytes] : contents_) {
      if (!path.starts_with("runs/") || !before.contains(comparable_path(path)) ||
          after.contains(comparable_path(path)))
        continue;
      plan_.changes.push_back({path});
      plan_.notes.push_back(path + ": removed, since the last entry that cited it is replaced");
    }
  }

  const Run& run_;
  const FolderContents& contents_;
  const Catalog& catalog_;
  const Platforms& before_;
  Platforms after_;
  std::string source_;
  std::map<std::string, PlatformText> texts_;
  RecordPlan plan_;
};

}  // namespace

std::optional<std::string> reason_not_to_record(const Run& run) {
  if (run.platform.injected())
    return fmt::format("the run was made with --inject {}, so it is no evidence about any platform",
                       run.platform.get(injected_fact));
  if (!run.shards.whole()) return missing_shards(run) + "; `headway merge` joins shards";
  if (!run.complete || !run.stopped_after.empty())
    return "the run was cut short; `headway run --resume` goes on with it";
  if (std::ranges::none_of(run.results, &Result::tested)) return "the run tested nothing";
  if (run.platform.get("gpu") == unknown_fact) return "the run had no usable GPU";
  return std::nullopt;
}

RecordPlan plan_record(const Run& run, const std::string& run_bytes, const Platforms& platforms,
                       const FolderContents& contents, const Catalog& catalog) {
  if (const auto reason = reason_not_to_record(run)) throw InputError(*reason);
  platforms.refuse(platforms.problems);
  std::string fault;
  // Entries for the whole platform may leave a glob with nothing to cover; narrower ones do not.
  for (const Reach reach : {Reach::platform, Reach::architecture}) {
    const Planner planner(run, run_bytes, platforms, contents, catalog, reach);
    if (planner.problems().empty()) return planner.plan();
    fault = platforms.describe(planner.problems().front());
  }
  throw InputError("the edited files would not pass lint: " + fault);
}

}  // namespace headway
