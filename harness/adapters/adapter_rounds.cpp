#include "harness/adapters/adapter_rounds.hpp"

#include "harness/gate/findings.hpp"
#include "harness/gate/paired_run.hpp"
#include "harness/gate/rounds.hpp"
#include "harness/os/page_cache.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven {

AdapterRounds::AdapterRounds(Adapter& adapter, ProjectPolicy policy, std::vector<std::filesystem::path> programs)
    : adapter_(adapter), policy_(std::move(policy)), programs_(std::move(programs)) {
  const BothSides<Names> names{adapter.jobs(0), adapter.jobs(1)};
  for (const auto& places : match_ids(names, policy_)) {
    Job& job = jobs_.emplace_back().job;
    for (const std::size_t side : {0, 1}) {
      if (const auto place = places[side]) job[side] = names[side][*place];
    }
  }
}

void AdapterRounds::run(double budget) {
  std::vector<RoundTaker> takers;
  takers.reserve(jobs_.size());
  for (Progress& progress : jobs_) {
    takers.push_back({.count_open = [&] { return progress.is_open() ? 1U : 0U; },
                      .last_round_seconds = [&] { return progress.last_round_seconds; },
                      .run_round = [&] { run_round(progress); },
                      .close_decided = [&] { close_decided(progress); },
                      .close_measured =
                          [&] {
                            for (Pair& pair : progress.pairs) pair.is_open = false;
                          }});
  }
  take_rounds(takers, budget);
}

std::vector<StoredCase> AdapterRounds::cases(std::size_t side) const {
  std::vector<StoredCase> all;
  for (const Progress& progress : jobs_) {
    if (progress.rounds == 0 && !progress.job[side].empty()) all.push_back({progress.job[side]});
    std::ranges::copy(progress.cases[side], std::back_inserter(all));
  }
  for (StoredCase& c : all) c.undisturbed = c.processes;
  return all;
}

std::size_t AdapterRounds::compared() const {
  std::size_t count = 0;
  for (const Progress& progress : jobs_) count += progress.pairs.size();
  return count;
}

/// The sides take turns to go first, since the first may warm a cache for the second.
void AdapterRounds::run_round(Progress& progress) {
  if (progress.rounds == 0) adapter_.warm_up(progress.job);
  if (progress.rounds > moves_) {
    ++moves_;
    std::ranges::reverse(programs_);  // the first to be read gets the pages that were freed last
    move_in_memory(programs_);
  }
  const double start = now_seconds();
  BothSides<JobOutcome> outcomes;
  for (const std::size_t side : {progress.rounds % 2, 1 - progress.rounds % 2}) {
    if (!progress.job[side].empty()) outcomes[side] = adapter_.run(progress.job, side);
  }
  progress.last_round_seconds = now_seconds() - start;
  progress.rounds++ == 0 ? begin(progress, outcomes) : extend(progress, outcomes);
}

void AdapterRounds::begin(Progress& progress, const BothSides<JobOutcome>& outcomes) const {
  BothSides<Names> ids;
  for (const std::size_t side : {0, 1}) {
    std::vector<StoredCase>& cases = progress.cases[side] = outcomes[side].cases;
    if (!outcomes[side].failure.empty()) cases.push_back({progress.job[side], Status::failed, outcomes[side].failure});
    for (const StoredCase& c : cases) ids[side].push_back(c.id);
  }
  for (const auto& [was, is] : match_ids(ids, policy_)) {
    if (was && is && progress.cases[0][*was].is_timed() && progress.cases[1][*is].is_timed())
      progress.pairs.push_back({{*was, *is}});
  }
}

/// A case that is decided gets no more samples, which could undo its verdict. It can still fail.
void AdapterRounds::extend(Progress& progress, const BothSides<JobOutcome>& outcomes) {
  BothSides<std::map<std::string, StoredCase>> latest;
  for (const std::size_t side : {0, 1}) {
    for (const StoredCase& c : outcomes[side].cases) latest[side][c.id] = c;
    const std::string& failure = outcomes[side].failure;
    for (StoredCase& c : progress.cases[side]) {
      const StoredCase missing{c.id, Status::failed, failure.empty() ? "a later round did not have it" : failure};
      const StoredCase& now = latest[side].try_emplace(c.id, missing).first->second;
      if (c.is_timed() && !now.is_timed()) c = now;
    }
  }
  for (Pair& pair : progress.pairs) {
    const auto case_on = [&](std::size_t side) -> StoredCase& { return progress.cases[side][pair.places[side]]; };
    pair.is_open = pair.is_open && case_on(0).is_timed() && case_on(1).is_timed();
    if (!pair.is_open) continue;
    for (const std::size_t side : {0, 1}) {
      const StoredCase& now = latest[side].at(case_on(side).id);
      case_on(side).processes.push_back(now.processes.front());
      case_on(side).peak_memory = now.peak_memory;
    }
  }
}

void AdapterRounds::close_decided(Progress& progress) const {
  for (Pair& pair : progress.pairs) {
    const StoredCase& was = progress.cases[0][pair.places[0]];
    const StoredCase& is = progress.cases[1][pair.places[1]];
    pair.is_open = pair.is_open && !is_decided(is.id, was.processes, is.processes, policy_, compared());
  }
}

}  // namespace breakeven
