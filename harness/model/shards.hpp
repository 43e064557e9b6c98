#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/model/results.hpp"

// Splitting a run between machines, and putting it together again.
namespace headway {

struct Shard {
  int index = 1;
  int count = 1;

  /// Reads "I/N". Throws InputError.
  static Shard parse(std::string_view text);

  /// Every Nth item, so that a slow area is spread out. Throws InputError if a shard would get none.
  template <class Item>
  [[nodiscard]] std::vector<Item> part_of(const std::vector<Item>& selection,
                                          std::string_view items = "scenarios") const {
    check_enough(selection.size(), items);
    std::vector<Item> part;
    for (std::size_t at = index - 1; at < selection.size(); at += count) part.push_back(selection[at]);
    return part;
  }
  /// What a run of that part records.
  [[nodiscard]] ShardSet label(const std::vector<Scenario>& selection) const;

 private:
  void check_enough(std::size_t size, std::string_view items) const;
};

/// What `ShardSet::selection` holds.
std::string digest_of_names(const std::vector<std::string>& names);

/// "shards 2, 4 of 4 are missing"; empty for a whole run.
std::string missing_shards(const Run& run);

/// Why the two are not shards of one run, if they are not.
std::optional<std::string> reason_not_to_merge(const Run& one, const Run& other);

/// Joins the shards of each platform into one run, which takes the place of its first shard and is not
/// `complete` while one is missing. Unsharded runs stay as they are.
std::vector<Run> merge_shards(std::vector<Run> runs);

}  // namespace headway
