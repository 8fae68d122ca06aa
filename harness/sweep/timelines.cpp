#include "harness/sweep/timelines.hpp"

#include <fmt/format.h>

#include <set>

#include "harness/store/table.hpp"
#include "harness/sweep/supervisor.hpp"
#include "harness/tool/status_line.hpp"

namespace breakeven {
namespace {

struct Group {
  std::vector<Case> cases;
  Policy policy;
};

std::vector<Group> open_groups(const std::vector<Plan>& plans, const std::vector<std::vector<Outcome>>& outcomes,
                               bool all, const RunFolder& folder) {
  std::vector<Group> groups;
  std::set<std::string> taken;
  for (std::size_t i = 0; i < plans.size(); ++i) {
    if (!all && !plans[i].record.at("figure").contains("timeline")) continue;
    std::set<std::string> wanted;
    for (const Outcome& outcome : outcomes[i]) {
      if (outcome.status == Status::ok && !folder.has_timeline(outcome.id) && taken.insert(outcome.id).second)
        wanted.insert(outcome.id);
    }
    for (std::vector<Case> cases : plans[i].groups) {
      std::erase_if(cases, [&](const Case& c) { return !wanted.contains(c.id()); });
      groups.push_back({std::move(cases), plans[i].policy});
    }
  }
  return groups;
}

}  // namespace

bool record_timelines(const std::vector<Plan>& plans, const std::vector<std::vector<Outcome>>& outcomes, bool all,
                      RunFolder& folder, SweepOptions options) {
  const std::vector<Group> groups = open_groups(plans, outcomes, all, folder);
  std::size_t count = 0;
  for (const Group& group : groups) count += group.cases.size();

  const RunScratch scratch(folder.path());
  options.context.scratch = scratch.path();
  StatusLine status;
  std::size_t finished = 0;
  bool passed = true;
  for (const Group& group : groups) {
    std::optional<GroupWorker> worker;
    for (std::size_t i = 0; i < group.cases.size(); ++i) {
      const Case& c = group.cases[i];
      status.update(fmt::format("[{}/{} timelines] {}", finished++, count, c.id()));
      if (!worker || worker->broken()) {
        worker.emplace(group.cases, std::vector(group.cases.size(), group.policy), options.context, options.timeout);
        if (!worker->checksum().empty()) folder.add_checksum(c.input_id(), worker->checksum());
      }
      const std::string name = profile_name(c) + ".json";
      make_folder(timelines_of(folder.path()));
      const ProfileOutcome outcome = worker->profile(i, {timelines_of(folder.path()) / name});
      if (outcome.status == Status::ok) {
        folder.add_timeline(c.id(), name);
      } else {
        passed = false;
        status.print(fmt::format("{}  {} in its timeline's repetition  {}", c.id(), name_of(outcome.status),
                                 plain_text(outcome.note)),
                     true);
      }
      throw_if_interrupted();
    }
  }
  return passed;
}

}  // namespace breakeven
