// Which scheduling a GPU gives, by the idioms that need it. A mutex asks only that a thread which has started
// goes on. A chain also asks that later ranks start, or earlier ones, and a barrier that all run at once.

#include "harness/worker/scenario/scenario.hpp"
#include "kernels/meeting.hpp"

namespace headway {
namespace {

using kernels::Idiom;

// The most demanding first, since a scenario ends at its first failure.
constexpr std::array idioms{std::pair{"barrier", Idiom::barrier},
                            std::pair{"backward_chain", Idiom::backward_chain},
                            std::pair{"forward_chain", Idiom::forward_chain},
                            std::pair{"mutex", Idiom::mutex}};

struct Level {
  Grid grid;
  kernels::Seating seating;
};

unsigned blocks_that_fit() { return resident_blocks(kernels::take_part.entry, 256); }

Level whole_grid(Grid grid) { return {grid, {grid.threads, grid.blocks}}; }

/// A whole grid takes a third of a second to pass one lock around, which would look like a hang. So its
/// blocks share several, each with contenders from all over the grid.
kernels::Seating seating_for(const Level& level, Idiom idiom) {
  if (idiom != Idiom::mutex || level.seating.size != level.grid.blocks) return level.seating;
  const unsigned contenders = device_attribute(cudaDevAttrMultiProcessorCount);
  return {level.seating.stride, contenders, level.grid.blocks / contenders};
}

void expect_idiom_ends(Kind kind, const Level& level, const std::pair<const char*, Idiom>& idiom) {
  const kernels::Seating seating = seating_for(level, idiom.second);
  const OnDevice<kernels::Team> teams(level.grid.blocks * level.grid.threads / seating.stride / seating.size);
  const Stream stream;
  const std::string where = "the " + replace_all(idiom.first, "_", " ");
  const auto launch = [&](kernels::Deadline bound) {
    stream.launch(level.grid, kernels::take_part, bound, idiom.second, seating, teams.data());
  };
  if (kind == Kind::guarantee) {
    launch(fresh_deadline());
    must_finish_in_time(where, stream);
  } else {
    must_return(where, [&] { launch(deadline()); });
    must_happen(where, [&] { return stream.idle(); }, {});
  }
  for (const kernels::Team& team : teams.read()) ASSERT_EQ(team.done, seating.size) << "in " << where;
}

void expect_idioms_end(Kind kind, const Level& level) {
  for (const auto& idiom : idioms) ASSERT_NO_FATAL_FAILURE(expect_idiom_ends(kind, level, idiom));
}

GUARANTEE(scheduling, lanes,
          "A mutex, a chain in either direction and a barrier all end among a warp's lanes.",
          {.clauses = {"BAR-6", "FP-7"}, .needs = {needs::independent_lanes}}) {
  expect_idioms_end(Kind::guarantee, {{.threads = 32}, {1, 32}});
}

GUARANTEE(scheduling, warps, "The same four idioms end among the warps of a block.", {.clauses = {"FP-1"}}) {
  expect_idioms_end(Kind::guarantee, {{.threads = 1024}, {32, 32}});
}

GUARANTEE(scheduling, cluster,
          "The same four idioms end among a cluster's blocks, in a grid too large to be resident.",
          {.clauses = {"FP-1", "CLUSTER-1"}, .needs = {needs::clusters}}) {
  constexpr unsigned size = 4;
  const Grid grid{.blocks = blocks_that_fit() / 2 * size, .threads = 256, .cluster_blocks = size};
  expect_idioms_end(Kind::guarantee, {grid, {grid.threads, size}});
}

GUARANTEE(scheduling, cooperative_grid, "The same four idioms end among the blocks of a cooperative grid.",
          {.clauses = {"FP-1", "COOP-1"}, .needs = {needs::cooperative_launch, needs::whole_gpu}}) {
  expect_idioms_end(Kind::guarantee,
                    whole_grid({.blocks = blocks_that_fit(), .threads = 256, .cooperative = true}));
}

HAZARD(scheduling, resident_blocks, "The same four idioms end among as many ordinary blocks as fit the GPU.",
       {.clauses = {"FP-2"},
        .remedy = "scheduling.cooperative_grid",
        .advice = "Launch cooperatively: nothing else promises that all blocks run at once."}) {
  expect_idioms_end(Kind::hazard, whole_grid({blocks_that_fit(), 256}));
}

[[maybe_unused]] const bool oversized_declared = [] {
  for (const auto& idiom : idioms) {
    declare(Kind::hazard, fmt::format("scheduling.oversized_{}", idiom.first),
            fmt::format("A {} ends among twice as many blocks as fit the GPU.",
                        replace_all(idiom.first, "_", " ")),
            {.clauses = {"FP-2"},
             .remedy = "scheduling.resident_blocks",
             .advice = "Launch no more blocks than fit, and let each loop over its share of the work."},
            [&idiom] { expect_idiom_ends(Kind::hazard, whole_grid({2 * blocks_that_fit(), 256}), idiom); });
  }
  return true;
}();

}  // namespace
}  // namespace headway
