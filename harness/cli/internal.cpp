// The commands that the harness starts for itself.
#include "harness/cli/commands.hpp"
#include "harness/measure/outside.hpp"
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

class ColdCommand final : public Command {
 public:
  explicit ColdCommand(const Workloads& workloads) : workloads_(workloads) {}

  Usage usage() override { return {.name = "cold", .options = {{"request", &request_, "", "FILE", true}}}; }

  int run() override {
    serve_cold_request(workloads_, request_);
    return exit_code::done;
  }

 private:
  const Workloads& workloads_;
  std::string request_;
};

}  // namespace

std::unique_ptr<Command> make_worker_command(const Invocation& invocation) {
  return std::make_unique<WorkerCommand>(invocation.workloads);
}

std::unique_ptr<Command> make_cold_command(const Invocation& invocation) {
  return std::make_unique<ColdCommand>(invocation.workloads);
}

}  // namespace breakeven
