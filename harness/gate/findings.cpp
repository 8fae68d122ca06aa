#include "harness/gate/findings.hpp"

#include <fmt/format.h>

#include "harness/measure/command.hpp"
#include "harness/runtime/error.hpp"
#include "harness/stats/median.hpp"

namespace breakeven {
namespace {

// A phase is named only if it explains this much of a case's growth.
constexpr double least_phase_share = 0.25;

/// A case in all the runs of one side.
struct SideCase {
  /// The worst of its rows: a bad one, else one with a time.
  const StoredCase* row = nullptr;
  Runs runs;
  /// The same without the processes that other work disturbed, and without the runs that have no others.
  Runs undisturbed;
  std::map<std::string, std::vector<double>> phase_seconds;

  bool is_timed() const { return row != nullptr && row->is_timed(); }
  bool is_bad() const { return row != nullptr && row->is_bad(); }
};

struct Side {
  explicit Side(const std::vector<StoredRun>& runs) {
    for (const StoredRun& run : runs) {
      for (const StoredCase& row : run.cases) {
        if (ids.insert(row.id).second) order.push_back(row.id);
        SideCase& c = cases[row.id];
        if (!c.is_bad() && (row.is_bad() || !c.is_timed())) c.row = &row;
        if (!row.is_timed()) continue;
        c.runs.push_back(row.processes);
        if (!row.is_disturbed()) c.undisturbed.push_back(row.undisturbed);
        for (const auto& [phase, seconds] : row.phase_seconds) c.phase_seconds[phase].push_back(seconds);
      }
    }
  }

