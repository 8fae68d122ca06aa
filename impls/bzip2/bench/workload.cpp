#include "impls/bzip2/bench/workload.hpp"

#include "harness/measure/ceilings.hpp"
#include "harness/measure/plugin/input.hpp"
#include "harness/os/files.hpp"
#include "harness/runtime/hash.hpp"
#include "impls/bzip2/bench/instance.hpp"

namespace breakeven::bzip2 {
namespace {

namespace fs = std::filesystem;

class FileInput final : public JobInput<Job> {
 public:
  FileInput(Compressed data, const Context& context) : JobInput(context), data_(std::move(data)) {}

  std::string checksum() const override { return parallel_checksum(data_.file.bytes()); }

  CommandLine command_line(const Case& c, const fs::path& folder, const fs::path& /*output*/) override {
    return {.arguments = {folder / compressed_file},
            .prints = true,
            .work = write_files(c, folder),
            .input_bytes = data_.file.size()};
  }

  Check check_command(const Case& /*c*/, const fs::path& output) override {
    return judge(MappedFile(output).as<char>(), data_);
  }

 private:
  Job job_for(const Case& c) override {
    const auto file = static_cast<double>(data_.file.size());
    const auto text = static_cast<double>(data_.text_bytes());
    return {
        .data = &data_,
        .work = {.bytes = data_.text_bytes(), .items = data_.file.size(), .traffic = one_pass_traffic(c, file, text)}};
  }

  void place(const Case& c, Job& job) override {
    if (output_.size() == 0) output_ = HostBuffer(data_.text_bytes());
    job.file = placed_input(c, data_.file).bytes();
    job.output = placed_output(c, output_).as<char>();
  }

  void write_input(const Case& /*c*/, const Job& /*job*/, const fs::path& folder) const override {
    if (fs::exists(folder / compressed_file)) return;
    write_file(folder / compressed_file, data_.file.bytes());
    write_file(folder / "text-bytes.txt", bytes_of(std::to_string(data_.text_bytes())));
  }

  Check check_output(const Case& /*c*/, const datasets::MappedTensors& output) override {
    return judge(output.view<char>("text"), data_);
  }

  Compressed data_;
  HostBuffer output_;
};

/// Estimates the rate in bytes of text a second, to within a factor of a few.
double typical_rate(const Case& c) {
  if (c.backend() == Backend::cuda) return 5e9;
  return (c.variant->kind == Variant::Kind::tuned ? 2e8 : c.variant->name == "indexed-bzip2" ? 1e8 : 4e7) * c.threads();
}

class Bzip2Workload final : public Workload {
 public:
  Bzip2Workload() : Workload(describe_study()) {}

  Estimate estimate(const Case& c, const Context& context) const override {
    const double text = forecast_text_bytes(c, context);
    const double once = text / static_cast<double>(c.dataset.repeats);
    const double latency = c.runs_outside() ? 0.3 : c.backend() == Backend::cuda ? 0.05 : 0;
    Estimate estimate{.input_bytes = 2 * once + text * (c.is_pageable() ? 2.6 : 1.3),
                      .host_bytes = (c.runs_outside() ? text : 0) + 2e7 * c.threads(),
                      .load_seconds = 0.1 + once / 1e7 / usable_threads() + text / 5e9,
                      .repetition_seconds = latency + text / typical_rate(c)};
    if (c.backend() == Backend::cuda)
      estimate.device_bytes = 8e8 + std::min(10 * text, 2e10) + (c.scope == Scope::resident ? 1.3 * text : 0);
    return estimate;
  }

  std::unique_ptr<Input> load(const Case& c, const Context& context) const override {
    return std::make_unique<FileInput>(load_compressed(c, context), context);
  }
};

}  // namespace

std::unique_ptr<Workload> make_workload() { return std::make_unique<Bzip2Workload>(); }

}  // namespace breakeven::bzip2
