#include "impls/recode/bench/workload.hpp"

#include <cmath>

#include "harness/measure/plugin/input.hpp"
#include "harness/os/files.hpp"
#include "harness/runtime/hash.hpp"
#include "impls/recode/bench/command.hpp"
#include "impls/recode/bench/data.hpp"
#include "impls/recode/bench/instance.hpp"

namespace breakeven::recode {
namespace {

namespace fs = std::filesystem;

/// Returns how many references a case works on. A prefix is whole groups, so that it ends on a word at any width.
std::size_t size_for(const Case& c, std::size_t whole_size) {
  // On a prefix that is not far longer than the map, sending the map would weigh more than it does on the whole.
  const std::size_t automatic = std::max(std::size_t{512} << 20, 16 * c.count("map"));
  const std::size_t bytes = c.word("prefix") == "auto" ? automatic : c.count("prefix");
  const std::size_t prefix = bytes / sizeof(std::uint32_t) / group_size * group_size;
  return prefix > 0 ? std::min(prefix, whole_size) : whole_size;
}

class ColumnInput final : public JobInput<Job> {
 public:
  ColumnInput(ColumnData data, const Context& context)
      : JobInput(context), data_(std::move(data)), output_(data_.expected.size()) {}

  std::string checksum() const override {
    return breakeven::checksum(parallel_checksum(data_.map.bytes()) + parallel_checksum(data_.source.bytes()));
  }

  CommandLine command_line(const Case& c, const fs::path& folder, const fs::path& output) override {
    if (c.reads_as_given()) return command_line_on_given(c, job_for(c), context(), output);
    return command_line_of(job_for(c), folder, output);
  }

  Check check_command(const Case& c, const fs::path& output) override {
    return c.reads_as_given() ? check_given(job_for(c), context(), output) : check_merged(job_for(c), output);
  }

 private:
  Job job_for(const Case& c) override {
    const std::size_t size = size_for(c, data_.size);
    const HostBuffer& expected = options_of(c).transfer_only ? data_.source : data_.expected;
    Job job{.map = data_.map.as<const std::uint32_t>(),
            .source = {data_.source.as<const std::uint32_t>().data(), size, data_.bits},
            .output = {output_.as<std::uint32_t>().data(), size, data_.out_bits},
            .expected = {expected.as<const std::uint32_t>().data(), size, data_.out_bits}};
    job.work = work_of(c, job, data_.size);
    return job;
  }

  void place(const Case& c, Job& job) override {
    job.map = placed_input(c, data_.map).as<const std::uint32_t>();
    job.source = job.source.at(placed_input(c, data_.source).data());
    job.output = job.output.at(placed_output(c, output_).data());
  }

  void write_input(const Case& /*c*/, const Job& /*job*/, const fs::path& folder) const override {
    if (fs::exists(folder / size_file)) return;
    write_file(folder / map_file, data_.map.bytes());
    write_file(folder / column_file, data_.source.bytes());
    write_file(folder / size_file, bytes_of(std::to_string(data_.size)));
  }

  Check check_output(const Case& c, const datasets::MappedTensors& output) override {
    const Source expected = job_for(c).expected;
    const std::span words = output.view<std::uint32_t>("column");
    if (words.size() == expected.word_count()) return judge({words.data(), expected.size, expected.bits}, expected);
    return Check::wrong("the output has " + std::to_string(words.size_bytes()) + " bytes, not " +
                        std::to_string(expected.bytes().size()));
  }

  ColumnData data_;
  HostBuffer output_;
};

/// Estimates the rate in references a second, to within a factor of a few.
double typical_rate(const Case& c, double map_bytes) {
  const bool tuned = c.variant->kind == Variant::Kind::tuned;
  if (c.scope == Scope::command) return tuned ? 1e7 * std::sqrt(c.threads()) : 5e6;
  if (c.backend() == Backend::cuda) return c.scope == Scope::resident ? 1e11 : tuned ? 6e9 : 1.5e9;
  const double in_cache = tuned ? 1e9 : 0.5e9;
  return c.threads() * std::max(5e7, in_cache / std::sqrt(std::max(1.0, map_bytes / 1e6)));
}

class RecodeWorkload final : public Workload {
 public:
  RecodeWorkload() : Workload(describe_study()) {}

  Estimate estimate(const Case& c, const Context& context) const override {
    const ColumnForecast column = forecast_column(c, context);
    const double output = column.references * out_bits_of(c) / 8;
    const double buffers = column.map_bytes + column.references * bits_of(c) / 8 + output;
    const double used = static_cast<double>(size_for(c, static_cast<std::size_t>(column.references)));
    Estimate estimate{
        .input_bytes = column.parse_bytes + output + buffers * (c.is_pageable() ? 2 : 1),
        // Files may lie in memory too, and an outside process has its own copy.
        .host_bytes = c.scope == Scope::command ? 12 * buffers
                      : c.runs_outside()        ? 2 * buffers
                      : c.scope == Scope::files ? buffers
                                                : 0,
        .load_seconds = column.parse_bytes / 1e8 + (column.references + column.map_bytes / 4) / 1e8 / usable_threads(),
        .repetition_seconds = used / typical_rate(c, column.map_bytes) + (c.runs_outside() ? 0.2 + buffers / 4e9 : 0)};
    if (c.backend() == Backend::cuda) {
      constexpr double usual_buffers = 256e6;
      const double pipeline = std::max(usual_buffers, 2 * c.number("buffer") * std::max(3.0, c.number("streams")));
      const bool whole_column = c.scope == Scope::resident || c.variant->command;
      estimate.device_bytes = pipeline + (whole_column ? buffers : column.map_bytes);
      estimate.host_bytes += pipeline;
    }
    return estimate;
  }

  std::string obstacle(const Case& c) const override {
    const bool packed = bits_of(c) != 32 || out_bits_of(c) != 32;
    const bool unpacked_only = c.variant->kind == Variant::Kind::peer ||
                               (c.backend() == Backend::cuda && c.variant->kind != Variant::Kind::tuned);
    if (packed && c.scope == Scope::command) return "the command merges tables, whose references are not packed";
    return packed && unpacked_only ? "this variant takes 32-bit references only" : "";
  }

  std::unique_ptr<Input> load(const Case& c, const Context& context) const override {
    return std::make_unique<ColumnInput>(load_column(c, context), context);
  }

  void run_cold(const Case& c, const fs::path& folder, const fs::path& output,
                const std::function<void()>& stop_clock) const override {
    const std::size_t size = size_for(c, std::stoull(read_file(folder / size_file)));
    HostBuffer buffer(packed_words(size, out_bits_of(c)) * sizeof(std::uint32_t), c.threads());
    if (c.backend() == Backend::cuda && c.variant->kind == Variant::Kind::paper) buffer.pin();  // as the post does
    const auto engine = make_engine(options_of(c));
    recode_files(*engine, folder, bits_of(c), {buffer.as<std::uint32_t>().data(), size, out_bits_of(c)});
    stop_clock();
    datasets::write_scratch_tensors(output, {{"column", datasets::tensor_of(buffer.as<std::uint32_t>())}});
  }
};

}  // namespace

std::unique_ptr<Workload> make_workload() { return std::make_unique<RecodeWorkload>(); }

}  // namespace breakeven::recode
