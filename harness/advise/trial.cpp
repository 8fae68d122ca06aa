#include "harness/advise/trial.hpp"

#include <set>

namespace breakeven {
namespace {

const Timing* faster(const Timing* one, const Timing* other) {
  return other == nullptr || (one != nullptr && one->seconds.median <= other->seconds.median) ? one : other;
}

/// The CPU cannot tell pageable memory from pinned.
Setup setup_on(Backend backend, Setup setup) { return backend == Backend::cuda ? setup : Setup{setup.scope}; }

bool has_both_sides(const Trial& trial, Setup setup) {
  return trial.fastest_cpu(setup) != nullptr && trial.fastest(setup, Backend::cuda) != nullptr;
}

}  // namespace

std::string Setup::name() const {
  return std::string(name_of(scope)) + (scope != Scope::end_to_end ? "" : is_pageable ? ", pageable" : ", pinned");
}

const Timing* Trial::fastest(Setup setup, Backend backend) const {
  const Timing* best = nullptr;
  for (const Timing& timing : timings) {
    if (timing.backend == backend && timing.setup == setup_on(backend, setup)) best = faster(best, &timing);
  }
  return best;
}

const Timing* Trial::fastest_cpu(Setup setup) const {
  return faster(fastest(setup, Backend::seq), fastest(setup, Backend::omp));
}

bool Trial::is_disturbed(Setup setup) const {
  return std::ranges::any_of(timings, [&](const Timing& timing) {
    return timing.is_disturbed && timing.setup == setup_on(timing.backend, setup);
  });
}

std::vector<const Trial*> trials_of(const Trials& trials, Setup setup) {
  std::map<double, const Trial*> by_size;
  for (const Trial& trial : trials) {
    if (has_both_sides(trial, setup) && !trial.is_disturbed(setup)) by_size[trial.size] = &trial;
  }
  std::vector<const Trial*> sorted;
  sorted.reserve(by_size.size());
  for (const auto& entry : by_size) sorted.push_back(entry.second);
  return sorted;
}

std::vector<double> disturbed_sizes(const Trials& trials, Setup setup) {
  std::set<double> sizes;
  for (const Trial& trial : trials) {
    if (has_both_sides(trial, setup)) sizes.insert(trial.size);
  }
  for (const Trial* trial : trials_of(trials, setup)) sizes.erase(trial->size);
  return {sizes.begin(), sizes.end()};
}

SizePoint point_of(const Trial& trial, Setup setup) {
  return {trial.size, trial.fastest_cpu(setup)->seconds, trial.fastest(setup, Backend::cuda)->seconds};
}

std::vector<SizePoint> points_of(const Trials& trials, Setup setup) {
  std::vector<SizePoint> points;
  for (const Trial* trial : trials_of(trials, setup)) points.push_back(point_of(*trial, setup));
  return points;
}

}  // namespace breakeven
