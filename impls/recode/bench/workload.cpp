#include "impls/recode/bench/workload.hpp"

#include <cmath>

#include "harness/os/files.hpp"
#include "harness/runtime/hash.hpp"
#include "impls/recode/bench/description.hpp"
#include "impls/recode/bench/instance.hpp"

namespace breakeven::recode {
namespace {

namespace fs = std::filesystem;

/// The references that a case works on. A prefix is whole groups, so that it ends on a word at any width.
std::size_t size_for(const Case& c, std::size_t whole_size) {
  // On a prefix that is not far longer than the map, sending the map would weigh more than it does on the whole.
  const std::size_t automatic = std::max(std::size_t{512} << 20, 16 * c.count("map"));
  const std::size_t bytes = c.word("prefix") == "auto" ? automatic : c.count("prefix");
  const std::size_t prefix = bytes / sizeof(std::uint32_t) / group_size * group_size;
  return prefix > 0 ? std::min(prefix, whole_size) : whole_size;
}

class ColumnInput final : public Input {
 public:
  ColumnInput(ColumnData data, fs::path folder)
      : size_(data.size),
        bits_(data.bits),
        out_bits_(data.out_bits),
        expected_(std::move(data.expected)),
        shared_{std::move(data.map), std::move(data.source), HostBuffer(expected_.size())},
        folder_(std::move(folder)) {}

  std::string checksum() const override {
    return breakeven::checksum(parallel_checksum(shared_.map.bytes()) + parallel_checksum(shared_.source.bytes()));
  }

  std::unique_ptr<Instance> prepare(const Case& c, StreamHandle stream) override {
    if (c.scope == Scope::files) write_files(c, folder_);
    const Job job = job_in(buffers_for(c), c);
    if (stream != nullptr) return make_resident_instance(c, job, work_of(c, job, size_), stream);
    return make_host_instance(c, job, work_of(c, job, size_), folder_);
  }

  Work write_files(const Case& c, const fs::path& folder) override {
    if (!fs::exists(folder / size_file)) {
      write_file(folder / map_file, shared_.map.bytes());
      write_file(folder / column_file, shared_.source.bytes());
      write_file(folder / size_file, bytes_of(std::to_string(size_)));
    }
    return work_of(c, job_in(shared_, c), size_);
  }

  Check check_file(const Case& c, const fs::path& output) override {
    const MappedFile file(output);
    Job job = job_in(shared_, c);
    if (file.bytes().size() != job.expected.bytes().size()) {
      return Check::wrong("the output has " + std::to_string(file.bytes().size()) + " bytes, not " +
                          std::to_string(job.expected.bytes().size()));
    }
    job.output.words = const_cast<std::uint32_t*>(file.as<std::uint32_t>().data());  // check() only reads
    return job.check();
  }

 private:
  struct Buffers {
    HostBuffer map;
    HostBuffer source;
    HostBuffer output;
  };

  /// CPU cases cannot tell whether memory is pinned, so they share it with the cuda cases that want it so.
  const Buffers& buffers_for(const Case& c) {
    if (c.is_pageable()) {
      if (!pageable_)
        pageable_ = {copy_of(shared_.map.bytes()), copy_of(shared_.source.bytes()), HostBuffer(expected_.size())};
      return *pageable_;
    }
    if (c.backend() == Backend::cuda) {
      for (HostBuffer* buffer : {&shared_.map, &shared_.source, &shared_.output}) buffer->pin();
    }
    return shared_;
  }

  Job job_in(const Buffers& buffers, const Case& c) const {
    const std::size_t size = size_for(c, size_);
    const HostBuffer& expected = options_of(c).transfer_only ? shared_.source : expected_;
    return {.map = buffers.map.as<const std::uint32_t>(),
            .source = {buffers.source.as<const std::uint32_t>().data(), size, bits_},
            .output = {buffers.output.as<std::uint32_t>().data(), size, out_bits_},
            .expected = {expected.as<const std::uint32_t>().data(), size, out_bits_}};
  }

  std::size_t size_;
  int bits_;
  int out_bits_;
  HostBuffer expected_;
  Buffers shared_;
  std::optional<Buffers> pageable_;
  fs::path folder_;
};

/// Rough rates in references a second, good to a factor of a few.
double typical_rate(const Case& c, double map_bytes) {
  const bool tuned = c.variant->kind == Variant::Kind::tuned;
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
        .host_bytes = c.runs_outside()          ? 2 * buffers
                      : c.scope == Scope::files ? buffers
                                                : 0,
        .load_seconds = column.parse_bytes / 1e8 + (column.references + column.map_bytes / 4) / 1e8 / usable_threads(),
        .repetition_seconds = used / typical_rate(c, column.map_bytes) + (c.runs_outside() ? 0.2 + buffers / 4e9 : 0)};
    if (c.backend() == Backend::cuda) {
      constexpr double usual_buffers = 256e6;
      const double pipeline = std::max(usual_buffers, 2 * c.number("buffer") * std::max(3.0, c.number("streams")));
      const bool whole_column = c.scope == Scope::resident || c.runs_outside();
      estimate.device_bytes = pipeline + (whole_column ? buffers : column.map_bytes);
      estimate.host_bytes += pipeline;
    }
    return estimate;
  }

  std::string obstacle(const Case& c) const override {
    const bool packed = bits_of(c) != 32 || out_bits_of(c) != 32;
    const bool unpacked_only = c.backend() == Backend::cuda && c.variant->kind != Variant::Kind::tuned;
    return packed && unpacked_only ? "this variant takes 32-bit references only" : "";
  }

  std::unique_ptr<Input> load(const Case& c, const Context& context) const override {
    return std::make_unique<ColumnInput>(load_column(c, context), context.scratch);
  }

  void run_cold(const Case& c, const fs::path& folder, const fs::path& output,
                const std::function<void()>& stop_clock) const override {
    const std::size_t size = size_for(c, std::stoull(read_file(folder / size_file)));
    HostBuffer buffer(packed_words(size, out_bits_of(c)) * sizeof(std::uint32_t), c.threads());
    if (c.backend() == Backend::cuda && c.variant->kind == Variant::Kind::paper) buffer.pin();  // as the post does
    const auto engine = make_engine(options_of(c));
    recode_files(*engine, folder, bits_of(c), {buffer.as<std::uint32_t>().data(), size, out_bits_of(c)});
    stop_clock();
    write_file(output, buffer.bytes());
  }
};

}  // namespace

std::unique_ptr<Workload> make_workload() { return std::make_unique<RecodeWorkload>(); }

}  // namespace breakeven::recode
