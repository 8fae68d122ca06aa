#include "harness/sweep/worker.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "harness/measure/machine.hpp"
#include "harness/measure/timing/energy.hpp"
#include "harness/measure/timing/gpu_monitor.hpp"
#include "harness/measure/timing/measurement.hpp"
#include "harness/measure/timing/stops.hpp"
#include "harness/profile/record.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/gpu.hpp"
#include "harness/runtime/host/cores.hpp"
#include "harness/runtime/system.hpp"
#include "harness/sweep/channel.hpp"
#include "harness/tool/notes.hpp"

namespace breakeven {
namespace {

/// Takes its peers along if the supervisor dies, even by kill -9. Only SIGCONT reaches a worker that is paused.
void die_with_supervisor() {
  if (getpgrp() != getpid()) throw InputError("'worker' is for the supervisor to start");
  static const pid_t supervisor = getppid();
  std::signal(SIGTERM, [](int) { kill(0, SIGKILL); });
  count_stops([] {
    if (getppid() != supervisor) kill(0, SIGKILL);
  });
  prctl(PR_SET_PDEATHSIG, SIGCONT);
  prctl(PR_SET_NAME, "breakeven-work");
}

/// Waits for the supervisor's next word, so that it never writes files or prints while something is timed.
Json tell(Channel& channel, const Json& message) {
  channel.send(message);
  const std::optional<Json> answer = channel.receive();
  if (!answer) throw std::runtime_error("the supervisor is gone");
  return *answer;
}

class GroupJob {
 public:
  GroupJob(const Workloads& workloads, const Json& job) : context_(job.at("context")), has_rival_(job.at("has_rival")) {
    const Names ids = job.at("cases");
    for (std::size_t i = 0; i < ids.size(); ++i)
      entries_.push_back({parse_case(workloads, ids[i]), job.at("policies").at(i)});
  }

  /// Gives a turn to each case that the supervisor names, until that ends the process.
  void serve(Channel& channel) {
    try {
      load_input();
    } catch (const InputError& error) {
      tell(channel, {{"event", "bad input"}, {"message", error.what()}});
      return;
    }
    for (Json report = {{"event", "loaded"}, {"checksum", input_->checksum()}};;) {
      const Json order = tell(channel, report);
      Entry& entry = entries_.at(order.at("case"));
      if (entry.c.backend() == Backend::cuda) select_gpu();
      if (order.contains("profile")) {
        const ProfileOrder wanted{percent_decode(order["profile"].get<std::string>()), order.at("verifies")};
        report = {{"event", "profile"}, {"outcome", record_profile(entry.c, *input_, context_, entry.policy, wanted)}};
        continue;
      }
      const std::optional<Result> result = take_turn(entry);
      report = {{"event", "turn"}, {"core", sched_getcpu()}};
      if (result) report["result"] = *result;
      if (entry.measurement) report["attempt"] = entry.measurement->attempt();
    }
  }

 private:
  struct Entry {
    Case c;
    Policy policy;
    std::optional<Measurement> measurement;
    double throttled_turns = 0;
  };

  /// The CUDA context takes as long as many an input, so it is created meanwhile. select_gpu() reports its faults.
  void load_input() {
    std::jthread context;
    if (std::ranges::any_of(entries_, [](const Entry& entry) { return entry.c.backend() == Backend::cuda; }))
      context = std::jthread([this] { gpu::select(context_.device); });
    input_ = entries_.front().c.workload->load(entries_.front().c, context_);
  }

  void select_gpu() {
    if (monitor_) return;
    if (const std::string obstacle = gpu::select(context_.device); !obstacle.empty())
      throw std::runtime_error(obstacle);
    monitor_.emplace();
  }

  std::optional<Result> take_turn(Entry& entry) {
    const bool uses_gpu = entry.c.backend() == Backend::cuda;
    if (!entry.measurement) {
      entry.measurement.emplace(make_runner(entry.c, *input_, context_, entry.policy), entry.policy);
    }

    std::optional<Result> result = entry.measurement->take_turn();
    if (uses_gpu) {
      gpu::synchronize();  // a fault must show in the turn that caused it
      entry.throttled_turns += monitor_->throttled().value_or(false) ? 1 : 0;
    }
    if (!result) return result;

    if (uses_gpu) note_gpu_state(entry, *result);
    // A peer in a process of its own mixes its start and its warm-up with its repetitions.
    if (uses_gpu && entry.policy.energy && !result->samples.empty() && !entry.c.variant->command)
      record_energy(
          *monitor_, [&] { return entry.measurement->runner().run_once(); }, *result);
    if (entry.c.threads() > usable_cores()) {
      result->add_note(fmt::format("{} threads shared {} cores", entry.c.threads(), usable_cores()));
    }
    entry.measurement.reset();
    return result;
  }

  void note_gpu_state(const Entry& entry, Result& result) const {
    if (monitor_->throttled().has_value()) result.work.counters["gpu_throttled_turns"] = entry.throttled_turns;
    if (entry.throttled_turns > 0) result.add_note("warning: the GPU was throttled");
    std::optional<unsigned> others = monitor_->other_processes();
    if (has_rival_ && others.value_or(0) > 0) --*others;
    if (others) result.work.counters["gpu_other_processes"] = *others;
    if (others.value_or(0) > 0) result.add_note("warning: other processes held the GPU");
  }

  Context context_;

  bool has_rival_;
  std::optional<GpuMonitor> monitor_;
  std::unique_ptr<Input> input_;
  std::vector<Entry> entries_;
};

}  // namespace

void serve_job(const Workloads& workloads) {
  die_with_supervisor();
  Channel channel = channel_to_parent();
  const std::optional<Json> job = channel.receive();
  if (!job) throw InputError("'worker' is for the supervisor to start");

  // Outlives the report of a failure, since taking a broken case apart could hang or crash.
  std::optional<GroupJob> group;
  try {
    if (job->at("task") == "group") {
      group.emplace(workloads, *job).serve(channel);
    } else {
      const Json machine = describe_machine(job->at("device"));
      Json ceilings;
      if (job->at("task") == "ceilings")
        ceilings = measure_ceilings(machine, job->at("scale"), percent_decode(job->at("folder").get<std::string>()));
      tell(channel, {{"event", "answer"}, {"machine", machine}, {"ceilings", ceilings}});
    }
  } catch (const std::bad_alloc&) {
    tell(channel, {{"event", "failure"}, {"message", "ran out of host memory"}});
  } catch (const std::exception& error) {
    tell(channel, {{"event", "failure"}, {"message", error.what()}});
  }
}

}  // namespace breakeven
