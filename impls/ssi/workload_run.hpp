#pragma once

#include "impls/ssi/ssi.hpp"
#include "impls/ssi/workload_data.hpp"

namespace breakeven::ssi {

inline constexpr std::size_t epochs_to_hold = 10;

/// What `seq` paper makes of a run of fixed length, in batches of the same size.
struct Reference {
  Reference(const Problem& problem, Options options, std::size_t length);

  /// `is_exact` asks for the same model, where else the held-out loss decides.
  Check judge(const Problem& problem, const Model& trained, bool is_exact, std::uint64_t trained_updates) const;

  std::size_t triples;
  float margin;
  Model model;
  std::uint64_t updates;
  double start_norm;
  double moved;  ///< the model's distance from the start
  double first_loss;
  double last_loss;
};

/// `documents` are the problem's, or a pinned copy of them. `options` has its relaxation resolved.
struct Job {
  const Problem& problem;
  const Documents& documents;
  Options options;
  Scope scope;
  std::size_t most_epochs;
};

/// The part of a run's work that does not depend on how it was done.
Work work_of(const Problem& problem, std::uint64_t triples);

std::unique_ptr<Instance> make_fixed_run(const Job& job, const Reference& reference);
std::unique_ptr<Instance> make_run_to_target(const Job& job, double target);

}  // namespace breakeven::ssi
