#include "harness/cli/options/job_options.hpp"

#include <fmt/format.h>

#include "harness/runtime/error.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/tool/flags.hpp"

namespace breakeven {
namespace {

constexpr double largest_job = 1e18;

Prices parse_prices(const std::string& text) {
  Prices prices;
  const auto parts = split(text, ',');
  if (!std::ranges::all_of(parts, [](const std::string& part) { return contains(part, '='); }))
    throw InputError(
        fmt::format("--price takes hourly prices with a decimal point, such as cpu=0.70,gpu=4.00, not '{}'", text));
  for (const std::string& part : parts) {
    const std::size_t equals = part.find('=');
    const std::string side = part.substr(0, equals);
    std::optional<double>& price = index_of("side in --price", side, {"cpu", "gpu"}) == 0 ? prices.cpu : prices.gpu;
    if (price) throw InputError(fmt::format("--price names {} twice", side));
    price = parse_real("--price " + side, part.substr(equals + 1), 1e-6, 1e12);
  }
  if (!prices.cpu) throw InputError("--price needs the CPU's price too, as in cpu=0.70,gpu=4.00");
  return prices;
}

double parse_speed(std::string_view flag, std::string_view text) {
  // A bare 500 more likely means megabytes than bytes.
  constexpr double slowest = 1e4;
  const std::optional<double> speed = parse_quantity(text.ends_with("/s") ? text.substr(0, text.size() - 2) : text);
  if (!speed || *speed < slowest)
    throw InputError(fmt::format("{} takes bytes a second, such as 500MB/s, not '{}'", flag, text));
  return *speed;
}

}  // namespace

std::vector<Option> JobOptions::options() {
  return {
      {"--size", &size_, "The job's size, such as 500GB; with --input, of files like it (default: the input's)",
       "SIZE"},
      {"--price", &price_, "What a whole machine costs for an hour, in any one currency", "cpu=X,gpu=Y"},
      {"--scope", &scope_, "What to judge: command (the default), end-to-end for a warm process, or another scope",
       "SCOPE"},
      {"--read-speed", &read_speed_, "Of the disk that holds the job, such as 500MB/s (default: measure it)", "SPEED"},
      {"--write-speed", &write_speed_, "Of the disk that takes its output (default: the current folder's)", "SPEED"}};
}

JobRequest JobOptions::request(const Axis& axis, bool has_user_input) const {
  JobRequest job;
  if (!price_.empty()) job.prices = parse_prices(price_);
  if (!scope_.empty()) job.scope = parse_enum<Scope>("scope", scope_, scope_names);
  if (!read_speed_.empty()) job.read_speed = parse_speed("--read-speed", read_speed_);
  if (!write_speed_.empty()) job.write_speed = parse_speed("--write-speed", write_speed_);
  if (size_.empty()) return job;

  job.size = parse_quantity(size_);
  if (!job.size || *job.size < 1 || *job.size > largest_job)
    throw InputError(fmt::format("--size takes a size such as 500GB, up to a million TB, not '{}'", size_));
  const bool is_in_bytes = axis.kind == Axis::Kind::bytes || size_.ends_with('B') || size_.ends_with('b');
  if (is_in_bytes && axis.kind != Axis::Kind::bytes && !has_user_input)
    throw InputError(fmt::format("--size counts this workload's '{}'; a size in bytes needs --input", axis.name));
  job.is_size_on_disk = is_in_bytes && has_user_input;
  return job;
}

}  // namespace breakeven
