#include "harness/tool/record/amendment.hpp"

#include <algorithm>

namespace headway {
namespace {

/// The keys that may tell two machines apart, the likeliest causes first. Updates of the OS would outdate any
/// condition on its name or version.
std::vector<std::string> telling_keys() {
  std::vector<std::string> keys = {"architecture", "cuda_runtime", "mps", "mig",
                                   std::string(interposers_fact)};
  for (const FactKey& key : fact_keys()) {
    if (key.name.starts_with(variable_prefix)) keys.push_back(key.name);
  }
  keys.emplace_back("driver");
  for (const FactKey& key : fact_keys()) {
    if (!key.name.starts_with("os_") && key.name != preloaded_fact && std::ranges::count(keys, key.name) == 0)
      keys.push_back(key.name);
  }
  return keys;
}

bool holds_on(const Spelling& spelling, const Fingerprint& machine) {
  const auto conditions = conditions_from(spelling);
  return conditions && hold(*conditions, machine);
}

/// A spelt range with a bound that is tighter than any it has on that side.
std::string with_bound(std::string_view range, const std::string& bound) {
  std::vector<std::string> parts;
  if (!range.empty()) {
    for (const std::string_view part : split(range.substr(1, range.size() - 2), ',')) {
      if (!trim(part).starts_with(bound.front())) parts.emplace_back(trim(part));
    }
  }
  parts.insert(bound.front() == '<' ? parts.end() : parts.begin(), bound);
  return toml_string(join(parts, ", "));
}

/// The bound that keeps `kept` and leaves `other` out. An outcome holds from the driver that showed it up to
/// the next one that showed another.
std::optional<std::string> driver_bound(const Fingerprint& kept, const Fingerprint& other) {
  const auto own = Version::parse(kept.get("driver"));
  const auto theirs = Version::parse(other.get("driver"));
  if (!own || !theirs || *own == *theirs) return std::nullopt;
  return *own > *theirs ? ">=" + kept.get("driver") : "<" + other.get("driver");
}

bool in_conflict(const Entry& one, const Entry& other) {
  return !std::ranges::is_permutation(one.expectation.outcomes, other.expectation.outcomes) &&
         can_both_hold(one.conditions, other.conditions) && !one.more_specific_than(other) &&
         !other.more_specific_than(one);
}

class Amender {
 public:
  Amender(const Setting& setting, const Scenario& scenario, const Measurement& measured)
      : setting_(setting),
        measured_(measured),
        winners_(setting.platforms.winners(scenario, setting.machine)) {
    // An exact name beats any glob, so only namesakes stand in the way.
    std::erase_if(winners_, [](const Entry* entry) { return is_glob(entry->scenario); });
    for (const PlatformFile& file : setting.platforms.files) {
      for (const Entry& entry : file.entries) {
        if (entry.scenario == scenario.name) namesakes_.push_back(&entry);
      }
    }
  }

  [[nodiscard]] std::optional<Amendment> choose() const {
    std::vector<Amendment> candidates;
    for (const Entry* entry : winners_) {
      const Fingerprint* there = measured_on_like_machine(*entry);
      // A prediction for a wider family of machines is not settled by one of them.
      const bool guess = entry->expectation.evidence == Evidence::predicted &&
                         entry->expectation.bug.empty() && entry->expectation.file == setting_.home;
      if (guess || (there != nullptr && indistinguishable(*there))) candidates.push_back({.replaced = entry});
    }
    const bool can_narrow = winners_.size() == 1 && measured_on_like_machine(*winners_.front()) != nullptr &&
                            text_of(*winners_.front()).when(*winners_.front()).contains("driver");
    if (can_narrow) candidates.push_back(addition(winners_.front()));
    candidates.push_back(addition(nullptr));
    for (const Entry* entry : winners_) {
      if (measured_on_like_machine(*entry) != nullptr) candidates.push_back({.replaced = entry});
    }
    const auto found = std::ranges::find_if(candidates, [&](const Amendment& each) { return fits(each); });
    return found == candidates.end() ? std::nullopt : std::optional(*found);
  }

