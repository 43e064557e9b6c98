#include "harness/tool/expectations/platform_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/support/error.hpp"
#include "harness/tool/support/toml.hpp"

namespace headway {
namespace {

constexpr std::int64_t platform_format = 1;
constexpr std::size_t most_entries = 2000;

/// A value, or the values of a list.
std::vector<const toml::node*> one_or_many(const toml::node& node) {
  if (!node.is_array()) return {&node};
  if (node.as_array()->empty()) throw InputError("the list is empty");
  std::vector<const toml::node*> values;
  for (const toml::node& value : *node.as_array()) values.push_back(&value);
  return values;
}

std::string text_of(const toml::node& node, std::string_view key) {
  if (!node.is_string()) throw InputError(fmt::format("{} must be text in quotes", key));
  return node.as_string()->get();
}

template <NamedEnum Enum>
Enum enum_of(const toml::node& node, std::string_view key) {
  const std::string text = text_of(node, key);
  if (const auto value = parse_enum<Enum>(text)) return *value;
  throw InputError(unknown_name(key, text, all_names<Enum>()));
}

std::vector<Outcome> outcomes_of(const toml::node& node) {
  std::set<Outcome> seen;
  std::vector<Outcome> outcomes;
  for (const toml::node* value : one_or_many(node)) {
    const auto outcome = enum_of<Outcome>(*value, "outcome");
    if (!is_conclusive(outcome)) {
      throw InputError(
          fmt::format("'{}' cannot be expected: it means that nothing was tested", name_of(outcome)));
    }
    if (seen.insert(outcome).second) outcomes.push_back(outcome);
  }
  return outcomes;
}

std::string choice_of(const FactKey& key, const toml::node& node) {
  if (key.type == FactType::flag) {
    if (!node.is_boolean()) throw InputError(key.name + " must be true or false, without quotes");
    return node.as_boolean()->get() ? "true" : "false";
  }
  std::string value = as_choice(key.name, text_of(node, key.name));
  const bool newer_architecture = key.name == "architecture" && value.starts_with("sm_");
  if (!key.choices.empty() && !newer_architecture && std::ranges::count(key.choices, value) == 0) {
    throw InputError(unknown_name(key.name, value, key.choices));
  }
  return value;
}

Condition condition_of(const std::string& name, const toml::node& node) {
  const FactKey* key = find_fact_key(name);
  if (key == nullptr) {
    std::vector<std::string> known;
    for (const FactKey& candidate : fact_keys()) known.push_back(candidate.name);
    throw InputError(unknown_name("fingerprint key", name, known));
  }
  if (lowercase(node.value_or(std::string())) == unknown_fact)
    return {name, Choices{std::string(unknown_fact)}};
  if (key->type == FactType::count && node.is_integer()) {
    return {name, VersionRange::parse(std::to_string(node.as_integer()->get()))};
  }
  if (key->type == FactType::version && node.is_number()) {
    throw InputError(name +
                     " is a bare number, which loses digits (580.10 reads as 580.1); put it in quotes");
  }
  if (key->type == FactType::count || key->type == FactType::version) {
    try {
      return {name, VersionRange::parse(text_of(node, name))};
    } catch (const InputError& error) {
      throw InputError(fmt::format("bad version range for {}: {}", name, error.what()));
    }
  }
  Choices choices;
  for (const toml::node* value : one_or_many(node)) choices.insert(choice_of(*key, *value));
  return {name, choices};
}

/// 580.178.04 and >=535 are no TOML values at all, and the parser's account of them helps nobody.
std::optional<std::string> unquoted_version_key(std::string_view line) {
  const auto parts = split(line, '=');
  for (std::size_t index = 1; index < parts.size(); ++index) {
    const std::string_view before = trim(parts[index - 1]);
    const FactKey* key = find_fact_key(before.substr(before.find_last_of(" \t{,.") + 1));
    if (key != nullptr && key->type == FactType::version &&
        trim(parts[index]).find_first_of("0123456789<>") == 0)
      return key->name;
  }
  return std::nullopt;
}

bool is_absolute_on_any_os(std::string_view path) { return path.starts_with('/') || path.find(':') == 1; }

class FileReader {
 public:
  FileReader(std::string name, Problems& problems) : file_{.name = std::move(name)}, problems_(problems) {}

  PlatformFile read(std::string_view text) {
    const std::optional<toml::table> root = parse(text);
    if (!root) return file_;
    const std::size_t before = problems_.size();
    field(*root, "format", [](const toml::node& node) {
      const auto format = node.value_exact<std::int64_t>().value_or(0);
      if (format < 1) throw InputError("format must be a whole number from 1");
      if (format > platform_format) {
        throw InputError(fmt::format("format {} is newer than this Headway, which reads up to format {}",
                                     format, platform_format));
      }
    });
    if (problems_.size() != before) return file_;

    check_keys(*root, {"title", "match"}, {"format", "expect"});
    field(*root, "title", [&](const toml::node& node) { file_.title = text_of(node, "title"); });
    field(*root, "match", [&](const toml::node& node) { read_conditions(node, "", file_.match); });
    const bool match_is_sound = problems_.size() == before;
    field(*root, "expect", [&](const toml::node& node) { read_entries(node); });
    // Without their full conditions, the entries would draw false conflicts.
    if (!match_is_sound) file_.entries.clear();
    return file_;
  }

