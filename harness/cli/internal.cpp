// The commands that the harness starts for itself.
#include "harness/cli/commands.hpp"
#include "harness/measure/outside.hpp"
#include "harness/measure/ranks.hpp"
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

}  // namespace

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
