#include "impls/recode/bench/instance.hpp"

#include <future>

#include "harness/measure/ceilings.hpp"
#include "harness/measure/plugin/instance.hpp"
#include "harness/os/files.hpp"

namespace breakeven::recode {
namespace {

namespace fs = std::filesystem;

bool keeps_map(const Case& c) { return c.variant->name == "paper-without-map"; }

bool is_split(const Case& c) { return c.variant->name == "split"; }

/// How many references a split gives to the CPU. They are whole groups, so that the rest starts on a word.
std::size_t cpu_part(const Case& c, std::size_t size) {
  return static_cast<std::size_t>(c.number("cpu_share") * static_cast<double>(size)) / group_size * group_size;
}

/// Reads a word axis whose words are in the enumeration's order. An axis that does not apply gives the first value.
template <class Enum>
Enum choice_of(const Case& c, const char* axis) {
  const Names& words = c.workload->description().find_axis(axis)->words;
  return c.word(axis).empty() ? Enum{} : parse_enum<Enum>(axis, c.word(axis), words);
}

class HostInstance final : public JobInstance<Job> {
 public:
  HostInstance(const Case& c, const Job& job)
      : JobInstance(job), sends_map_(!keeps_map(c)), engine_(make_engine(options_of(c))) {
    if (!sends_map_) engine_->set_map(job.map);
  }

  void poison() override { recode::poison(job_.output, job_.expected); }

  void step() override {
    if (!job_.folder.empty()) return recode_files(*engine_, job_.folder, job_.source.bits, job_.output);
    if (sends_map_) engine_->set_map(job_.map);
    engine_->recode(job_.source, job_.output);
  }

  Check check() override { return judge(job_.expected.at(job_.output.words), job_.expected); }

  Work work() const override { return with_working_bytes(job_.work, *engine_); }

 private:
  bool sends_map_;
  std::unique_ptr<Engine> engine_;
};

/// The CPU recodes the start of the column while the GPU recodes the rest.
class SplitInstance final : public JobInstance<Job> {
 public:
  SplitInstance(const Case& c, const Job& job)
      : JobInstance(job),
        on_cpu_(cpu_part(c, job.source.size)),
        // One core is left to the thread that waits for the GPU.
        cpu_(make_engine({.backend = Backend::omp, .threads = std::max(1, c.threads() - 1)})),
        gpu_(make_engine({.backend = Backend::cuda})) {}

  void poison() override { recode::poison(job_.output, job_.expected); }

  void step() override {
    std::future<void> rest = std::async(std::launch::async, [this] {
      gpu_->set_map(job_.map);
      gpu_->recode(job_.source.from(on_cpu_), job_.output.from(on_cpu_), on_cpu_);
    });
    cpu_->set_map(job_.map);
    cpu_->recode(job_.source.slice(0, on_cpu_), job_.output.slice(0, on_cpu_));
    rest.get();
  }

  Check check() override { return judge(job_.expected.at(job_.output.words), job_.expected); }

 private:
  std::size_t on_cpu_;
  std::unique_ptr<Engine> cpu_;
  std::unique_ptr<Engine> gpu_;
};

}  // namespace

Options options_of(const Case& c) {
  return {.backend = c.backend(),
          .method = c.variant->kind == Variant::Kind::tuned ? Method::tuned : Method::paper,
          .threads = static_cast<int>(c.count("threads")),
          .prefetch = choice_of<Switch>(c, "prefetch"),
          .gather = choice_of<Switch>(c, "gather"),
          .narrow = choice_of<Switch>(c, "narrow"),
          .buffer_bytes = c.count("buffer"),
          .streams = static_cast<int>(c.count("streams")),
          .transfer = choice_of<Transfer>(c, "transfer"),
          .lookup = choice_of<Lookup>(c, "lookup"),
          .stage_input = c.word("staging") != "off",
          .transfer_only = c.variant->name == "paper-transfer-only"};
}

Work work_of(const Case& c, const Job& job, std::size_t whole_size) {
  const auto input = static_cast<double>(job.source.bytes().size());
  const auto output = static_cast<double>(job.output.bytes().size());
  const auto map = static_cast<double>(job.map.size_bytes());
  // Reads of the map are left out, since a cache may serve them all; sending it to the GPU is not.
  const double gpu_share = 1 - c.number("cpu_share");
  Traffic traffic = one_pass_traffic(c, gpu_share * input, gpu_share * output);
  if (is_split(c))
    std::tie(traffic.host_read, traffic.host_write) =
        std::pair(input - traffic.to_device, output - traffic.from_device);
  if (c.backend() == Backend::cuda && c.scope != Scope::resident && !keeps_map(c)) traffic.to_device += map;
  return {.bytes = job.source.bytes().size(),
          .items = job.source.size,
          .traffic = traffic,
          .input_share = static_cast<double>(job.source.size) / static_cast<double>(whole_size),
          .host_fallback_bytes = job.source.slice(0, cpu_part(c, job.source.size)).bytes().size(),
          .counters = {{"map_entries", static_cast<double>(job.map.size())}},
          .input_size = static_cast<double>(whole_size * sizeof(std::uint32_t))};
}

Work with_working_bytes(Work work, const Engine& engine) {
  work.counters["working_bytes"] = static_cast<double>(engine.working_bytes());
  return work;
}

std::unique_ptr<Instance> make_host_instance(const Case& c, const Job& job) {
  if (is_split(c)) return std::make_unique<SplitInstance>(c, job);
  return std::make_unique<HostInstance>(c, job);
}

void recode_files(Engine& engine, const fs::path& folder, int bits, Destination output) {
  const MappedFile map(folder / map_file);
  const MappedFile column(folder / column_file);
  engine.set_map(map.as<std::uint32_t>());
  engine.recode({column.as<std::uint32_t>().data(), output.size, bits}, output);
}

}  // namespace breakeven::recode
