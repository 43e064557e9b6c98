#include "harness/tool/expectations/conditions.hpp"

#include <algorithm>

namespace headway {
namespace {

bool allows(const Condition& condition, const std::string& value) {
  if (const auto* choices = std::get_if<Choices>(&condition.allowed))
    return choices->contains(as_choice(condition.key, value));
  const auto version = Version::parse(value);
  return version && std::get<VersionRange>(condition.allowed).contains(*version);
}

}  // namespace

std::string as_choice(std::string_view key, std::string_view value) {
  std::string text = lowercase(value);
  if (key != interposers_fact && key != preloaded_fact) return text;
  std::set<std::string> libraries;
  for (const std::string_view name : split(text, ' ')) {
    if (!name.empty()) libraries.emplace(name);
  }
  return join({libraries.begin(), libraries.end()}, " ");
}

bool hold(const Conditions& conditions, const Fingerprint& machine) {
  return std::ranges::all_of(conditions, [&](const Condition& condition) {
    return allows(condition, machine.get(condition.key));
  });
}

bool can_both_hold(const Conditions& one, const Conditions& other) {
  const auto every = [&](const auto& predicate) {
    return std::ranges::all_of(one, predicate) && std::ranges::all_of(other, predicate);
  };
  return every([&](const Condition& condition) {
    if (const auto* choices = std::get_if<Choices>(&condition.allowed)) {
      return std::ranges::any_of(*choices, [&](const std::string& value) {
        return every([&](const Condition& rival) {
          return &rival == &condition || rival.key != condition.key || allows(rival, value);
        });
      });
    }
    // Intervals that overlap in pairs all share a point.
    return every([&](const Condition& rival) {
      const auto* range = std::get_if<VersionRange>(&rival.allowed);
      return &rival == &condition || rival.key != condition.key || range == nullptr ||
             !range->intersect(std::get<VersionRange>(condition.allowed)).empty();
    });
  });
}

bool includes(const Conditions& whole, const Conditions& part) {
  return std::ranges::all_of(part, [&](const Condition& condition) {
    return std::ranges::count(whole, condition) != 0;
  });
}

}  // namespace headway
