#include "harness/cli/options/case_options.hpp"

#include <fmt/format.h>

#include "harness/measure/machine.hpp"
#include "harness/python/python_workload.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/hash.hpp"
#include "harness/tool/flags.hpp"

namespace breakeven {

Option scale_option(std::string& text) { return {"--scale", &text, "smoke, quick, paper or large", "SCALE"}; }

Scale parse_scale(const std::string& text) { return parse_enum<Scale>("scale", text, scale_names); }

bool names_a_file(const std::string& target) {
  return target.ends_with(".toml") && (!contains(target, ':') || std::filesystem::exists(target));
}

std::vector<Option> CaseOptions::common() {
  Option scale = scale_option(scale_);
  scale.help += " (default: quick)";
  return {scale,
          {"--seed", &seed_, "Seeds generated data and the order of turns", "N"},
          device_option(device_),
          {"--require", &require_, "With 'cuda': exit 3 if there is no usable GPU", "BACKEND"}};
}

std::vector<Option> CaseOptions::selecting() {
  return {{"--set", &settings_, "Values for backend, variant, scope, dataset or an axis; repeatable", "KEY=V1,V2"},
          {"--input", &input_, "Measure on this file instead of generated data", "PATH"}};
}

Context CaseOptions::context() const {
  if (!require_.empty()) index_of("value of --require", require_, {"cuda"});
  return {.seed = parse_count("--seed", seed_, 0, 0x1p53 - 1), .device = parse_device(device_), .user_input = input_};
}

std::vector<Experiment> CaseOptions::experiments_named(const Workloads& workloads, const Names& targets) const {
  std::vector<Experiment> all;
  for (const std::string& target : targets)
    std::ranges::move(experiments_in(workloads, target), std::back_inserter(all));
  return all;
}

std::vector<Experiment> CaseOptions::experiments_in(const Workloads& workloads, const std::string& target) const {
  if (names_a_file(target)) return read_experiments(target, workloads, scale());
  const auto all_of = [&](const Workload& workload) {
    const Description& description = workload.description();
    return std::vector{Experiment{description.name, &workload, scale(), description.title}};
  };
  if (is_python_file(target) && (!contains(target, ':') || std::filesystem::exists(target)))
    return all_of(find_workload(workloads, target));
  if (target.find(':') != std::string::npos) {
    const Case c = parse_case(workloads, target, scale());
    return {{.name = c.workload->description().name + "-" + checksum(c.id()).substr(0, 8),
             .workload = c.workload,
             .scale = scale(),
             .title = c.id(),
             .selection = selection_of(c)}};
  }
  for (const auto& workload : workloads) {
    if (workload->description().name == target) return all_of(*workload);
  }
  if (std::filesystem::is_regular_file(target)) return read_experiments(target, workloads, scale());
  return {find_shipped(workloads, target, scale()).front()};
}

std::vector<Plan> CaseOptions::plans(const std::vector<Experiment>& experiments) const {
  const Context shared = context();
  std::vector<Plan> plans;
  Names refusals;
  Names warnings;
  for (const Experiment& experiment : experiments) {
    std::optional<Plan> plan;
    try {
      plan = make_plan(experiment, settings_, shared);
    } catch (const InputError& error) {
      if (settings_.empty() && !experiment.is_only_for_claims) throw;
      add_once<std::string>(refusals, error.what());
      warnings.push_back(fmt::format("left out {}: {}", experiment.name, error.what()));
      continue;
    }
    for (const std::string& warning : plan->warnings) add_once(warnings, warning);
    const auto twin = std::ranges::find(plans, plan->name, &Plan::name);
    if (twin == plans.end()) {
      plans.push_back(std::move(*plan));
    } else if (twin->record != plan->record) {
      throw InputError(fmt::format("two different experiments are called '{}'", plan->name));
    }
  }
  if (plans.empty()) throw InputError(join(refusals, "\n"));
  for (const std::string& warning : warnings) fmt::print(stderr, "breakeven: warning: {}\n", warning);
  return plans;
}

bool CaseOptions::requirement_met(const Json& machine) const {
  if (require_.empty() || gpu_obstacle(machine).empty()) return true;
  fmt::print(stderr, "breakeven: --require cuda: {}\n", gpu_obstacle(machine));
  return false;
}

std::vector<Experiment> find_shipped(const Workloads& workloads, std::string name, Scale scale) {
  std::vector<Experiment> found = shipped_experiments(workloads, scale);
  Names valid;
  for (const auto& workload : workloads) valid.push_back(workload->description().name);
  for (const Experiment& experiment : found) valid.push_back(experiment.name);
  std::replace(name.begin(), name.end(), '/', '-');
  index_of("workload or experiment", name, valid);
  std::erase_if(found, [&](const Experiment& experiment) {
    return experiment.name != name && experiment.workload->description().name != name;
  });
  if (found.empty()) throw InputError(fmt::format("the workload {} comes with no experiment", name));
  return found;
}

}  // namespace breakeven
