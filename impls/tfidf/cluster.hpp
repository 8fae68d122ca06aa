#pragma once

#include "harness/mpi/world.hpp"
#include "impls/tfidf/tfidf.hpp"

/// One matrix whose rows lie on several MPI ranks. Link breakeven::tfidf_cluster.
///
///     const World world;
///     const auto engine = tfidf::make_engine({});
///     engine->add(own_documents);
///     const auto [rows, model] = tfidf::finish_on_ranks(*engine, world);
namespace breakeven::tfidf {

struct RankMatrix {
  /// This rank's rows, with the columns and weights of the whole corpus. They last as those of Engine::finish do.
  Matrix& rows;
  /// The model of the whole corpus. Only rank 0's has the terms.
  Model model;
};

/// Ends a corpus of which each rank has added a share, perhaps an empty one, to an engine with the same rules. The rows
/// of all ranks, in order, are the matrix that one engine would make. Only terms and their counts travel: each rank
/// merges those within one range of the alphabet.
///
/// All ranks call it. A rank on which it throws must abort the World. It does not take Pruning::choose.
RankMatrix finish_on_ranks(Engine& engine, const World& world);

}  // namespace breakeven::tfidf