 private:
  [[nodiscard]] const PlatformText& text_of(const Entry& entry) const {
    return setting_.texts.at(entry.expectation.file);
  }

  /// Null for a waiver too, which only a person may change.
  [[nodiscard]] const Fingerprint* measured_on_like_machine(const Entry& entry) const {
    if (entry.expectation.evidence != Evidence::measured || !entry.expectation.bug.empty()) return nullptr;
    const Fingerprint& there = setting_.platforms.runs.at(entry.expectation.source).platform;
    return unlikeness(setting_.machine, there).empty() ? &there : nullptr;
  }

  [[nodiscard]] bool indistinguishable(const Fingerprint& there) const {
    return std::ranges::all_of(keys_, [&](const std::string& key) {
      return there.likeliest(key) == setting_.machine.likeliest(key);
    });
  }

  [[nodiscard]] Entry entry_with(const PlatformText& file, const Spelling& when,
                                 const std::vector<Outcome>& outcomes) const {
    Entry entry{measured_.scenario, conditions_from(file.match()).value(), {.outcomes = outcomes}};
    std::ranges::copy(conditions_from(when).value(), std::back_inserter(entry.conditions));
    return entry;
  }

  [[nodiscard]] Entry new_entry(const Spelling& when) const {
    return entry_with(setting_.texts.at(setting_.home), when, measured_.outcomes);
  }

  /// Adds a condition on a key that is still free, if it holds here and serves.
  template <class Serves>
  bool pin(Spelling& when, const std::string& key, const Serves& serves) const {
    Spelling with = when;
    if (!with.emplace(key, pinned_value(setting_.machine, key)).second || !holds_on(with, setting_.machine) ||
        !serves(with)) {
      return false;
    }
    when = std::move(with);
    return true;
  }

  void pin_architecture(Spelling& when) const {
    pin(when, "architecture", [](const Spelling& /*with*/) { return true; });
  }

  /// The winners' conditions, which a new entry must repeat to be more specific.
  [[nodiscard]] Spelling inherited() const {
    Spelling when;
    const Spelling home = setting_.texts.at(setting_.home).match();
    for (const Entry* entry : winners_) {
      when.merge(text_of(*entry).when(*entry));
      for (const auto& [key, value] : text_of(*entry).match()) {
        if (!home.contains(key) || home.at(key) != value) when.emplace(key, value);
      }
    }
    return when;
  }

  /// Whether the new entry would take something from the machine of a kept run.
  [[nodiscard]] bool must_spare(const Run& run) const {
    const Result* result = run.find(measured_.scenario);
    if (result == nullptr || !result->tested()) return false;
    return !unlikeness(setting_.machine, run.platform).empty() ||
           std::ranges::any_of(result->counts, [&](const auto& count) {
             return is_conclusive(count.first) && std::ranges::count(measured_.outcomes, count.first) == 0;
           });
  }

  void spare(Spelling& when, const Fingerprint& there, bool driver_is_free) const {
    const auto spared = [&](const Spelling& with) { return !hold(new_entry(with).conditions, there); };
    if (spared(when) || indistinguishable(there)) return;
    pin_architecture(when);  // so that each architecture has a line of drivers to itself
    for (const std::string& key : keys_) {
      if (spared(when)) return;
      if (there.likeliest(key) == setting_.machine.likeliest(key)) continue;
      const auto bound =
          key == "driver" && driver_is_free ? driver_bound(setting_.machine, there) : std::nullopt;
      if (bound) {
        when[key] = with_bound(when[key], *bound);
      } else {
        pin(when, key, spared);
      }
    }
  }

  /// Parts of the range that hold this machine's driver, the widest first.
  [[nodiscard]] std::vector<std::string> driver_ranges(const std::string& range, const Entry& rival) const {
    std::vector<std::string> ranges = {with_bound(range, ">=" + setting_.machine.get("driver"))};
    if (const auto run = setting_.platforms.runs.find(rival.expectation.source);
        run != setting_.platforms.runs.end()) {
      if (const auto bound = driver_bound(setting_.machine, run->second.platform))
        ranges.push_back(with_bound(range, *bound));
    }
    ranges.push_back(pinned_value(setting_.machine, "driver"));
    return ranges;
  }

