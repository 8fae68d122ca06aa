#include "harness/advise/trial.hpp"

namespace breakeven {
namespace {

const Timing* faster(const Timing* one, const Timing* other) {
  return other == nullptr || (one != nullptr && one->seconds.median <= other->seconds.median) ? one : other;
}

}  // namespace

std::string Contest::name() const {
  return std::string(name_of(scope)) + (scope != Scope::end_to_end ? "" : is_pageable ? ", pageable" : ", pinned");
}

const Timing* Trial::fastest(Contest contest, Backend backend) const {
  if (backend != Backend::cuda) contest.is_pageable = false;  // the CPU cannot tell
  const Timing* best = nullptr;
  for (const Timing& timing : timings) {
    if (timing.backend == backend && timing.contest == contest) best = faster(best, &timing);
  }
  return best;
}

const Timing* Trial::fastest_cpu(Contest contest) const {
  return faster(fastest(contest, Backend::seq), fastest(contest, Backend::omp));
}

std::vector<const Trial*> trials_of(const Trials& trials, Contest contest) {
  std::map<double, const Trial*> by_size;
  for (const Trial& trial : trials) {
    if (trial.fastest_cpu(contest) != nullptr && trial.fastest(contest, Backend::cuda) != nullptr)
      by_size[trial.size] = &trial;
  }
  std::vector<const Trial*> sorted;
  sorted.reserve(by_size.size());
  for (const auto& entry : by_size) sorted.push_back(entry.second);
  return sorted;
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
