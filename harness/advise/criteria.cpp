#include "harness/advise/criteria.hpp"

#include <fmt/format.h>

#include "harness/runtime/quantity.hpp"

namespace breakeven {
namespace {

constexpr Setup resident{Scope::resident};
constexpr Setup pinned{Scope::end_to_end};

struct Finding {
  bool is_met;
  double value;
  std::string text;
  bool rests_on_times = true;
};
using Judge = std::optional<Finding> (*)(const Trial&, const Hardware&);

std::string times(double ratio) { return ratio < 100 ? fmt::format("{:.3g}", ratio) : fmt::format("{:.0f}", ratio); }

/// What the end-to-end case sends and fetches, at the bus's measured speed.
struct Transfers {
  double bytes;
  double one_after_the_other;
  double side_by_side;
};

std::optional<Transfers> transfers_of(const Trial& trial, const Ceilings& ceilings) {
  const Timing* gpu = trial.fastest(pinned, Backend::cuda);
  if (gpu == nullptr || gpu->work.traffic.to_device == 0 || !ceilings.contains("both_ways")) return std::nullopt;
  const double in = gpu->work.traffic.to_device / gpu->work.input_share;
  const double out = gpu->work.traffic.from_device / gpu->work.input_share;
  const double up = in / ceilings.at("host_to_device");
  const double down = out / ceilings.at("device_to_host");
  return Transfers{in + out, up + down, std::max({up, down, std::min(in, out) / ceilings.at("both_ways")})};
}

std::optional<Finding> scales_on_the_cpu(const Trial& trial, const Hardware& /*hardware*/) {
  for (const Setup setup : {resident, pinned}) {
    const Timing* one = trial.fastest(setup, Backend::seq);
    const Timing* all = trial.fastest(setup, Backend::omp);
    if (one == nullptr || all == nullptr || all->threads == 1) continue;
    const double speed_up = one->seconds.median / all->seconds.median;
    return Finding{speed_up >= (all->threads + 1) / 2.0, speed_up,
                   fmt::format("{} threads are {} times as fast as one", all->threads, times(speed_up))};
  }
  return std::nullopt;
}

std::optional<Finding> suits_the_gpu(const Trial& trial, const Hardware& /*hardware*/) {
  if (trial.fastest_cpu(resident) == nullptr || trial.fastest(resident, Backend::cuda) == nullptr) return std::nullopt;
  const SizePoint point = point_of(trial, resident);
  return Finding{point.gpu_leads(), point.gpu_speed_up(),
                 fmt::format("without transfers, the GPU is {} times as fast as the CPU", times(point.gpu_speed_up()))};
}

std::optional<Finding> outlasts_the_transfer(const Trial& trial, const Hardware& hardware) {
  const auto transfers = transfers_of(trial, hardware.ceilings);
  const Timing* cpu = trial.fastest_cpu(pinned);
  if (!transfers || cpu == nullptr) return std::nullopt;
  const double ratio = cpu->seconds.median / transfers->side_by_side;
  return Finding{ratio > 1, ratio,
                 fmt::format("the CPU takes {}, {} times the bus's {}", format_seconds(cpu->seconds.median),
                             times(ratio), format_seconds(transfers->side_by_side))};
}

std::optional<Finding> fits_the_gpu(const Trial& trial, const Hardware& hardware) {
  const auto transfers = transfers_of(trial, hardware.ceilings);
  if (!transfers) return std::nullopt;
  const double share = transfers->bytes / hardware.free_gpu_bytes;
  return Finding{share <= 1, share,
                 fmt::format("input and output take {} of the {} that are free", format_bytes(transfers->bytes),
                             format_bytes(hardware.free_gpu_bytes)),
                 false};
}

std::optional<Finding> overlaps(const Trial& trial, const Hardware& hardware) {
  const auto transfers = transfers_of(trial, hardware.ceilings);
  const Timing* kernels = trial.fastest(resident, Backend::cuda);
  if (!transfers || kernels == nullptr) return std::nullopt;
  const double whole = trial.fastest(pinned, Backend::cuda)->seconds.median;
  const double in_turn = transfers->one_after_the_other + kernels->seconds.median;
  // Where one part dwarfs the others, there is little to hide: coming close to that part is enough.
  const double slowest = std::max(transfers->side_by_side, kernels->seconds.median);
  return Finding{
      whole <= std::max(0.9 * in_turn, 1.15 * slowest), whole / in_turn,
      fmt::format("end to end takes {}; upload, kernels and download in turn would take {}, and the slowest alone {}",
                  format_seconds(whole), format_seconds(in_turn), format_seconds(slowest))};
}

}  // namespace

std::vector<Criterion> judge_criteria(const Trials& trials, const Hardware& hardware) {
  std::vector<Criterion> criteria;
  const auto add = [&](const char* name, const char* question, Judge judge) {
    Criterion best{name, question};
    for (const Trial& trial : trials) {
      const std::optional<Finding> found = trial.size > best.size ? judge(trial, hardware) : std::nullopt;
      if (!found) continue;
      const bool is_disturbed = found->rests_on_times && (trial.is_disturbed(resident) || trial.is_disturbed(pinned));
      best = is_disturbed ? Criterion{.name = name, .question = question, .size = trial.size, .is_disturbed = true}
                          : Criterion{name, question, found->is_met, found->value, trial.size, found->text};
    }
    criteria.push_back(best);
  };
  add("parallel", "Does it run in parallel on the CPU at little cost?", scales_on_the_cpu);
  add("simd", "Does it suit thousands of threads in lockstep?", suits_the_gpu);
  add("transfer", "Does the CPU take longer than the transfers?", outlasts_the_transfer);
  add("memory", "Does the data fit into the GPU's memory?", fits_the_gpu);
  add("overlap", "Do transfers and kernels overlap?", overlaps);
  return criteria;
}

}  // namespace breakeven