 private:
  void report(int line, std::string cause) { problems_.push_back({file_.name, line, std::move(cause)}); }

  std::optional<toml::table> parse(std::string_view text) {
    try {
      return parse_toml(text);
    } catch (const TomlError& error) {
      const auto key = unquoted_version_key(split(text, '\n').at(error.line - 1));
      report(error.line, key ? *key + " is a bare number or range, which is not valid TOML; put it in quotes"
                             : error.what());
      return std::nullopt;
    }
  }

  /// Reads one key if it is there, and turns a refusal into a problem on its line.
  template <class Read>
  void field(const toml::table& table, std::string_view key, const Read& read) {
    const toml::node* node = table.get(key);
    if (node == nullptr) return;
    try {
      read(*node);
    } catch (const InputError& error) {
      report(line_of(*node), error.what());
    }
  }

  void check_keys(const toml::table& table, const std::vector<std::string>& needed,
                  std::vector<std::string> known) {
    known.insert(known.begin(), needed.begin(), needed.end());
    const std::size_t before = problems_.size();
    for (const auto& [key, node] : table) {
      if (std::ranges::count(known, key.str()) == 0)
        report(line_of(node), unknown_name("key", key.str(), known));
    }
    if (problems_.size() != before) return;  // a missing key is most likely the misspelt one
    for (const std::string& key : needed) {
      if (!table.contains(key)) report(line_of(table), fmt::format("'{}' is missing", key));
    }
  }

  void read_conditions(const toml::node& node, const std::string& prefix, Conditions& conditions) {
    if (!node.is_table()) throw InputError("conditions must be a table of fingerprint keys");
    for (const auto& member : *node.as_table()) {
      const std::string name = prefix + std::string(member.first.str());
      field(*node.as_table(), member.first.str(), [&](const toml::node& value) {
        if (name + "." == variable_prefix) {
          read_conditions(value, std::string(variable_prefix), conditions);
        } else {
          conditions.push_back(condition_of(name, value));
        }
      });
    }
  }

  void read_entries(const toml::node& node) {
    if (!node.is_array_of_tables()) throw InputError("each entry must begin with [[expect]]");
    if (node.as_array()->size() > most_entries) {
      throw InputError(fmt::format("more than the limit of {} entries", most_entries));
    }
    for (const toml::node& table : *node.as_array()) read_entry(*table.as_table());
  }

  void read_entry(const toml::table& table) {
    const std::size_t before = problems_.size();
    check_keys(table, {"scenario", "outcome", "evidence"}, {"when", "source", "why", "bug"});
    Entry entry{.conditions = file_.match, .expectation = {.file = file_.name, .line = line_of(table)}};
    Expectation& expected = entry.expectation;
    const auto text_field = [&](std::string_view key, std::string& into) {
      field(table, key, [&](const toml::node& node) { into = trim(text_of(node, key)); });
    };
    text_field("scenario", entry.scenario);
    text_field("source", expected.source);
    text_field("why", expected.why);
    text_field("bug", expected.bug);
    field(table, "when", [&](const toml::node& node) { read_conditions(node, "", entry.conditions); });
    field(table, "outcome", [&](const toml::node& node) { expected.outcomes = outcomes_of(node); });
    field(table, "evidence",
          [&](const toml::node& node) { expected.evidence = enum_of<Evidence>(node, "evidence"); });
    if (expected.evidence == Evidence::measured) {
      std::ranges::replace(expected.source, '\\', '/');  // a path typed on Windows must work everywhere
      // It is copied into results, and the folder goes to other machines.
      if (is_absolute_on_any_os(expected.source))
        report(line_of(*table.get("source")), "source must be relative to the platforms folder");
    }
    if (problems_.size() == before) file_.entries.push_back(std::move(entry));
  }

  PlatformFile file_;
  Problems& problems_;
};

}  // namespace

Evidence Entry::evidence_for(const Scenario& candidate) const {
  const bool borne_out = tested ? tested->contains(candidate.name) : !is_glob(scenario);
  return expectation.evidence == Evidence::measured && !borne_out ? Evidence::predicted
                                                                  : expectation.evidence;
}

bool Entry::covers(const Scenario& candidate) const {
  if (!is_glob(scenario)) return scenario == candidate.name;
  return candidate.kind == Kind::hazard && glob_matches(scenario, candidate.name);
}

bool Entry::more_specific_than(const Entry& other) const {
  if (is_glob(scenario) != is_glob(other.scenario)) return is_glob(other.scenario);
  return includes(conditions, other.conditions) && !includes(other.conditions, conditions);
}

PlatformFile parse_platform_file(const std::string& name, std::string_view text, Problems& problems) {
  return FileReader(name, problems).read(text);
}

}  // namespace headway
