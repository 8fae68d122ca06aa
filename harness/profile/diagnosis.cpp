#include "harness/profile/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/runtime/quantity.hpp"
#include "harness/store/table.hpp"

namespace breakeven {
namespace {

using Intervals = std::vector<Interval>;
using Kind = Activity::Kind;

constexpr std::size_t most_gaps = 3;
constexpr std::size_t most_kernels = 8;
constexpr double least_gap_share = 0.005;

/// The parts of `span` that none of the intervals covers.
Intervals gaps_in(Intervals intervals, Interval span) {
  std::ranges::sort(intervals, {}, &Interval::start);
  intervals.push_back({span.end, span.end});
  Intervals gaps;
  std::int64_t reached = span.start;
  for (const Interval& each : intervals) {
    const std::int64_t start = std::min(each.start, span.end);
    if (start > reached) gaps.push_back({reached, start});
    reached = std::max(reached, each.end);
  }
  return gaps;
}

std::int64_t covered(const Intervals& intervals, Interval span) {
  std::int64_t length = span.end - span.start;
  for (const Interval& gap : gaps_in(intervals, span)) length -= gap.end - gap.start;
  return length;
}

Intervals joined(Intervals first, const Intervals& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// A timeline's activities by what they are.
struct Sorted {
  struct Phase {
    std::size_t ranges = 0;
    Intervals on_host;
    Intervals on_gpu;
  };

  explicit Sorted(const Timeline& timeline) {
    for (const ProcessTrace& process : timeline) {
      for (const Activity& each : process.activities) add(each, process);
    }
  }

  void add(const Activity& each, const ProcessTrace& process) {
    const Interval interval{each.start, each.end};
    if (each.is_on_gpu()) {
      gpu.push_back(interval);
      if (!each.phase.empty()) phases[each.phase].on_gpu.push_back(interval);
      if (each.crosses_bus()) transfers.push_back(interval);
      if (each.kind == Kind::kernel) kernels[each.name].push_back(interval);
    } else if (each.kind == Kind::call) {
      calls[each.name].push_back(interval);
    } else if (Intervals& thread = threads[{&process, each.track}]; each.name != repetition_range) {
      thread.push_back(interval);
      Phase& phase = phases[each.name];
      phase.on_host.push_back(interval);
      if (phase.ranges++ == 0) phase_order.push_back(each.name);
    }
  }

  /// A phase says more than a call, so it is preferred where it fills half of the gap.
  std::string meanwhile(Interval gap) const {
    std::pair<std::int64_t, std::string> most{(gap.end - gap.start) / 2, ""};
    for (const auto& [name, phase] : phases) most = std::max(most, {covered(phase.on_host, gap), name});
    if (!most.second.empty()) return most.second;
    for (const auto& [name, intervals] : calls) most = std::max(most, {covered(intervals, gap), name});
    return most.second;
  }

  Names phase_order;
  std::map<std::string, Phase> phases;
  std::map<std::string, Intervals> kernels;
  std::map<std::string, Intervals> calls;
  std::map<std::pair<const ProcessTrace*, std::uint64_t>, Intervals> threads;
  Intervals gpu;
  Intervals transfers;
};

std::string time_text(std::int64_t nanoseconds) { return format_seconds(1e-9 * static_cast<double>(nanoseconds)); }

std::string share_text(std::int64_t part, std::int64_t whole) {
  return fmt::format("{:.0f}%", 100 * static_cast<double>(part) / static_cast<double>(whole));
}

std::string tables_of(const Diagnosis& found) {
  const auto cell = [&](std::int64_t time) {
    return time == 0 ? "" : fmt::format("{:>8} {:>4}", time_text(time), share_text(time, found.length));
  };
  std::vector<Names> phases{{"phase", "ranges", "on the host", found.gpu_busy > 0 ? "on the GPU" : "", ""}};
  for (const Diagnosis::Part& each : found.phases)
    phases.push_back({each.name, std::to_string(each.count), cell(each.on_host), cell(each.on_gpu), ""});
  std::vector<Names> kernels{{"kernel", "launches", "time", ""}};
  for (const Diagnosis::Part& each : found.kernels) {
    if (kernels.size() <= most_kernels)
      kernels.push_back({each.name, std::to_string(each.count), cell(each.on_gpu), ""});
  }
  if (found.kernels.size() > most_kernels)
    kernels.push_back({fmt::format("and {} more", found.kernels.size() - most_kernels), "", "", ""});
  return (found.phases.empty() ? "" : text_table(phases) + "\n") +
         (found.kernels.empty() ? "" : text_table(kernels) + "\n");
}

std::string usage_of(const Diagnosis& found) {
  if (found.gpu_busy == 0) {
    if (found.phases.empty()) return "This variant marks no phases\n";
    return fmt::format("Threads: {}, in a phase for {} of the time on average\n", found.threads,
                       share_text(found.thread_busy, found.length));
  }
  const std::string hidden = found.in_transfers == 0
                                 ? "there are no copies between host and GPU"
                                 : fmt::format("{} of {}", share_text(found.hidden_transfers, found.in_transfers),
                                               time_text(found.in_transfers));
  return fmt::format("GPU busy: {} (kernels {}, transfers {})\nTransfer hidden behind kernels: {}\n",
                     share_text(found.gpu_busy, found.length), share_text(found.in_kernels, found.length),
                     share_text(found.in_transfers, found.length), hidden);
}

}  // namespace

Diagnosis diagnose(const Timeline& timeline) {
  const Interval span = span_of(timeline);
  const Sorted sorted(timeline);
  Diagnosis found{.length = span.end - span.start, .threads = sorted.threads.size()};
  for (const std::string& name : sorted.phase_order) {
    const Sorted::Phase& phase = sorted.phases.at(name);
    found.phases.push_back({name, phase.ranges, covered(phase.on_host, span), covered(phase.on_gpu, span)});
  }
  Intervals kernels;
  for (const auto& [name, launches] : sorted.kernels) {
    found.kernels.push_back({name, launches.size(), 0, covered(launches, span)});
    kernels = joined(std::move(kernels), launches);
  }
  std::ranges::stable_sort(found.kernels, std::greater(), &Diagnosis::Part::on_gpu);
  found.gpu_busy = covered(sorted.gpu, span);
  found.in_kernels = covered(kernels, span);
  found.in_transfers = covered(sorted.transfers, span);
  found.hidden_transfers = found.in_kernels + found.in_transfers - covered(joined(kernels, sorted.transfers), span);

  Intervals in_phases;
  for (const auto& [thread, ranges] : sorted.threads) {
    found.thread_busy += covered(ranges, span) / static_cast<std::int64_t>(found.threads);
    in_phases = joined(std::move(in_phases), ranges);
  }
  if (sorted.gpu.empty() && in_phases.empty()) return found;
  Intervals gaps = gaps_in(sorted.gpu.empty() ? in_phases : sorted.gpu, span);
  std::ranges::stable_sort(gaps, {}, [](const Interval& gap) { return gap.start - gap.end; });
  for (const Interval& gap : gaps) {
    const std::int64_t length = gap.end - gap.start;
    if (found.gaps.size() == most_gaps ||
        static_cast<double>(length) < least_gap_share * static_cast<double>(found.length))
      break;
    found.gaps.push_back({gap.start - span.start, length, sorted.meanwhile(gap)});
  }
  return found;
}

std::string diagnosis_text(const Timeline& timeline) {
  const Diagnosis found = diagnose(timeline);
  std::string text = fmt::format("Captured: {}\n\n{}{}", time_text(found.length), tables_of(found), usage_of(found));
  if (!found.phases.empty() || found.gpu_busy > 0) {
    text += fmt::format("Longest gaps {}:{}\n", found.gpu_busy > 0 ? "of the GPU" : "between phases",
                        found.gaps.empty() ? fmt::format(" none of {}% or more", 100 * least_gap_share) : "");
  }
  for (const Diagnosis::Gap& gap : found.gaps) {
    const std::string host = !gap.meanwhile.empty() ? ", while the host was in " + plain_text(gap.meanwhile)
                             : found.gpu_busy > 0   ? ", while the host was mostly outside phases and CUDA calls"
                                                    : "";
    text += fmt::format("  {:>8} from {}{}\n", time_text(gap.length),
                        gap.at == 0 ? "the start" : time_text(gap.at) + " on", host);
  }
  for (const std::string& caution : cautions_of(timeline)) text += fmt::format("Caution: {}\n", caution);
  return text;
}

}  // namespace breakeven
