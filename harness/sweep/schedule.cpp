#include "harness/sweep/schedule.hpp"

namespace breakeven {
namespace {

Policy stricter(const Policy& a, const Policy& b) {
  return {.min_repetitions = std::max(a.min_repetitions, b.min_repetitions),
          .max_repetitions = std::max(a.max_repetitions, b.max_repetitions),
          .budget = std::max(a.budget, b.budget),
          .precision = std::min(a.precision, b.precision),
          .training_budget = std::max(a.training_budget, b.training_budget),
          .attempts = std::max(a.attempts, b.attempts),
          .processes = std::max(a.processes, b.processes),
          .energy = a.energy || b.energy};
}

void add_plan(ScheduledCase& scheduled, const Plan& plan) {
  const Demand& demand = plan.demands.at(scheduled.c.id());
  scheduled.policy = stricter(scheduled.policy, plan.policy);
  scheduled.policy.processes = std::max(scheduled.policy.processes, demand.processes);
  scheduled.processes_on_shared_gpu =
      std::max({scheduled.processes_on_shared_gpu, plan.policy.processes, demand.processes_on_shared_gpu});
  scheduled.needs_dram_share |= demand.dram_share;
}

}  // namespace

std::vector<ScheduledGroup> schedule(const std::vector<Plan>& plans) {
  std::vector<ScheduledGroup> groups;
  std::map<std::string, std::size_t> place_of_input;
  std::map<std::string, std::size_t> place_in_group;
  for (std::size_t plan = 0; plan < plans.size(); ++plan) {
    for (const std::vector<Case>& cases : plans[plan].groups) {
      const auto [input, is_new_input] = place_of_input.emplace(cases.front().input_id(), groups.size());
      ScheduledGroup& group = is_new_input ? groups.emplace_back() : groups[input->second];
      for (const Case& c : cases) {
        const auto [place, is_new] = place_in_group.emplace(c.id(), group.size());
        if (is_new) group.push_back({.c = c, .policy = plans[plan].policy});
        group[place->second].plans.push_back(plan);
        add_plan(group[place->second], plans[plan]);
      }
    }
  }
  return groups;
}

}  // namespace breakeven
