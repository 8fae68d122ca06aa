// The commands that the harness starts for itself.
#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/measure/json.hpp"
#include "harness/measure/ranks.hpp"
#include "harness/measure/timing/outside.hpp"
#include "harness/stats/break_even.hpp"
#include "harness/sweep/worker.hpp"

namespace breakeven {
namespace {

class WorkerCommand final : public Command {
 public:
  explicit WorkerCommand(const Workloads& workloads) : workloads_(workloads) {}

  Usage usage() override { return {.name = "worker"}; }

  int run() override {
    serve_job(workloads_);
    return exit_code::done;
  }

 private:
  const Workloads& workloads_;
};

class RequestCommand final : public Command {
 public:
  using Serve = void (*)(const Workloads&, const std::filesystem::path&);

  RequestCommand(std::string name, Serve serve, const Workloads& workloads)
      : name_(std::move(name)), serve_(serve), workloads_(workloads) {}

  Usage usage() override { return {.name = name_, .options = {{"request", &request_, "", "FILE", true}}}; }

  int run() override {
    serve_(workloads_, request_);
    return exit_code::done;
  }

 private:
  std::string name_;
  Serve serve_;
  const Workloads& workloads_;
  std::string request_;
};

/// Tells the report where the GPU wins, so that it follows the same code as `advise`. `points` is a JSON array with an
/// entry for each size, such as {"cpu": [2, 1.9, 2.1], "gpu": [1, 0.9, 1.1]}: the seconds' median and its interval.
class BreakEvenCommand final : public Command {
 public:
  Usage usage() override { return {.name = "break-even", .options = {{"points", &points_, "", "JSON", true}}}; }

  int run() override {
    const auto estimate = [](const Json& seconds) {
      return MedianEstimate{seconds.at(0), seconds.at(1), seconds.at(2)};
    };
    std::vector<SizePoint> points;
    std::vector<bool> leads;
    for (const Json& point : Json::parse(points_)) {
      // With its place as a point's size, the answer names places too.
      points.push_back({static_cast<double>(points.size()), estimate(point.at("cpu")), estimate(point.at("gpu"))});
      leads.push_back(points.back().gpu_leads());
    }
    const BreakEven found = find_break_even(points);
    fmt::print("{}\n",
               Json{{"kind", name_of(found.kind)}, {"low", found.low}, {"high", found.high}, {"leads", leads}}.dump());
    return exit_code::done;
  }

 private:
  std::string points_;
};

}  // namespace

std::unique_ptr<Command> make_break_even_command() { return std::make_unique<BreakEvenCommand>(); }

std::unique_ptr<Command> make_worker_command(const Invocation& invocation) {
  return std::make_unique<WorkerCommand>(invocation.workloads);
}

std::unique_ptr<Command> make_cold_command(const Invocation& invocation) {
  return std::make_unique<RequestCommand>("cold", serve_cold_request, invocation.workloads);
}

std::unique_ptr<Command> make_rank_command(const Invocation& invocation) {
  return std::make_unique<RequestCommand>("rank", serve_rank_request, invocation.workloads);
}

}  // namespace breakeven
