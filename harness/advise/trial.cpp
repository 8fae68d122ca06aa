#include "harness/advise/trial.hpp"

#include <set>

namespace breakeven {
namespace {

const Timing* faster(const Timing* one, const Timing* other) {
  return other == nullptr || (one != nullptr && one->seconds.median <= other->seconds.median) ? one : other;
}

/// The CPU cannot tell pageable memory from pinned.
Contest contest_on(Backend backend, Contest contest) {
  return backend == Backend::cuda ? contest : Contest{contest.scope};
}

bool has_both_sides(const Trial& trial, Contest contest) {
  return trial.fastest_cpu(contest) != nullptr && trial.fastest(contest, Backend::cuda) != nullptr;
}

}  // namespace

std::string Contest::name() const {
  return std::string(name_of(scope)) + (scope != Scope::end_to_end ? "" : is_pageable ? ", pageable" : ", pinned");
}

const Timing* Trial::fastest(Contest contest, Backend backend) const {
  const Timing* best = nullptr;
  for (const Timing& timing : timings) {
    if (timing.backend == backend && timing.contest == contest_on(backend, contest)) best = faster(best, &timing);
  }
  return best;
}

const Timing* Trial::fastest_cpu(Contest contest) const {
  return faster(fastest(contest, Backend::seq), fastest(contest, Backend::omp));
}

bool Trial::is_disturbed(Contest contest) const {
  return std::ranges::any_of(timings, [&](const Timing& timing) {
    return timing.is_disturbed && timing.contest == contest_on(timing.backend, contest);
  });
}

std::vector<const Trial*> trials_of(const Trials& trials, Contest contest) {
  std::map<double, const Trial*> by_size;
  for (const Trial& trial : trials) {
    if (has_both_sides(trial, contest) && !trial.is_disturbed(contest)) by_size[trial.size] = &trial;
  }
  std::vector<const Trial*> sorted;
  sorted.reserve(by_size.size());
  for (const auto& entry : by_size) sorted.push_back(entry.second);
  return sorted;
}

std::vector<double> disturbed_sizes(const Trials& trials, Contest contest) {
  std::set<double> sizes;
  for (const Trial& trial : trials) {
    if (has_both_sides(trial, contest)) sizes.insert(trial.size);
  }
  for (const Trial* trial : trials_of(trials, contest)) sizes.erase(trial->size);
  return {sizes.begin(), sizes.end()};
}

Race race_of(const Trial& trial, Contest contest) {
  return {trial.size, trial.fastest_cpu(contest)->seconds, trial.fastest(contest, Backend::cuda)->seconds};
}

std::vector<Race> races_of(const Trials& trials, Contest contest) {
  std::vector<Race> races;
  for (const Trial* trial : trials_of(trials, contest)) races.push_back(race_of(*trial, contest));
  return races;
}

}  // namespace breakeven
