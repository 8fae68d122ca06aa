#include "harness/advise/recommendation_text.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/advise/testbed.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/store/table.hpp"

namespace breakeven {
namespace {

using Ground = Recommendation::Ground;

/// Three digits or more, and no exponent.
std::string digits(double value) {
  const int decimals = value > 0 ? 2 - static_cast<int>(std::floor(std::log10(value))) : 0;
  return fmt::format("{:.{}f}", value, std::max(0, decimals));
}

std::string duration(double seconds) {
  constexpr double hour = 3600;
  return seconds < 2 * hour ? format_seconds(seconds) : digits(seconds / hour) + " h";
}

std::string with_interval(const MedianEstimate& value, std::string (*format)(double)) {
  const std::string low = format(value.low);
  const std::string high = format(value.high);
  return low == high ? low : fmt::format("{} ({} to {})", format(value.median), low, high);
}

/// What a time leaves out, if it is not that of the whole command. It goes before "this job".
std::string setting_of(Setup setup) {
  if (setup.scope == Scope::command) return "";
  if (setup.scope == Scope::end_to_end) return "in a warm process, without starting or files, ";
  return fmt::format("in the scope {}, and not as a whole command, ", setup.name());
}

std::string sentence(const Recommendation& job) {
  const Outlook& chosen = job.takes_gpu() ? job.gpu : job.cpu;
  const Outlook& other = job.takes_gpu() ? job.cpu : job.gpu;
  const char* other_name = job.takes_gpu() ? "CPU" : "GPU";
  std::string text = fmt::format("{} the {}: {}", job.is_clear() ? "Use" : "Probably use",
                                 job.takes_gpu() ? "GPU" : "CPU", setting_of(job.setup));
  const std::string ending = chosen.fits_host()
                                 ? "."
                                 : fmt::format("; it needs about {} of main memory, where this machine has {}.",
                                               format_bytes(chosen.host_bytes), format_bytes(chosen.host_capacity));
  if (job.ground() == Ground::gpu_memory) {
    return text + fmt::format("this job needs about {} of the GPU's memory, where {} is free{}",
                              format_bytes(job.gpu.device_bytes), format_bytes(job.gpu.device_capacity), ending);
  }

  const bool both_wait = job.cpu.waits_for_disk && job.gpu.waits_for_disk;
  const auto at_least = [](const Outlook& side) { return side.waits_for_disk ? "at least " : ""; };
  if (job.ground() == Ground::cost) {
    const auto cost = [&](const Outlook& side) { return at_least(side) + digits(side.cost().value().median); };
    const std::string speed = both_wait ? "both wait for the disk"
                                        : fmt::format("the GPU is {} times as fast", digits(job.gpu_speed_up().median));
    text += fmt::format("this job costs {} on it and {} on the {}, as {} and the GPU's hour costs {} times as much",
                        cost(chosen), cost(other), other_name, speed,
                        digits(job.gpu.price.value() / job.cpu.price.value()));
  } else if (both_wait) {
    text +=
        fmt::format("this job takes at least {} on either, as both wait for the disk", duration(chosen.seconds.median));
  } else {
    text += fmt::format("this job takes {}{} on it and {}{} on the {}", at_least(chosen),
                        duration(chosen.seconds.median), at_least(other), duration(other.seconds.median), other_name);
  }
  return text + (job.is_clear() ? "" : ", but the intervals allow the other answer") + ending;
}

std::string job_text(const Recommendation& job, const Axis& axis) {
  const std::string size = format_size(axis, job.size);
  const bool differs_on_disk = job.disk_bytes && format_bytes(*job.disk_bytes) != size;
  std::string text =
      fmt::format("The job is {}{}, in the scope {}.", size,
                  differs_on_disk ? " from " + format_bytes(*job.disk_bytes) + " of files" : "", job.setup.name());
  if (job.is_extrapolated())
    text += fmt::format(" It is extrapolated from {}.", format_size(axis, job.largest_measured));
  return text + "\n";
}

std::string sides_text(const Recommendation& job) {
  std::vector<Names> rows{{"on", "time"}};
  if (job.cpu.price) rows.front().emplace_back("cost");
  rows.front().insert(rows.front().end(), {"memory", ""});
  for (const auto& [name, side] : {std::pair("CPU", job.cpu), std::pair("GPU", job.gpu)}) {
    const auto cell = [is_bound = side.waits_for_disk](const MedianEstimate& value, std::string (*format)(double)) {
      return is_bound ? "at least " + format(value.median) : with_interval(value, format);
    };
    Names& row = rows.emplace_back(Names{name, cell(side.seconds, duration)});
    if (job.cpu.price) row.push_back(side.price ? cell(side.cost().value(), digits) : "");
    row.push_back(format_bytes(side.host_bytes));
    if (!side.fits_host()) row.back() += ", which will not fit";
    if (side.device_bytes > 0) row.back() += fmt::format(", and {} on the GPU", format_bytes(side.device_bytes));
    if (!side.fits_device()) row.back() += ", which will not fit";
    row.emplace_back();
  }
  return text_table(rows);
}

std::string remarks_text(const Recommendation& job) {
  const std::optional<MedianEstimate> price = job.break_even_price();
  std::string text = price ? fmt::format("The GPU breaks even at {} an hour.\n", with_interval(*price, digits))
                           : fmt::format("The GPU breaks even at {} times the CPU's hourly price.\n",
                                         with_interval(job.gpu_speed_up(), digits));
  if (job.read_speed && job.disk_bytes) {
    text += fmt::format(
        "The input outgrows the page cache. At {} GB/s, reading it takes {}. Many small files are slower than a few "
        "large ones; --read-speed sets another speed.\n",
        digits(*job.read_speed / 1e9), duration(*job.disk_bytes / *job.read_speed));
  }
  if (job.write_speed) {
    text += fmt::format(
        "Of the output, {} must wait for the disk. At {} GB/s, writing that takes {}; --write-speed sets another "
        "speed.\n",
        format_bytes(job.waiting_output_bytes), digits(*job.write_speed / 1e9),
        duration(job.waiting_output_bytes / *job.write_speed));
  }
  if (job.reading) {
    text += fmt::format("The times allow for the input's format: the CPU took {} on it, and {} on plain text.\n",
                        duration(job.reading->given.median), duration(job.reading->plain.median));
  }
  return text;
}

Json estimate_json(const std::optional<MedianEstimate>& value) {
  return value ? Json{{"value", value->median}, {"low", value->low}, {"high", value->high}} : Json();
}

Json side_json(const Outlook& side) {
  return {{"seconds", estimate_json(side.seconds)},    {"price", side.price ? Json(*side.price) : Json()},
          {"cost", estimate_json(side.cost())},        {"fits", side.fits_host() && side.fits_device()},
          {"host_bytes", std::round(side.host_bytes)}, {"device_bytes", std::round(side.device_bytes)},
          {"waits_for_disk", side.waits_for_disk}};
}

}  // namespace

std::string recommendation_text(const Recommendation& job, const Description& workload, bool is_gpu_estimated) {
  const bool has_remark = job.setup.scope != Scope::command && !workload.advice_remark.empty();
  const char* caveat = is_gpu_estimated ? " The GPU's figures are estimates, since none can be used here." : "";
  return sentence(job) + (has_remark ? " " + workload.advice_remark : "") + caveat + "\n\n" +
         job_text(job, *workload.size_axis()) + sides_text(job) + remarks_text(job);
}

Json recommendation_json(const Recommendation& job) {
  const bool has_host_memory = job.setup.scope == Scope::end_to_end;
  return {{"use", job.takes_gpu() ? "gpu" : "cpu"},
          {"decided_by", std::array{"gpu_memory", "cost", "time"}.at(static_cast<std::size_t>(job.ground()))},
          {"clear", job.is_clear()},
          {"sentence", sentence(job)},
          {"scope", name_of(job.setup.scope)},
          {"host_memory", has_host_memory ? Json(job.setup.is_pageable ? "pageable" : "pinned") : Json()},
          {"size", value_json(std::round(job.size))},
          {"disk_bytes", job.disk_bytes ? value_json(*job.disk_bytes) : Json()},
          {"extrapolated", job.is_extrapolated()},
          {"largest_measured", value_json(job.largest_measured)},
          {"read_speed", job.read_speed ? Json(*job.read_speed) : Json()},
          {"write_speed", job.write_speed ? Json(*job.write_speed) : Json()},
          {"cpu", side_json(job.cpu)},
          {"gpu", side_json(job.gpu)},
          {"gpu_speed_up", estimate_json(job.gpu_speed_up())},
          {"break_even_price", estimate_json(job.break_even_price())}};
}

}  // namespace breakeven
