// Launches whose blocks are promised to run together: cooperative grids and clusters.

#include "harness/worker/scenario/scenario.hpp"
#include "kernels/meeting.hpp"

namespace headway {
namespace {

void expect_blocks_swap(Grid grid, const decltype(kernels::swap_across_grid)& kernel) {
  const unsigned group = grid.cooperative ? grid.blocks : grid.cluster_blocks;
  const OnDevice<kernels::Exchange> exchange(grid.blocks / group);
  const OnDevice<unsigned> values(grid.blocks);
  const Stream stream;
  stream.launch(grid, kernel, deadline(), exchange.data(), values.data());
  must_finish_in_time("a barrier across blocks", stream);

  for (const kernels::Exchange& result : exchange.read()) {
    ASSERT_EQ(result.finished_blocks, group);
    ASSERT_EQ(result.wrong_blocks, 0U);
  }
}

GUARANTEE(cooperative, grid_sync,
          "All blocks of a cooperative grid that fills the GPU run at once, and grid.sync orders them.",
          {.clauses = {"COOP-1", "FP-1"},
           .needs = {needs::cooperative_launch, needs::grid_barrier, needs::whole_gpu}}) {
  const unsigned blocks = resident_blocks(kernels::swap_across_grid.entry, 256);
  expect_blocks_swap({.blocks = blocks, .threads = 256, .cooperative = true}, kernels::swap_across_grid);
}

GUARANTEE(cooperative, too_large_is_refused, "A cooperative launch with one block more than fits is refused.",
          {.clauses = {"COOP-2"}, .needs = {needs::cooperative_launch}}) {
  const OnDevice<unsigned> arrivals(resident_blocks(kernels::blocks_meet.entry, 256) + 1);
  const Grid grid{.blocks = static_cast<unsigned>(arrivals.size()), .threads = 256, .cooperative = true};
  EXPECT_EQ(Stream().try_launch(grid, kernels::blocks_meet, deadline(), 1, arrivals.data()),
            cudaErrorCooperativeLaunchTooLarge);
}

unsigned largest_cluster() {
  const cudaLaunchConfig_t config{.gridDim = 16, .blockDim = 256};
  int size = 0;
  CUDA_CHECK(cudaOccupancyMaxPotentialClusterSize(&size, kernels::blocks_meet.entry, &config));
  return size;
}

/// Twice as many blocks as the GPU holds, so that some clusters must wait for room.
void meet_within_clusters(unsigned size) {
  const unsigned clusters = 2 * resident_blocks(kernels::blocks_meet.entry, 256) / size;
  const OnDevice<unsigned> arrivals(clusters);
  const Stream stream;
  stream.launch({.blocks = clusters * size, .threads = 256, .cluster_blocks = size}, kernels::blocks_meet,
                deadline(), size, arrivals.data());
  must_finish_in_time("a block that waits for the rest of its cluster", stream);
  EXPECT_EQ(arrivals.read(), std::vector(clusters, size));
}

GUARANTEE(cluster, blocks_run_together,
          "The blocks of a cluster can wait for each other, at the largest size that CUDA offers.",
          {.clauses = {"CLUSTER-1", "FP-1"}, .needs = {needs::clusters}}) {
  measure("largest_cluster", largest_cluster(), "blocks");
  meet_within_clusters(largest_cluster());
}

GUARANTEE(cluster, barrier_orders_blocks,
          "The cluster barrier waits for a late block, and orders its writes.",
          {.clauses = {"CLUSTER-1"}, .needs = {needs::clusters}}) {
  expect_blocks_swap({.blocks = 128, .threads = 128, .cluster_blocks = 2}, kernels::swap_across_cluster);
}

HAZARD(cluster, sixteen_blocks, "A kernel that opts in to non-portable sizes gets a cluster of 16 blocks.",
       {.clauses = {"CLUSTER-2"},
        .remedy = "cluster.blocks_run_together",
        .advice = "Take the size from cudaOccupancyMaxPotentialClusterSize.",
        .needs = {needs::clusters}}) {
  CUDA_CHECK(
      cudaFuncSetAttribute(kernels::blocks_meet.entry, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  measure("largest_cluster", largest_cluster(), "blocks");
  meet_within_clusters(16);
}

}  // namespace
}  // namespace headway
