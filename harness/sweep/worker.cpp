#include "harness/sweep/worker.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <numeric>

#include "harness/measure/gpu_monitor.hpp"
#include "harness/measure/machine.hpp"
#include "harness/measure/measurement.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/gpu.hpp"
#include "harness/runtime/process.hpp"
#include "harness/runtime/random.hpp"
#include "harness/runtime/system.hpp"
#include "harness/sweep/channel.hpp"

namespace breakeven {
namespace {

/// Takes its peers along if the supervisor dies, even by kill -9.
void die_with_supervisor() {
  if (getpgrp() != getpid()) throw InputError("'worker' is for the supervisor to start");
  std::signal(SIGTERM, [](int) { kill(0, SIGKILL); });
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  prctl(PR_SET_NAME, "breakeven-work");
}

/// Waits for the supervisor's answer, so that it never writes files or prints while something is timed.
void tell(Channel& channel, const Json& message) {
  channel.send(message);
  if (!channel.receive()) throw std::runtime_error("the supervisor is gone");
}

class GroupJob {
 public:
  GroupJob(const Workloads& workloads, const Json& job, Channel& channel)
      : channel_(channel), context_(job.at("context")), policy_(job.at("policy")), random_(context_.seed) {
    for (const Json& id : job.at("cases")) entries_.push_back({parse_case(workloads, id.get<std::string>())});
  }

  void run() {
    try {
      input_ = entries_.front().c.workload->load(entries_.front().c, context_);
    } catch (const InputError& error) {
      return tell(channel_, {{"event", "bad input"}, {"message", error.what()}});
    }
    tell(channel_, {{"event", "loaded"}, {"checksum", input_->checksum()}});

    std::vector<std::size_t> open(entries_.size());
    std::iota(open.begin(), open.end(), 0);
    while (!open.empty()) {
      for (std::size_t i = open.size(); i > 1; --i) std::swap(open[i - 1], open[random_.below(i, draws_++)]);
      std::erase_if(open, [this](std::size_t index) { return take_turn(index); });
    }
  }

 private:
  struct Entry {
    Case c;
    std::optional<Measurement> measurement;
    double throttled_turns = 0;
  };

  /// True once the case is finished.
  bool take_turn(std::size_t index) {
    tell(channel_, {{"event", "turn"}, {"case", index}});
    Entry& entry = entries_[index];
    const bool uses_gpu = entry.c.backend() == Backend::cuda;
    if (uses_gpu && !monitor_) {
      if (const std::string obstacle = gpu::select(context_.device); !obstacle.empty())
        throw std::runtime_error(obstacle);
      monitor_.emplace();
    }
    if (!entry.measurement) entry.measurement.emplace(make_runner(entry.c, *input_, context_, policy_), policy_);

    std::optional<Result> result = entry.measurement->take_turn();
    if (uses_gpu) {
      gpu::synchronize();  // a fault must show in the turn that caused it
      entry.throttled_turns += monitor_->throttled().value_or(false) ? 1 : 0;
    }
    if (!result) return false;

    if (uses_gpu) note_gpu_state(entry, *result);
    if (entry.c.threads() > usable_threads()) {
      result->add_note(fmt::format("{} threads shared {} cores", entry.c.threads(), usable_threads()));
    }
    entry.measurement.reset();
    tell(channel_, {{"event", "result"}, {"case", index}, {"result", *result}});
    return true;
  }

  void note_gpu_state(const Entry& entry, Result& result) const {
    if (monitor_->throttled().has_value()) result.work.counters["gpu_throttled_turns"] = entry.throttled_turns;
    if (entry.throttled_turns > 0) result.add_note("warning: the GPU was throttled");
    const std::optional<unsigned> others = monitor_->other_processes();
    if (others) result.work.counters["gpu_other_processes"] = *others;
    if (others.value_or(0) > 0) result.add_note("warning: other processes held the GPU");
  }

  Channel& channel_;
  Context context_;
  Policy policy_;
  CounterRandom random_;
  std::uint64_t draws_ = 0;
  std::optional<GpuMonitor> monitor_;
  std::unique_ptr<Input> input_;
  std::vector<Entry> entries_;
};

}  // namespace

void serve_job(const Workloads& workloads) {
  die_with_supervisor();
  fcntl(Process::channel_descriptor, F_SETFD, FD_CLOEXEC);
  Channel channel{Descriptor(Process::channel_descriptor)};
  const std::optional<Json> job = channel.receive();
  if (!job) throw InputError("'worker' is for the supervisor to start");

  // Outlives the report of a failure, since taking a broken case apart could hang or crash.
  std::optional<GroupJob> group;
  try {
    if (job->at("task") == "group") {
      group.emplace(workloads, *job, channel).run();
    } else {
      const Json machine = describe_machine(job->at("device"));
      const Json ceilings = job->at("task") == "ceilings" ? measure_ceilings(machine, job->at("scale")) : Json();
      tell(channel, {{"event", "answer"}, {"machine", machine}, {"ceilings", ceilings}});
    }
  } catch (const std::bad_alloc&) {
    tell(channel, {{"event", "failure"}, {"message", "ran out of host memory"}});
  } catch (const std::exception& error) {
    tell(channel, {{"event", "failure"}, {"message", error.what()}});
  }
}

}  // namespace breakeven