  Names order;
  std::set<std::string> ids;
  std::map<std::string, SideCase> cases;
};

std::string name_of_side(const std::vector<StoredRun>& runs) {
  Names names;
  for (const StoredRun& run : runs)
    add_once(names,
             run.given_name().empty() || !run.text("commit").empty() ? build_name(run.record) : run.given_name());
  return runs.size() == 1 ? names.front() : fmt::format("{} runs of {}", runs.size(), join(names));
}

void require_alike(const std::vector<const StoredRun*>& runs, const ProjectPolicy& policy, bool same_machine) {
  const StoredRun& first = *runs.front();
  std::map<std::string, std::pair<std::string, const StoredRun*>> data;
  for (const StoredRun* run : runs) {
    const auto refuse = [&](const StoredRun& other, const std::string& reason) {
      throw InputError(
          fmt::format("{} and {} cannot be compared: {}", other.folder.string(), run->folder.string(), reason));
    };
    const std::string expected = machine_name(first.record.at("machine"));
    if (const std::string own = machine_name(run->record.at("machine")); !same_machine && own != expected) {
      refuse(first,
             fmt::format("they ran on different machines ({}; {}). --machine LABEL declares them one", expected, own));
    }
    if (run->record.value("shard", Json()) != first.record.value("shard", Json()))
      refuse(first, "they are not the same shard; 'merge' the shards first");
    if (run->given_name().empty() != first.given_name().empty())
      refuse(first, "only one of them is a run of breakeven's workloads");
    if (run->record.at("seed") != first.record.at("seed"))
      refuse(first, "they have different seeds, and so different data");
    for (const StoredCase& c : run->cases) {
      if (!c.is_timed()) continue;
      const auto& [checksum, owner] = data.try_emplace(policy.renamed(c.id).to, c.data, run).first->second;
      if (checksum != c.data && owner != run) refuse(*owner, fmt::format("they measured {} on different data", c.id));
    }
  }
}

void require_distinct(const std::vector<StoredRun>& runs) {
  for (auto run = runs.begin(); run != runs.end(); ++run) {
    const auto twin = std::find_if(runs.begin(), run, [&](const StoredRun& other) {
      return other.record == run->record &&
             std::ranges::equal(other.cases, run->cases, {}, &StoredCase::processes, &StoredCase::processes);
    });
    if (twin != run) {
      throw InputError(
          fmt::format("{} is a copy of {}, and would count twice", run->folder.string(), twin->folder.string()));
    }
  }
}

/// A mistyped pattern would leave a case under another rule unnoticed.
Names cautions_of_patterns(const ProjectPolicy& policy, const std::set<std::string>& ids) {
  Names idle;
  const auto check = [&](const Names& patterns) {
    for (const std::string& pattern : patterns) {
      if (std::ranges::none_of(ids, [&](const std::string& id) { return matches_any({pattern}, id); }))
        add_once(idle, pattern);
    }
  };
  for (const auto& entry : policy.thresholds) check(entry.cases);
  for (const auto& entry : policy.accepted) check(entry.cases);
  return idle.empty() ? Names() : Names{fmt::format("No case here matches the policy's {}.", join(idle))};
}

std::string with_note(const std::string& text, const StoredCase& row) {
  return row.note.empty() ? text : fmt::format("{}: {}", text, row.note);
}

/// The verdict on a case that does not have a time on both sides, and the reason.
std::pair<Verdict, std::string> without_comparing(const SideCase& base, const SideCase& candidate) {
  const StoredCase* now = candidate.row;
  if (now != nullptr && !now->status) return {Verdict::vanished, "the new run is unfinished"};
  if (candidate.is_bad()) return {now->status == Status::wrong ? Verdict::wrong : Verdict::failed, now->note};
  if (candidate.is_timed()) {
    if (base.row == nullptr) return {Verdict::added, ""};
    if (!base.row->status) return {Verdict::undecided, "the base run is unfinished"};
    return {Verdict::added, with_note(base.row->status == Status::ok ? "it had no time in the base"
                                                                     : "in the base it was " + base.row->status_name(),
                                      *base.row)};
  }
  const bool was_there = base.row != nullptr && base.row->status != Status::skipped;
  const bool still_untimed = was_there && !base.is_timed() && now != nullptr && now->status == base.row->status;
  if (!was_there || still_untimed) return {Verdict::skipped, (now != nullptr ? now : base.row)->note};
  if (now == nullptr) return {Verdict::vanished, "the new run does not have it"};
  return {Verdict::vanished, with_note(now->status == Status::ok ? "it has no time now" : "it is skipped now", *now)};
}

std::optional<PhaseGrowth> largest_growth(const SideCase& base, const SideCase& candidate, double case_growth) {
  std::optional<PhaseGrowth> largest;
  double to_beat = least_phase_share * case_growth;
  for (const auto& [phase, seconds] : candidate.phase_seconds) {
    const auto before = base.phase_seconds.find(phase);
    const PhaseGrowth growth{phase, before == base.phase_seconds.end() ? 0 : median_of(before->second),
                             median_of(seconds)};
    if (growth.new_seconds - growth.base_seconds <= to_beat) continue;
    to_beat = growth.new_seconds - growth.base_seconds;
    largest = growth;
  }
  return largest;
}

/// Judges by the undisturbed processes alone. If those are too few, the ratio of all is shown, and decides nothing.
Comparison compare_apart(Finding& finding, const SideCase& base, const SideCase& candidate,
                         const std::vector<double>& other_ratios) {
  if (!base.undisturbed.empty() && !candidate.undisturbed.empty()) {
    const Comparison found = compare_runs(base.undisturbed, candidate.undisturbed, finding.threshold, other_ratios);
    if (found.processes_needed == 0) return found;
  }
  Comparison found = compare_runs(base.runs, candidate.runs, finding.threshold, other_ratios);
  found.speed = Speed::undecided;
  finding.disturbed = base.undisturbed != base.runs || candidate.undisturbed != candidate.runs;
  if (finding.disturbed) finding.notes.emplace_back("disturbed by other work on the machine");
  return found;
}

void judge(Finding& finding, const Comparison& comparison, const SideCase& base, const SideCase& candidate,
           const ProjectPolicy& policy) {
  constexpr std::array verdicts{Verdict::faster, Verdict::same, Verdict::slower, Verdict::undecided};
  finding.comparison = comparison;
  finding.verdict = verdicts.at(static_cast<std::size_t>(comparison.speed));
  if (!candidate.row->peak_memory.empty())
    finding.notes.push_back(
        fmt::format("peak memory {}, and in the base {}", candidate.row->peak_memory, base.row->peak_memory));
  if (!finding.disturbed && comparison.processes_needed == 0)
    finding.accepted = accepted_reason(finding.id, comparison, policy);
  if (finding.verdict != Verdict::slower) return;
  if (const auto acceptance = policy.acceptance_for(finding.id); acceptance && finding.accepted.empty()) {
    finding.notes.push_back(fmt::format("the policy accepts only {:.4g}%", 100 * acceptance->up_to));
  }
  finding.growth = largest_growth(base, candidate, *finding.base_seconds * (comparison.ratio - 1));
  if (!finding.growth && !candidate.phase_seconds.empty()) finding.notes.emplace_back("no single phase explains it");
}

}  // namespace

bool Findings::compared_any() const {
  return std::ranges::any_of(cases, [](const Finding& finding) { return finding.comparison.has_value(); });
}

int Findings::exit_code_of(const Finding& finding) const {
  if (finding.verdict <= Verdict::vanished) return exit_code::case_failed;
  if (!finding.accepted.empty() || finding.verdict > Verdict::undecided) return exit_code::done;
  return finding.verdict == Verdict::slower ? exit_code::regression : exit_code_when_undecided(undecided);
}

int Findings::exit_code() const {
  if (!compared_any()) return exit_code::case_failed;
  for (const int code : {exit_code::case_failed, exit_code::regression, exit_code::undecided}) {
    if (std::ranges::any_of(cases, [&](const Finding& finding) { return exit_code_of(finding) == code; })) return code;
  }
  return exit_code::done;
}

Findings compare_sides(const std::vector<StoredRun>& base, const std::vector<StoredRun>& candidate,
                       const ProjectPolicy& whole_policy, const std::string& machine) {
  std::vector<const StoredRun*> all;
  for (const auto* side : {&base, &candidate}) {
    require_distinct(*side);
    for (const StoredRun& run : *side) all.push_back(&run);
  }
  require_alike(all, whole_policy, !machine.empty());
  const ProjectPolicy policy = whole_policy.after(base.back().text("commit"));
  Side before(base);
  Side after(candidate);
  Findings findings{name_of_side(base),
                    name_of_side(candidate),
                    machine.empty() ? machine_name(base.front().record.at("machine")) : machine,
                    {},
                    policy.undecided,
                    whole_policy.cautions_since(base.back().text("commit")),
                    !base.front().given_name().empty()};

  std::ranges::copy(cautions_of_patterns(policy, after.ids), std::back_inserter(findings.cautions));

  for (const auto& [was, is] : match_ids({before.order, after.order}, policy)) {
    const std::string base_id = was ? before.order[*was] : "";
    findings.cases.push_back({is ? after.order[*is] : base_id, base_id});
  }

  std::vector<Finding*> timed;
  std::vector<double> ratios;
  for (Finding& finding : findings.cases) {
    const SideCase& was = before.cases[finding.base_id];
    const SideCase& is = after.cases[finding.id];
    finding.threshold = policy.threshold_for(finding.id);
    if (!finding.base_id.empty() && finding.base_id != finding.id) {
      finding.notes.push_back(
          fmt::format("renamed from {}: {}", finding.base_id, policy.renamed(finding.base_id).reason));
    }
    if (was.is_timed()) finding.base_seconds = typical_seconds(was.runs);
    if (is.is_timed()) finding.new_seconds = typical_seconds(is.runs);
    if (was.is_timed() && is.is_timed()) {
      timed.push_back(&finding);
      ratios.push_back(*finding.new_seconds / *finding.base_seconds);
    } else {
      auto [verdict, reason] = without_comparing(was, is);
      const bool is_unfinished = is.row != nullptr && !is.row->status;
      if (const std::string removal = policy.removal_of(finding.id);
          verdict == Verdict::vanished && !is_unfinished && !removal.empty()) {
        verdict = Verdict::skipped;
        reason = "removed: " + removal;
      }
      finding.verdict = verdict;
      if (!reason.empty()) finding.notes.push_back(reason);
    }
  }

  const bool paired = all.size() == 2 && base.front().is_paired_with(candidate.front());
  const std::size_t cases = std::max(timed.size(), base.front().paired_cases());
  for (std::size_t i = 0; i < timed.size(); ++i) {
    Finding& finding = *timed[i];
    const SideCase& was = before.cases[finding.base_id];
    const SideCase& is = after.cases[finding.id];
    std::vector<double> others = ratios;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
    // The sides of a pair take turns and so meet the same disturbances, which lets `ab` judge on a busy machine.
    judge(finding,
          paired ? compare_pairs(was.runs.front(), is.runs.front(), finding.threshold, cases)
                 : compare_apart(finding, was, is, others),
          was, is, policy);
    if (finding.verdict == Verdict::slower && whole_policy.acceptance_for(finding.id) &&
        !policy.acceptance_for(finding.id))
      finding.notes.emplace_back("its acceptance is spent, since the base holds it already");
  }
  std::ranges::stable_sort(findings.cases, {}, &Finding::verdict);
  return findings;
}

std::vector<IdMatch> match_ids(const std::array<Names, 2>& ids, const ProjectPolicy& policy) {
  const std::set<std::string> base_ids(ids[0].begin(), ids[0].end());
  const std::set<std::string> new_ids(ids[1].begin(), ids[1].end());
  std::vector<IdMatch> matches;
  std::map<std::string, std::size_t> place_of;
  for (const std::string& id : ids[0]) {
    const std::string renamed = policy.renamed(id).to;
    const bool is_renamed = !new_ids.contains(id) && !base_ids.contains(renamed);
    place_of.emplace(is_renamed ? renamed : id, matches.size());
    matches.push_back({matches.size(), std::nullopt});
  }
  for (std::size_t i = 0; i < ids[1].size(); ++i) {
    const auto place = place_of.find(ids[1][i]);
    (place == place_of.end() ? matches.emplace_back() : matches[place->second])[1] = i;
  }
  return matches;
}

std::string accepted_reason(const std::string& id, const Comparison& comparison, const ProjectPolicy& policy) {
  const auto acceptance = policy.acceptance_for(id);
  if (!acceptance) return "";
  const bool covered =
      comparison.speed == Speed::slower
          ? comparison.ratio <= 1 + acceptance->up_to
          : comparison.speed == Speed::undecided && comparison.confident && comparison.high <= 1 + acceptance->up_to;
  return covered ? acceptance->reason : "";
}

int exit_code_when_undecided(const std::string& rule) {
  return rule.empty() ? exit_code::undecided : rule == "pass" ? exit_code::done : exit_code::regression;
}

}  // namespace breakeven
