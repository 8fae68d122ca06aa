#include <fmt/format.h>

#include "harness/cli/options/case_options.hpp"
#include "harness/measure/machine.hpp"
#include "harness/sweep/supervisor.hpp"
#include "harness/tool/flags.hpp"

namespace breakeven {
namespace {

void set_availability(Json& entry, const std::string& obstacle) {
  entry["available"] = obstacle.empty();
  entry["obstacle"] = obstacle;
}

Json listing_of(const Workload& workload, const std::vector<Experiment>& experiments, const std::string& no_gpu) {
  const Description& description = workload.description();
  Json listing = describe_workload(description);
  for (std::size_t i = 0; i < description.variants.size(); ++i) {
    const Variant& variant = description.variants[i];
    const bool lacks_gpu = variant.backend == Backend::cuda && !no_gpu.empty();
    set_availability(listing["variants"][i], lacks_gpu ? no_gpu : variant.obstacle ? variant.obstacle() : "");
  }
  for (const Dataset& dataset : description.datasets) {
    listing["datasets"].push_back({{"name", dataset.name}, {"help", dataset.help}, {"generated", dataset.generated}});
    set_availability(listing["datasets"].back(), dataset.obstacle);
  }
  listing["experiments"] = Json::array();
  for (const Experiment& experiment : experiments) {
    if (experiment.workload != &workload) continue;
    listing["experiments"].push_back({{"name", experiment.name}, {"title", experiment.title}});
  }
  return listing;
}

void print_listing(const Json& workload) {
  const auto text = [](const Json& entry, const char* key) { return entry.at(key).get<std::string>(); };
  const auto unavailable = [&](const Json& entry) {
    return entry.at("available") ? "" : "  [cannot run here: " + text(entry, "obstacle") + "]";
  };
  fmt::print("{}: {}\n\n  Variants\n", text(workload, "name"), text(workload, "title"));
  for (const Json& variant : workload.at("variants")) {
    fmt::print("    {:<5}{:<21}{}\n{:30}scopes: {}{}\n", text(variant, "backend"), text(variant, "name"),
               text(variant, "help"), "", join(variant.at("scopes")), unavailable(variant));
  }
  fmt::print("\n  Axes, with their defaults (three are for smoke, quick and paper)\n");
  for (const Json& axis : workload.at("axes")) {
    const std::string words = text(axis, "kind") == "word" ? ": " + join(axis.at("words")) : "";
    fmt::print("    {:<17}{:<21}{}{}\n", text(axis, "name"), join(axis.at("defaults")), text(axis, "help"), words);
  }
  fmt::print("\n  Data sets\n");
  for (const Json& dataset : workload.at("datasets")) {
    fmt::print("    {:<29} {}{}\n", text(dataset, "name"), text(dataset, "help"), unavailable(dataset));
  }
  fmt::print("\n  Experiments\n");
  for (const Json& experiment : workload.at("experiments")) {
    fmt::print("    {:<26}{}\n", text(experiment, "name"), text(experiment, "title"));
  }
}

class ListCommand final : public Command {
 public:
  explicit ListCommand(const Workloads& workloads) : workloads_(workloads) {}

  Usage usage() override {
    return {"list",
            "Show the workloads, variants, axes, data sets and experiments, and what can run here",
            "breakeven list --json",
            {{"--json", &json_, "Print JSON"}, device_option(device_)}};
  }

  int run() override {
    const std::string no_gpu = gpu_obstacle(probe_machine(parse_device(device_)));
    const std::vector<Experiment> experiments = shipped_experiments(workloads_, Scale::quick);
    Json listings = Json::array();
    for (const auto& workload : workloads_) listings.push_back(listing_of(*workload, experiments, no_gpu));
    if (json_) {
      fmt::print("{}\n", json_text({{"workloads", listings}}, 2));
    } else {
      std::for_each(listings.begin(), listings.end(), print_listing);
    }
    return exit_code::done;
  }

 private:
  const Workloads& workloads_;
  bool json_ = false;
  std::string device_ = "0";
};

}  // namespace

std::unique_ptr<Command> make_list_command(const Invocation& invocation) {
  return std::make_unique<ListCommand>(invocation.workloads);
}

}  // namespace breakeven
