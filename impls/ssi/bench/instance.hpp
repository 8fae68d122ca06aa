#pragma once

#include "impls/ssi/bench/check.hpp"

namespace breakeven::ssi {

/// `documents` are the problem's, or a pinned copy of them. `options` has its relaxation resolved.
struct Job {
  const Problem& problem;
  const Documents& documents;
  Options options;
  Scope scope;
  std::size_t most_epochs;
  /// The epochs in a row that must meet the target.
  std::size_t hold;
  /// The triples at the start of each epoch that the variant trains on. Less than all only for the paper's baselines.
  std::size_t timed_triples = epoch_triples;
  /// Tests put a trainer with a fault in its place.
  std::function<decltype(ssi::make_trainer)> make_trainer = ssi::make_trainer;
};

/// Returns the part of a run's work that does not depend on how it was done.
Work work_of(const Problem& problem, std::uint64_t triples);

/// Returns a finished run's check. Its note sets the target beside the error that needs no training.
Check reached(const Problem& problem, double target, double error);

/// Returns true if the variant neither races nor uses halves, and so must give the reference's model.
bool is_exact(const Options& options);

/// `whole` is of the run's length. `first_epoch` is needed only for a longer run of an exact variant.
std::unique_ptr<Instance> make_fixed_run(const Job& job, Reference& whole, Reference* first_epoch);
std::unique_ptr<Instance> make_run_to_target(const Job& job, double target, Reference& first_epoch);

}  // namespace breakeven::ssi
