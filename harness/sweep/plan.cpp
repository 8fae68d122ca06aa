#include "harness/sweep/plan.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "harness/measure/machine.hpp"
#include "harness/measure/ranks.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/hash.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/runtime/system.hpp"
#include "harness/store/privacy.hpp"
#include "harness/sweep/input_stamp.hpp"
#include "harness/sweep/spec/statements.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

// The program itself, the page tables and the CUDA context need room too.
constexpr double usable_memory_share = 0.92;

// The report gives no verdict on fewer than three.
constexpr std::size_t claim_processes = 3;
constexpr std::size_t racing_claim_processes = 5;

/// False if the settings rule the series out.
bool apply_settings(const Selection& settings, Series& series) {
  for (const auto& [key, choice] : settings) {
    const auto own = series.selection.find(key);
    if (own == series.selection.end()) continue;
    if (own->second.values.size() > 1) {
      own->second = choice;
    } else if (!contains(choice.values, own->second.values.front())) {
      return false;
    }
  }
  return true;
}

/// Gives the cases on a user's file that file's name.
void name_user_input(std::vector<Case>& cases, const Context& context) {
  for (Case& c : cases) {
    if (!c.dataset.is_user_input()) continue;
    if (context.user_input.empty())
      throw InputError(fmt::format("the data set '{}' needs --input PATH", c.dataset.base));
    c.dataset.base = "input/" + percent_encode(public_name(fs::weakly_canonical(context.user_input)));
  }
}

void select_user_input(Experiment& experiment, Selection& settings, const Context& context) {
  const Description& description = experiment.workload->description();
  require_user_input(description, context);
  const auto names_input = [&](const Selection& selection) {
    if (!selection.contains("dataset")) return false;
    const auto& values = selection.at("dataset").values;
    return std::any_of(values.begin(), values.end(), [&](const Value& value) {
      return DatasetName::parse(description, std::get<std::string>(value)).is_user_input();
    });
  };
  if (settings.contains("dataset") && !names_input(settings)) {
    throw InputError("--input is given, but --set dataset does not include 'input'");
  }
  if (!settings.contains("dataset") && !names_input(experiment.selection)) settings["dataset"] = {{"input"}, "--input"};
}

/// The keys on which a series' cases differ, by which a figure tells its lines apart.
Names varying_keys(const std::vector<Case>& cases) {
  std::map<std::string, std::set<Value>> seen;
  for (const Case& c : cases) {
    for (const auto& [key, choice] : selection_of(c)) seen[key].insert(choice.values.front());
  }
  Names keys;
  for (const std::string& key : selection_keys(cases.front().workload->description())) {
    if (seen[key].size() > 1) keys.push_back(key);
  }
  return keys;
}

void raise_demand(Demand& demand, const Experiment& experiment, const std::string& label, const Case& c,
                  const Context& context) {
  bool reads_dram_share = experiment.figure.is_object() && (experiment.figure.at("y") == dram_share_counter ||
                                                            experiment.figure.value("color", "") == dram_share_counter);
  for (const Json& claim : experiment.claims) {
    if (!experiment.repeats_claims || !may_rest_on(claim, label, c)) continue;
    const std::size_t usual = c.workload->estimate(c, context).races ? racing_claim_processes : claim_processes;
    const std::size_t wanted = std::max(usual, claim.value("processes", usual));
    demand.processes = std::max(demand.processes, wanted);
    if (!claim.contains("own_gpus")) demand.processes_on_shared_gpu = std::max(demand.processes_on_shared_gpu, wanted);
  }
  for (const Json* statements : {&experiment.claims, &experiment.targets}) {
    for (const Json& each : *statements)
      reads_dram_share |= each.at("measure") == dram_share_counter && may_rest_on(each, label, c);
  }
  demand.dram_share |= reads_dram_share && c.backend() == Backend::cuda && !c.variant->command;
}

Names unused_axes(const Experiment& experiment, const Plan& plan) {
  Names warnings;
  for (const auto& [key, choice] : experiment.selection) {
    // A case's id stands for all of its axes, though the user may have typed none.
    bool used = experiment.workload->description().find_axis(key) == nullptr || choice.where == experiment.title;
    for (const auto& group : plan.groups) {
      for (const Case& c : group) used = used || c.values.contains(key);
    }
    if (!used) warnings.push_back(fmt::format("{}: '{}' applies to none of the selected cases", choice.where, key));
  }
  return warnings;
}

}  // namespace

void require_user_input(const Description& description, const Context& context) {
  if (!description.takes_user_input) throw InputError("--input: the workload " + description.name + " takes none");
  std::error_code ignored;
  if (!fs::exists(context.user_input, ignored)) throw InputError(context.user_input.string() + ": no such file");
  if (!fs::is_regular_file(context.user_input, ignored) && !fs::is_directory(context.user_input, ignored))
    throw InputError(context.user_input.string() + ": --input is read many times, so it must be a file or a folder");
}

void Plan::keep_only(const std::function<bool(const Case&)>& belongs) {
  record["part"] = Json::array();
  for (std::vector<Case>& group : groups) {
    std::erase_if(group, std::not_fn(belongs));
    for (const Case& c : group) record["part"].push_back(c.id());
  }
  std::erase_if(groups, [](const std::vector<Case>& group) { return group.empty(); });
}

