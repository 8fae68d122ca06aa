#include "impls/recode/bench/instance.hpp"

#include <fmt/format.h>

#include <cstring>

#include "harness/measure/ceilings.hpp"
#include "harness/os/files.hpp"
#include "harness/runtime/parallel.hpp"
#include "impls/recode/core/packing.hpp"

namespace breakeven::recode {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t piece_words = std::size_t{1} << 18;

bool keeps_map(const Case& c) { return c.variant->name == "paper-without-map"; }

/// The value of a word axis whose words are in the enumeration's order. Its first if the axis does not apply.
template <class Enum>
Enum choice_of(const Case& c, const char* axis) {
  const Names& words = c.workload->description().find_axis(axis)->words;
  return c.word(axis).empty() ? Enum{} : parse_enum<Enum>(axis, c.word(axis), words);
}

class HostInstance final : public Instance {
 public:
  HostInstance(const Case& c, const Job& job, Work work, fs::path folder)
      : job_(job),
        work_(std::move(work)),
        folder_(std::move(folder)),
        from_files_(c.scope == Scope::files),
        sends_map_(!keeps_map(c)),
        engine_(make_engine(options_of(c))) {
    if (!sends_map_) engine_->set_map(job.map);
  }

  void poison() override { job_.poison(); }

  void step() override {
    if (from_files_) return recode_files(*engine_, folder_, job_.source.bits, job_.output);
    if (sends_map_) engine_->set_map(job_.map);
    engine_->recode(job_.source, job_.output);
  }

  Check check() override { return job_.check(); }

  Work work() const override { return with_working_bytes(work_, *engine_); }

 private:
  Job job_;
  Work work_;
  fs::path folder_;
  bool from_files_;
  bool sends_map_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace

void Job::poison() const {
  parallel_for(output.word_count(), piece_words, [this](std::size_t first, std::size_t count) {
    std::transform(expected.words + first, expected.words + first + count, output.words + first, std::bit_not());
  });
}

Check Job::check() const {
  std::size_t first_wrong = output.word_count();
  parallel_for(output.word_count(), piece_words, [&](std::size_t first, std::size_t count) {
    const std::uint32_t* words = output.words + first;
    if (std::memcmp(words, expected.words + first, count * sizeof(std::uint32_t)) == 0) return;
    const auto wrong = std::mismatch(words, words + count, expected.words + first).first - output.words;
#pragma omp critical
    first_wrong = std::min(first_wrong, static_cast<std::size_t>(wrong));
  });
  if (first_wrong == output.word_count()) return Check::done();

  const Source actual{output.words, output.size, output.bits};
  for (std::size_t position = first_wrong * 32 / output.bits; position < output.size; ++position) {
    if (reference_at(actual, position) == reference_at(expected, position)) continue;
    return Check::wrong(fmt::format("position {} holds {}, not {}", position, reference_at(actual, position),
                                    reference_at(expected, position)));
  }
  return Check::wrong("the spare bits of the last word are not zero");
}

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
  Traffic traffic = one_pass_traffic(c, input, output);
  if (c.backend() == Backend::cuda && c.scope != Scope::resident && !keeps_map(c)) traffic.to_device += map;
  return {.bytes = job.source.bytes().size(),
          .items = job.source.size,
          .traffic = traffic,
          .input_share = static_cast<double>(job.source.size) / static_cast<double>(whole_size),
          .counters = {{"map_entries", static_cast<double>(job.map.size())}},
          .input_size = static_cast<double>(whole_size * sizeof(std::uint32_t))};
}

Work with_working_bytes(Work work, const Engine& engine) {
  work.counters["working_bytes"] = static_cast<double>(engine.working_bytes());
  return work;
}

std::unique_ptr<Instance> make_host_instance(const Case& c, const Job& job, Work work, const fs::path& folder) {
  return std::make_unique<HostInstance>(c, job, std::move(work), folder);
}

void recode_files(Engine& engine, const fs::path& folder, int bits, Destination output) {
  const MappedFile map(folder / map_file);
  const MappedFile column(folder / column_file);
  engine.set_map(map.as<std::uint32_t>());
  engine.recode({column.as<std::uint32_t>().data(), output.size, bits}, output);
}

}  // namespace breakeven::recode
