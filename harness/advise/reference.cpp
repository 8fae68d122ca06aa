#include "harness/advise/reference.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/measure/ceilings.hpp"
#include "harness/runtime/error.hpp"
#include "harness/store/stored_run.hpp"

namespace breakeven {
namespace {

/// Another machine's GPU, on other data: an estimated lead counts only beyond this factor.
constexpr double doubt = 1.5;

std::optional<Case> tuned_gpu_case(const StoredCase& stored, const Workloads& workloads, const Workload& workload) try {
  if (!stored.is_timed() || stored.is_disturbed() || !stored.id.starts_with(workload.description().name + ":cuda:"))
    return std::nullopt;
  Case c = parse_case(workloads, stored.id);
  return c.variant->kind == Variant::Kind::tuned ? std::optional(c) : std::nullopt;
} catch (const InputError&) {
  return std::nullopt;  // of a build with other variants or axes
}

double median_seconds(const StoredCase& stored) {
  std::vector<double> all;
  for (const auto& process : stored.processes) all.insert(all.end(), process.begin(), process.end());
  return median_of(all);
}

}  // namespace

ReferenceGpu::ReferenceGpu(const std::filesystem::path& folder, const Workloads& workloads, const Workload& workload) {
  const std::string& axis = workload.description().size_axis()->name;
  const bool counts_bytes = workload.description().size_axis()->kind == Axis::Kind::bytes;
  struct RunSweeps {
    Json record;
    std::map<std::string, Sweep> by_id;
  };
  std::vector<RunSweeps> runs;
  for (const StoredRun& run : read_stored_runs(folder)) {
    std::map<std::string, Sweep>& by_id = runs.emplace_back(RunSweeps{run.record}).by_id;
    for (const StoredCase& stored : run.cases) {
      std::optional<Case> c = tuned_gpu_case(stored, workloads, workload);
      // A real set is swept by repeating it.
      const double size = !c ? 0 : c->values.contains(axis) ? c->number(axis) : counts_bytes ? stored.bytes : 0;
      if (size == 0 || stored.bytes == 0) continue;
      // Training runs differ in length, so their time is kept for one item.
      const double seconds = median_seconds(stored) / (workload.estimate(*c, {}).trains ? stored.items : 1);
      c->values.erase(axis);
      c->dataset.repeats = 1;
      by_id.try_emplace(c->id(), Sweep{*c}).first->second.points[size] = {stored.id, seconds,
                                                                          stored.items / stored.bytes};
    }
    std::erase_if(by_id, [](const auto& entry) { return entry.second.points.size() < 2; });
  }
  // The run with the most sweeps counts. Another adds only the sweeps that this one lacks, and only for the same GPU.
  std::erase_if(runs, [](const RunSweeps& run) { return run.by_id.empty(); });
  std::ranges::stable_sort(runs, std::greater(), [](const RunSweeps& run) { return run.by_id.size(); });
  for (RunSweeps& run : runs) {
    const Json& machine = run.record.at("machine");
    if (sweeps_.empty()) {
      machine_ = machine;
      ceilings_ = run.record.at("ceilings");
    }
    if (machine.at("gpu").at("name") != machine_.at("gpu").at("name")) continue;
    for (const Sweep& known : sweeps_) run.by_id.erase(known.sizeless.id());
    for (auto& entry : run.by_id) sweeps_.push_back(std::move(entry.second));
  }
  if (sweeps_.empty()) {
    throw InputError(fmt::format("{}: no run there has timed {} on a GPU at two values of '{}'", folder.string(),
                                 workload.description().name, axis));
  }
}

bool ReferenceGpu::covers(Scope scope) const {
  return std::ranges::any_of(sweeps_, [&](const Sweep& sweep) { return sweep.sizeless.scope == scope; });
}

/// Straight between the measured sizes and beyond the largest, and level below the smallest.
double ReferenceGpu::Sweep::seconds_at(double size) const {
  auto above = points.lower_bound(size);
  if (above == points.begin()) return above->second.seconds;
  if (above == points.end()) --above;
  const auto below = std::prev(above);
  const double slope = (above->second.seconds - below->second.seconds) / (above->first - below->first);
  return above->second.seconds + (size > above->first ? std::max(slope, 0.0) : slope) * (size - above->first);
}

const ReferenceGpu::Point& ReferenceGpu::Sweep::nearest(double size) const {
  return std::ranges::min_element(points, {}, [&](const auto& point) { return std::abs(std::log(point.first / size)); })
      ->second;
}

/// That which does the most similar job; then that whose data is as dense in items, to a factor of three; then that
/// which reaches the size, or comes nearest to a factor of four; then that with the fewest other values; then the
/// longest.
const ReferenceGpu::Sweep* ReferenceGpu::most_alike(Setup setup, const Case& input, const Trial& trial) const {
  const Work& work = trial.timings.front().work;
  const double items_a_byte = static_cast<double>(work.items + 1) / static_cast<double>(work.bytes + 1);
  const auto distance = [&](const Sweep& sweep) {
    const auto differs = [&](const auto& entry) {
      const auto own = input.values.find(entry.first);
      const Value usual = input.workload->description().find_axis(entry.first)->default_value(Scale::quick);
      return entry.second != (own == input.values.end() ? usual : own->second);
    };
    const auto changes_job = [&](const auto& entry) {
      return differs(entry) && input.workload->description().find_axis(entry.first)->role == Axis::Role::setting;
    };
    const double reached = std::clamp(trial.size, sweep.points.begin()->first, sweep.points.rbegin()->first);
    return std::tuple(
        std::ranges::count_if(sweep.sizeless.values, changes_job),
        std::floor(std::abs(std::log(sweep.nearest(trial.size).items_a_byte / items_a_byte)) / std::log(3)),
        std::ceil(std::abs(std::log2(reached / trial.size)) / 2),
        std::ranges::count_if(sweep.sizeless.values, differs) +
            (sweep.sizeless.dataset.base == input.dataset.base ? 0 : 1),
        -std::ssize(sweep.points));
  };
  const Sweep* best = nullptr;
  for (const Sweep& sweep : sweeps_) {
    if (Setup::of(sweep.sizeless) == setup && (best == nullptr || distance(sweep) < distance(*best))) best = &sweep;
  }
  return best;
}

void ReferenceGpu::estimate(const Case& input, Trial& trial) const {
  for (const Setup setup : setups) {
    const Timing* cpu = trial.fastest_cpu(setup);
    const Sweep* sweep = cpu == nullptr ? nullptr : most_alike(setup, input, trial);
    if (sweep == nullptr) continue;
    // What the CPU reads and writes once must cross the bus, and its files stay. Training goes over its data many
    // times.
    Work work = cpu->work;
    work.traffic.to_device = std::exchange(work.traffic.host_read, 0);
    work.traffic.from_device = std::exchange(work.traffic.host_write, 0);
    if (input.workload->estimate(input, {}).trains) work.traffic = {};
    double seconds = sweep->seconds_at(trial.size);
    if (input.workload->estimate(sweep->sizeless, {}).trains) seconds *= static_cast<double>(work.items);
    // The user's output may be larger than that of the sweep's data.
    const std::optional<Floor> floor = find_floor(sweep->sizeless, work.traffic, ceilings_.get<Ceilings>());
    // A command moves nothing while it starts, which takes nearly all the time of its smallest size.
    const double start = setup.scope == Scope::command ? sweep->seconds_at(0) : 0;
    if (floor && setup.scope != Scope::resident) seconds = std::max(seconds, start + floor->seconds / work.input_share);
    trial.timings.push_back({.case_id = sweep->nearest(trial.size).case_id,
                             .backend = Backend::cuda,
                             .setup = setup,
                             .seconds = {seconds, seconds / doubt, seconds * doubt},
                             .work = work,
                             .host_bytes = cpu->host_bytes});
  }
}

}  // namespace breakeven
