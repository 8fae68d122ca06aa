#include "harness/gate/paired_run.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "harness/gate/findings.hpp"
#include "harness/gate/rounds.hpp"
#include "harness/runtime/hash.hpp"
#include "harness/runtime/system.hpp"
#include "harness/store/run_folder.hpp"
#include "harness/tool/notes.hpp"

namespace breakeven {
namespace {

// Bounds the time that the statistics take.
constexpr std::size_t most_pairs = 1000;

/// A case's entry in each side's greeting, or null.
using Match = BothSides<Json>;

std::vector<Match> match_cases(const BothSides<SideLink*>& sides, const ProjectPolicy& policy) {
  BothSides<Names> ids;
  for (const std::size_t side : {0, 1}) {
    for (const Json& c : sides[side]->greeting().at("cases")) ids[side].push_back(c.at("id"));
  }
  std::vector<Match> matches;
  for (const IdMatch& places : match_ids(ids, policy)) {
    Match& match = matches.emplace_back();
    for (const std::size_t side : {0, 1}) {
      if (const auto place = places[side]) match[side] = sides[side]->greeting().at("cases").at(*place);
    }
  }
  return matches;
}

/// Inputs are dealt out in the order of their names, since which cases can run depends on the machine.
void keep_shard(std::vector<Match>& matches, const Shard& shard) {
  const auto input_of = [](const Match& match) {
    return match[match[0].is_null() ? 1 : 0].at("input").get<std::string>();
  };
  std::map<std::string, std::size_t> places;
  for (const Match& match : matches) places[input_of(match)];
  std::size_t next = 0;
  for (auto& [input, place] : places) place = next++;
  std::erase_if(matches, [&](const Match& match) { return !shard.holds(places[input_of(match)]); });
}

void begin(const BothSides<SideLink*>& sides, const std::vector<Match>& matches, std::size_t compared,
           const PairedRunOptions& options) {
  const std::string pairing = new_pairing_id();
  for (const std::size_t side : {0, 1}) {
    Names ids;
    for (const Match& match : matches) {
      if (!match[side].is_null()) ids.push_back(match[side].at("id"));
    }
    sides[side]->ask({{"do", "begin"},
                      {"cases", ids},
                      {"command", options.command},
                      {"commit", options.commits[side]},
                      {"shard", options.shard ? Json(*options.shard) : Json()},
                      {"pairing", {{"id", pairing}, {"cases", compared}, {"side", side == 0 ? "base" : "new"}}}});
  }
}

std::vector<CaseGroup> make_case_groups(const BothSides<SideLink*>& sides, const std::vector<Match>& matches,
                                        const PairedRunOptions& options) {
  std::vector<CaseGroup> case_groups;
  std::map<BothSides<Json>, std::size_t> place_of;
  for (const Match& match : matches) {
    BothSides<Json> groups;
    PairedCase paired;
    for (const std::size_t side : {0, 1}) {
      if (!match[side].is_null()) groups[side] = match[side].at("group");
      if (!groups[side].is_null()) paired.ids[side] = match[side].at("id");
    }
    if (!paired.is_open()) continue;
    const auto [place, is_new] = place_of.emplace(groups, case_groups.size());
    if (is_new) case_groups.emplace_back(sides, options.takes_turns, options.repetitions);
    case_groups[place->second].cases.push_back(paired);
  }
  return case_groups;
}

RoundTaker round_taker(CaseGroup& group, const ProjectPolicy& policy, std::size_t compared) {
  const auto close_decided = [&group, &policy, compared] {
    for (PairedCase& paired : group.cases) {
      const auto& [base, candidate] = paired.processes;
      if (paired.has_both_sides() && !base.empty() && is_decided(paired.ids[1], base, candidate, policy, compared))
        group.close(paired);
    }
  };
  const auto close_measured = [&group] {
    for (PairedCase& paired : group.cases) {
      const auto has_had_one = [&](int side) { return paired.ids[side].empty() || !paired.processes[side].empty(); };
      if (has_had_one(0) && has_had_one(1)) group.close(paired);
    }
  };
  return {
      .count_open = [&] { return static_cast<std::size_t>(std::ranges::count_if(group.cases, &PairedCase::is_open)); },
      .last_round_seconds = [&] { return group.last_round_seconds(); },
      .run_round = [&] { group.run_round(); },
      .close_decided = close_decided,
      .close_measured = close_measured};
}

}  // namespace

bool is_decided(const std::string& id, const Processes& base, const Processes& candidate, const ProjectPolicy& policy,
                std::size_t cases) {
  const Comparison found = compare_pairs(base, candidate, policy.threshold_for(id), cases);
  // A gross change is trusted without the test only if the budget ends first.
  return (found.speed != Speed::undecided && !found.gross) || !accepted_reason(id, found, policy).empty() ||
         found.base_units >= most_pairs;
}

std::string new_pairing_id() { return checksum(fmt::format("{} {} {}", date_text(), getpid(), now_seconds())); }

void run_in_pairs(BothSides<SideLink*> sides, const ProjectPolicy& policy, const PairedRunOptions& options) {
  std::vector<Match> matches = match_cases(sides, policy);
  // Of all shards, so that a verdict still stands once they are merged.
  const auto compared = static_cast<std::size_t>(std::ranges::count_if(matches, [](const Match& match) {
    return std::ranges::all_of(match, [](const Json& c) { return !c.is_null() && !c.at("group").is_null(); });
  }));
  if (options.shard) keep_shard(matches, *options.shard);
  if (matches.empty()) tell({"this shard is empty: there are fewer inputs than shards"});
  begin(sides, matches, compared, options);
  std::vector<CaseGroup> case_groups = make_case_groups(sides, matches, options);
  std::vector<RoundTaker> takers;
  takers.reserve(case_groups.size());
  for (CaseGroup& group : case_groups) takers.push_back(round_taker(group, policy, compared));
  take_rounds(takers, options.budget);
}

}  // namespace breakeven