Plan make_plan(Experiment experiment, const Names& arguments, const Context& context) {
  const Description& description = experiment.workload->description();
  Selection settings = parse_settings(description, arguments);
  if (!context.user_input.empty()) select_user_input(experiment, settings, context);
  for (const auto& [key, choice] : settings) experiment.selection[key] = choice;
  if (experiment.series.empty()) experiment.series.emplace_back();

  Plan plan{experiment.name, experiment.workload, experiment.policy};
  Json series_records = Json::array();
  std::set<std::string> known;
  std::map<std::string, std::size_t> group_of;
  for (Series& series : experiment.series) {
    if (!apply_settings(settings, series)) continue;
    std::vector<Case> cases = expand(*experiment.workload, experiment.selection_for(series), experiment.scale);
    std::erase_if(cases, [&](const Case& c) {
      const auto rests_on_it = [&](const Json& claim) { return may_rest_on(claim, series.label, c); };
      return experiment.is_only_for_claims &&
             std::none_of(experiment.claims.begin(), experiment.claims.end(), rests_on_it);
    });
    if (cases.empty()) continue;
    name_user_input(cases, context);
    Names ids;
    for (const Case& c : cases) {
      raise_demand(plan.demands[ids.emplace_back(c.id())], experiment, series.label, c, context);
      if (!known.insert(ids.back()).second) continue;
      const auto [group, is_new] = group_of.emplace(c.input_id(), plan.groups.size());
      if (is_new) plan.groups.emplace_back();
      plan.groups[group->second].push_back(c);
    }
    series_records.push_back({{"label", series.label}, {"varies", varying_keys(cases)}, {"cases", ids}});
  }
  if (plan.groups.empty() && experiment.is_only_for_claims)
    throw InputError(experiment.name + ": its headline has no case at this scale and with these settings");
  if (plan.groups.empty()) {
    throw InputError(fmt::format("{}: no case has this combination of settings; 'breakeven list' shows the variants",
                                 experiment.name));
  }

  plan.warnings = unused_axes(experiment, plan);
  plan.record = {{"name", experiment.name},
                 {"workload", description.name},
                 {"title", experiment.title},
                 {"description", experiment.description},
                 {"scale", name_of(experiment.scale)},
                 {"policy", experiment.policy},
                 {"figure", experiment.figure},
                 {"claims", experiment.claims},
                 {"targets", experiment.targets},
                 {"series", series_records}};
  // Only what is measured counts, so that a folder still takes the experiment after a change of its texts or rules.
  const Json measured = Json::array({name_of(experiment.scale), experiment.policy, known});
  plan.record["fingerprint"] =
      checksum(json_text(measured) + input_stamp(plan.groups, context) + description.source_checksum);
  if (std::exchange(experiment.is_only_for_claims, false))
    plan.record["cut_from"] = make_plan(experiment, arguments, context).record.at("fingerprint");
  return plan;
}

Admission::Admission(const Json& machine, Context context, int tenants)
    : context_(std::move(context)),
      gpu_obstacle_(gpu_obstacle(machine)),
      host_bytes_(usable_memory_share * static_cast<double>(available_memory()) / tenants),
      device_bytes_(gpu_obstacle_.empty()
                        ? usable_memory_share * machine.at("gpu").at("free_bytes").get<double>() / tenants
                        : 0) {}

std::string Admission::obstacle(const Case& c) const {
  if (needs_gpu(c) && !gpu_obstacle_.empty()) return gpu_obstacle_;
  if (c.reads_as_given() && (c.dataset.repeats > 1 || c.number(head_axis_name) > 0))
    return "reads=given takes the whole input, once";
  const Dataset* dataset = c.workload->description().find_dataset(c.dataset.base);
  for (const std::string& reason : {dataset == nullptr ? "" : dataset->obstacle, c.workload->obstacle(c),
                                    c.variant->obstacle ? c.variant->obstacle() : ""}) {
    if (!reason.empty()) return reason;
  }
  const auto too_much = [](const char* memory, double needed, double free) {
    return fmt::format("needs {} of {} memory; {} is available", format_bytes(needed), memory, format_bytes(free));
  };
  const Estimate estimate = c.workload->estimate(c, context_);
  const double host_bytes = estimate.input_bytes + estimate.host_bytes;
  if (host_bytes > host_bytes_) return too_much("host", host_bytes, host_bytes_);
  return estimate.device_bytes > device_bytes_ ? too_much("GPU", estimate.device_bytes, device_bytes_) : "";
}

std::vector<std::vector<Case>> Admission::batches(const std::vector<Case>& group) const {
  std::vector<std::vector<Case>> batches;
  Estimate held;
  for (const Case& c : group) {
    const Estimate own = c.workload->estimate(c, context_);
    held.input_bytes = std::max(held.input_bytes, own.input_bytes);
    held.host_bytes += own.host_bytes;
    held.device_bytes += own.device_bytes;
    if (batches.empty() || held.input_bytes + held.host_bytes > host_bytes_ || held.device_bytes > device_bytes_) {
      batches.emplace_back();
      held = own;
    }
    batches.back().push_back(c);
  }
  return batches;
}

double forecast_seconds(const Case& c, std::size_t group_size, const Policy& policy, const Context& context) {
  constexpr double turn_overhead = 1e-3;
  const double start_up = c.backend() == Backend::cuda ? 1 : 0.05;
  const Estimate estimate = c.workload->estimate(c, context);
  // Verification, phases, and about one for poisoning and checking.
  const double untimed_runs = estimate.trains ? 0.3 : 3;
  const double each =
      std::min(estimate.repetition_seconds, estimate.trains ? policy.training_budget : INFINITY) + turn_overhead;
  const double repeating = std::clamp(policy.budget, static_cast<double>(policy.min_repetitions) * each,
                                      static_cast<double>(policy.max_repetitions) * each);
  const double loading = (start_up + estimate.load_seconds) / static_cast<double>(group_size);
  const double for_energy = policy.energy && c.backend() == Backend::cuda ? 3 + each : 0;
  return static_cast<double>(policy.processes) * (loading + untimed_runs * each + repeating + for_energy);
}

}  // namespace breakeven
