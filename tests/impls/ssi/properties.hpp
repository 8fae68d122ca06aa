#pragma once

#include "impls/ssi/ssi.hpp"

/// What every trainer must do, on any backend.
namespace breakeven::ssi {

/// Generated documents with their links.
struct Linked {
  explicit Linked(std::size_t count = 300, std::size_t words = 3000);

  Documents documents;
  LinkSplit links;
};

/// One step against finite differences of the loss.
void check_gradient(Options options);
void check_margin(Options options);

/// Against the batches written out in double precision, within `tolerance` of the way that those go.
void check_against_definition(const Linked& corpus, const Options& options, std::size_t triples,
                              double tolerance = 1e-4);

/// The same on seeded corpora of a few documents, from empty to long, with odd dimensions and batches.
void check_odd_corpora(Options options, std::size_t most_relaxation, std::uint64_t seeds, double tolerance = 1e-4);

void check_learning(const Linked& corpus, Options options);

}  // namespace breakeven::ssi
