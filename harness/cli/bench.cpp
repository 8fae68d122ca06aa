#include <fmt/format.h>

#include "harness/cli/options/case_options.hpp"
#include "harness/measure/machine.hpp"
#include "harness/measure/timing/google_benchmark.hpp"

namespace breakeven {
namespace {

class BenchCommand final : public Command {
 public:
  explicit BenchCommand(const Workloads& workloads) : workloads_(workloads) {}

  Usage usage() override {
    std::vector<Option> options = cases_.selecting();
    options.push_back({"target", &target_, "A workload, a case id, or an experiment file or name", "TARGET", true});
    for (const Option& option : cases_.common()) options.push_back(option);
    return {"bench", "Run verified cases as Google Benchmarks; it takes that library's --benchmark_* flags",
            "breakeven bench recode --set variant=tuned --benchmark_repetitions=5 --benchmark_out=tuned.json", options,
            &flags_};
  }

  int run() override {
    const Context context = cases_.context();
    const std::vector<Plan> plans = cases_.plans(cases_.experiments_named(workloads_, {target_}));
    const Json machine = describe_machine(context.device);
    const bool requirement_met = cases_.requirement_met(machine);
    const Admission admission(machine, context);
    std::vector<Case> runnable;
    for (const Plan& plan : plans) {
      for (const auto& group : plan.groups) {
        for (const Case& c : group) {
          const std::string obstacle = admission.obstacle(c);
          obstacle.empty() ? runnable.push_back(c) : fmt::print(stderr, "{}  skipped  {}\n", c.id(), obstacle);
        }
      }
    }
    const std::size_t failures = run_as_google_benchmarks(runnable, context, flags_);
    if (failures > 0) fmt::print(stderr, "breakeven: {} of the cases were wrong or failed\n", failures);
    return failures == 0 && requirement_met ? exit_code::done : exit_code::case_failed;
  }

 private:
  const Workloads& workloads_;
  CaseOptions cases_;
  std::string target_;
  Names flags_;
};

}  // namespace

std::unique_ptr<Command> make_bench_command(const Invocation& invocation) {
  return std::make_unique<BenchCommand>(invocation.workloads);
}

}  // namespace breakeven
