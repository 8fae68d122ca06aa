#pragma once

#include "harness/mpi/world.hpp"
#include "impls/segment/tally.hpp"

/// Word counts from several MPI ranks. Link breakeven::segment_cluster.
namespace breakeven::segment {

/// Adds up the tallies of all ranks, which must have the same dictionary. All call it. Rank 0 gets the words as
/// Tally::sorted gives them, and the others get none. Each rank adds up the counts of a share of the words.
std::vector<WordCount> merge_counts(const Tally& own, const World& world);

}  // namespace breakeven::segment
