#include "harness/trace/timeline.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <unordered_map>

#include "harness/runtime/names.hpp"
#include "harness/runtime/quantity.hpp"

namespace breakeven {
namespace {

constexpr Interval no_span{std::numeric_limits<std::int64_t>::max(), std::numeric_limits<std::int64_t>::min()};

Interval covering(Interval a, Interval b) { return {std::min(a.start, b.start), std::max(a.end, b.end)}; }

}  // namespace

void ProcessTrace::arrange() {
  std::ranges::stable_sort(activities, {}, [](const Activity& each) { return std::pair(each.start, -each.end); });
  std::map<std::uint64_t, std::vector<const Activity*>> open_ranges;
  std::unordered_map<std::uint64_t, const Activity*> range_of_link;
  for (const Activity& each : activities) {
    if (each.is_on_gpu()) continue;
    std::vector<const Activity*>& open = open_ranges[each.track];
    while (!open.empty() && open.back()->end <= each.start) open.pop_back();
    if (each.kind == Activity::Kind::range) {
      open.push_back(&each);
    } else if (!open.empty() && open.back()->name != repetition_range) {
      range_of_link[each.link] = open.back();
    }
  }
  for (Activity& each : activities) {
    const auto range = range_of_link.find(each.link);
    if (!each.is_on_gpu() || range == range_of_link.end()) continue;
    each.phase = range->second->name;
    each.batch = range->second->batch;
  }
}

Interval span_of(const ProcessTrace& process) {
  Interval span = no_span;
  for (const Activity& each : process.activities) {
    if (each.kind == Activity::Kind::range && each.name == repetition_range)
      span = covering(span, {each.start, each.end});
  }
  return span;
}

Interval span_of(const Timeline& timeline) {
  Interval span = no_span;
  for (const ProcessTrace& process : timeline) span = covering(span, span_of(process));
  return span;
}

void align_clocks(Timeline& timeline) {
  std::map<std::string, std::int64_t> first_start;
  for (const ProcessTrace& process : timeline) {
    std::int64_t& start = first_start.try_emplace(process.clock, no_span.start).first->second;
    start = std::min(start, span_of(process).start);
  }
  for (ProcessTrace& process : timeline) {
    const std::int64_t shift = first_start[timeline.front().clock] - first_start[process.clock];
    for (Activity& each : process.activities) {
      each.start += shift;
      each.end += shift;
    }
  }
}

Names cautions_of(const Timeline& timeline) {
  Names cautions;
  for (const ProcessTrace& process : timeline) {
    for (const std::string& caution : process.cautions) add_once(cautions, caution);
  }
  return cautions;
}

std::string caution_when_full(const std::string& what, std::int64_t nanoseconds) {
  return fmt::format("there was too much to record, so {} ends after {}; take a smaller input", what,
                     format_seconds(1e-9 * static_cast<double>(nanoseconds)));
}

std::string short_kernel_name(const std::string& name) {
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr) : nullptr, std::free);
  std::string bare;
  int depth = 0;
  for (const char letter : demangled ? std::string_view(demangled.get()) : std::string_view(name)) {
    if (letter == '<' || letter == '(') {
      ++depth;
    } else if (letter == '>' || letter == ')') {
      --depth;
    } else if (depth == 0) {
      bare += letter;
    }
  }
  bare.erase(0, bare.find_last_of(": ") + 1);
  return bare.empty() ? name : bare;
}

Activity::Kind kind_of_copy(int direction) {
  constexpr int host_to_device = 1;
  constexpr int device_to_host = 2;
  if (direction == host_to_device) return Activity::Kind::to_device;
  return direction == device_to_host ? Activity::Kind::from_device : Activity::Kind::on_device;
}

std::string name_of(Activity::Kind kind) {
  constexpr std::array names{"range", "call", "kernel", "host to device", "device to host", "device to device", "fill"};
  return names.at(static_cast<std::size_t>(kind));
}

}  // namespace breakeven
