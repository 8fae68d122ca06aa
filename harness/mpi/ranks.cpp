#include "harness/mpi/ranks.hpp"

#include <fmt/format.h>

#include "harness/measure/command.hpp"
#include "harness/measure/ranks.hpp"
#include "harness/mpi/message.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven {
namespace {

/// A note such as "ranks shared one host and 2 GPUs", which the figures repeat.
std::string describe_sharing(const World& world, const RankPlacement& placement) {
  Names shared;
  const auto add = [&](int users, int count, const char* what) {
    if (users > count) shared.push_back(count == 1 ? fmt::format("one {}", what) : fmt::format("{} {}s", count, what));
  };
  add(world.size(), placement.hosts, "host");
  add(placement.gpu_ranks, placement.gpus, "GPU");
  return shared.empty() ? "" : "ranks shared " + join(shared, " and ");
}

double time_step(const World& world, const RankWork& work) {
  world.barrier();
  const double start = now_seconds();
  work.step();
  world.barrier();
  return now_seconds() - start;
}

}  // namespace

void run_or_abort(const World& world, const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    std::fflush(stdout);
    const std::string rank = world.rank() > 0 ? fmt::format("rank {}: ", world.rank()) : "";
    fmt::print(stderr, "breakeven: {}{}\n", rank, error.what());
    world.abort(dynamic_cast<const InputError*>(&error) != nullptr ? exit_code::bad_input : exit_code::case_failed);
  }
}

OutsideRequest::Answer time_on_ranks(const World& world, const OutsideRequest& request, const RankPlacement& placement,
                                     const RankWork& work) {
  OutsideRequest::Answer answer{.counters = {{"hosts", placement.hosts}, {"gpus", placement.gpus}},
                                .note = describe_sharing(world, placement)};
  if (placement.gpus > 0) answer.counters[ranks_a_gpu_counter] = 1.0 * placement.gpu_ranks / placement.gpus;
  RequestedCapture capture(request, placement.has_gpu, world.rank(), [&] { world.barrier(); });
  if (request.c.scope == Scope::cold) {
    capture.start();
    time_step(world, work);
    answer.finished_at = now_seconds();
    capture.stop();
    return answer;
  }

  work.reset();
  time_step(world, work);
  work.reset();
  {
    PhaseRecorder recorder;
    time_step(world, work);
    answer.phases = recorder.totals();
  }

  const double start = now_seconds();
  for (bool is_last = false; !is_last;) {
    // The ranks' clocks differ, so rank 0 decides for all.
    is_last = broadcast(world, !request.wants_more(answer.seconds.size() + 1, now_seconds() - start));
    work.reset();
    if (is_last) {
      work.poison();
      capture.start();
    }
    answer.seconds.push_back(time_step(world, work));
  }
  capture.stop();
  return answer;
}

}  // namespace breakeven