  /// Makes the new entry more specific than the rival, or keeps the two apart.
  void settle(Spelling& when, const Entry& rival, bool driver_is_free) const {
    const auto settled = [&](const Spelling& with) { return !in_conflict(new_entry(with), rival); };
    if (settled(when)) return;
    std::vector<std::string> keys = keys_;
    for (const Condition& condition : rival.conditions) keys.push_back(condition.key);
    for (const std::string& key : keys) {
      if (key != "driver" && pin(when, key, settled)) return;
    }
    if (!driver_is_free) return;
    Spelling with = when;
    for (const std::string& range : driver_ranges(with["driver"], rival)) {
      with["driver"] = range;
      if (!holds_on(with, setting_.machine) || !settled(with)) continue;
      when = with;
      return;
    }
  }

  [[nodiscard]] Amendment addition(const Entry* narrowable) const {
    Amendment added{.when = inherited()};
    const bool driver_is_free = narrowable != nullptr || !added.when.contains("driver");
    if (setting_.reach == Reach::architecture) pin_architecture(added.when);
    for (const auto& [source, run] : setting_.platforms.runs) {
      if (must_spare(run)) spare(added.when, run.platform, driver_is_free);
    }
    if (narrowable != nullptr) {
      const std::string range = text_of(*narrowable).when(*narrowable).at("driver");
      const auto bound = driver_bound(*measured_on_like_machine(*narrowable), setting_.machine);
      if (bound && added.when.at("driver") != range) {
        added.narrowed = narrowable;
        added.narrowed_range = with_bound(range, *bound);
      }
    }
    // Settling one rival adds conditions, which can unsettle another.
    const std::vector<Entry> others = rivals(added);
    for (std::size_t round = 0; round < others.size(); ++round) {
      const Spelling before = added.when;
      for (const Entry& rival : others) settle(added.when, rival, driver_is_free);
      if (added.when == before) break;
    }
    return added;
  }

  /// The other entries, as the amendment leaves them.
  [[nodiscard]] std::vector<Entry> rivals(const Amendment& amendment) const {
    std::vector<Entry> entries;
    for (const Entry* entry : namesakes_) {
      if (entry == amendment.narrowed) {
        Spelling when = text_of(*entry).when(*entry);
        when["driver"] = amendment.narrowed_range;
        entries.push_back(entry_with(text_of(*entry), when, entry->expectation.outcomes));
      } else if (entry != amendment.replaced) {
        entries.push_back(*entry);
      }
    }
    return entries;
  }

  [[nodiscard]] bool fits(const Amendment& amendment) const {
    Entry own = new_entry(amendment.when);
    if (amendment.replaced != nullptr) own.conditions = amendment.replaced->conditions;
    const std::vector<Entry> others = rivals(amendment);
    return std::ranges::none_of(others, [&](const Entry& rival) {
      return in_conflict(own, rival) ||
             (hold(rival.conditions, setting_.machine) && rival.more_specific_than(own)) ||
             std::ranges::any_of(others, [&](const Entry& other) { return in_conflict(rival, other); });
    });
  }

  const Setting& setting_;
  const Measurement& measured_;
  std::vector<const Entry*> winners_;
  std::vector<const Entry*> namesakes_;
  std::vector<std::string> keys_ = telling_keys();
};

}  // namespace

std::string pinned_value(const Fingerprint& machine, const std::string& key) {
  const std::string value = machine.get(key);
  if (key == "cuda_runtime") return toml_string(split(value, '.').front());  // as in `unlikeness`
  const FactType type = find_fact_key(key)->type;
  const bool bare = value != unknown_fact && (type == FactType::flag || type == FactType::count);
  return bare ? value : toml_string(value);
}

std::optional<Amendment> amend(const Setting& setting, const Scenario& scenario,
                               const Measurement& measured) {
  return Amender(setting, scenario, measured).choose();
}

}  // namespace headway
