#include "impls/segment/bench/workload.hpp"

#include <cmath>

#include "datasets/flags.hpp"
#include "harness/measure/ceilings.hpp"
#include "harness/measure/plugin/input.hpp"
#include "harness/os/files.hpp"
#include "harness/runtime/hash.hpp"
#include "impls/segment/bench/command.hpp"
#include "impls/segment/bench/data.hpp"
#include "impls/segment/bench/instance.hpp"
#include "impls/segment/compiler.hpp"
#include "impls/segment/core/phases.hpp"

namespace breakeven::segment {
namespace {

namespace fs = std::filesystem;

constexpr const char* ends_file = "ends.safetensors";
constexpr const char* words_file = "words.txt";
/// A dictionary of about this many words fits into the shared memory of an H100.
constexpr std::size_t most_words_in_shared_memory = 8000;

/// Returns the number of texts that start within the case's prefix.
std::size_t texts_used(const Case& c, std::span<const std::uint64_t> ends) {
  const std::uint64_t limit = c.count("prefix") > 0 ? c.count("prefix") : ends.back();
  return std::lower_bound(ends.begin(), ends.end() - 1, limit) - ends.begin() + 1;
}

class TextInput final : public JobInput<Job> {
 public:
  TextInput(TextData data, const Context& context) : JobInput(context), data_(std::move(data)) {}

  std::string checksum() const override {
    return breakeven::checksum(parallel_checksum(data_.text.bytes()) + breakeven::checksum(data_.dictionary.lines()) +
                               parallel_checksum(std::as_bytes(std::span(data_.ends))));
  }

  CommandLine command_line(const Case& c, const fs::path& /*folder*/, const fs::path& /*output*/) override {
    return command_line_of(c, job_for(c), context());
  }

  Check check_command(const Case& c, const fs::path& output) override { return check_printed(c, job_for(c), output); }

 private:
  Job job_for(const Case& c) override {
    const std::size_t count = texts_used(c, data_.ends);
    Job job{.lists = &data_.lists,
            .dictionary = &data_.dictionary,
            .texts = data_.first(count),
            .options = options_of(c),
            .counts = counts_words(c)};
    const Rules rules = job.options.rules;
    const std::size_t repeats = count == data_.ends.size() ? data_.repeats : 1;
    job.reference =
        &references_
             .try_emplace({count, rules.match, rules.dictionary_only}, data_.dictionary, rules, job.texts, repeats)
             .first->second;

    const auto input = static_cast<double>(job.texts.bytes.size());
    const auto output = job.counts ? 0 : static_cast<double>(job.reference->boundary_bytes());
    job.work = {.bytes = job.texts.bytes.size(),
                .items = job.reference->words(),
                .traffic = one_pass_traffic(c, input, output),
                .input_share = input / static_cast<double>(data_.text.size()),
                .counters = {{"dictionary_words", static_cast<double>(data_.dictionary.size())}}};
    return job;
  }

  void place(const Case& c, Job& job) override {
    job.texts.bytes = {placed_input(c, data_.text).as<const char>().data(), job.texts.bytes.size()};
  }

  void write_input(const Case& /*c*/, const Job& /*job*/, const fs::path& folder) const override {
    if (fs::exists(folder / words_file)) return;
    write_file(folder / text_file, data_.text.bytes());
    datasets::write_scratch_tensors(folder / ends_file, {{"ends", datasets::tensor_of(data_.ends)}});
    write_file(folder / words_file, bytes_of(data_.dictionary.lines()));
  }

  Check check_output(const Case& c, const datasets::MappedTensors& output) override {
    const Job job = job_for(c);
    if (job.counts) return job.reference->judge(read_counts(output));
    const Boundaries boundaries = read_boundaries(output);
    return c.variant->name == "rjieba" ? job.reference->judge_plausible(boundaries) : job.reference->judge(boundaries);
  }

  TextData data_;
  std::map<std::tuple<std::size_t, Algorithm, bool>, Reference> references_;
};

/// Estimates the rate in bytes a second, to within a factor of a few.
double typical_rate(const Case& c) {
  const bool on_gpu = c.backend() == Backend::cuda;
  if (c.variant->kind == Variant::Kind::peer) return c.runs_outside() ? 2e7 : 1.5e8;
  if (c.variant->kind == Variant::Kind::tuned)
    return on_gpu ? (c.scope == Scope::command ? 5e9 : 3e10) : 1e9 * c.threads();
  const double one_thread = c.word("count") == "separate" ? 3e6 : counts_words(c) ? 5e7 : 1e8;
  return on_gpu ? (c.word("count") == "separate" ? 5e7 : 2e8) : one_thread * c.threads();
}

class SegmentWorkload final : public Workload {
 public:
  SegmentWorkload() : Workload(describe_study()) {}

  Estimate estimate(const Case& c, const Context& context) const override {
    const double whole = forecast_bytes(c, context);
    const double used = c.number("prefix") > 0 ? std::min(whole, c.number("prefix")) : whole;
    const double output = (c.word("match") == "full" ? 4 : 0.25) * used;
    const double held = c.variant->kind == Variant::Kind::partial ? 10 * used : c.variant->command ? 25 * used : 0;
    const double files = c.scope != Scope::command ? 0 : counts_words(c) ? used : 2.5 * used;
    Estimate estimate{.input_bytes = whole * (c.is_pageable() ? 3 : 2) + output + 1e8,
                      .host_bytes = output + held + files + 1e8,
                      .load_seconds = 0.5 + whole / 5e7 / std::pow(usable_threads(), 0.8),
                      .repetition_seconds = used / typical_rate(c) + (c.runs_outside() ? 0.4 : 0)};
    if (c.backend() == Backend::cuda) estimate.device_bytes = 6e8 + (c.scope == Scope::resident ? used + output : 0);
    return estimate;
  }

  std::string obstacle(const Case& c) const override {
    if (c.variant->kind == Variant::Kind::tuned && c.word("count") == "separate") return "tuned counts as it cuts";
    if (c.backend() == Backend::mpi && !counts_words(c)) return "ranks only count: set count=fused";
    if (c.variant->kind == Variant::Kind::peer) {
      if (c.word("match") != "longest" || counts_words(c)) return "a peer stands for longest match, without counting";
      const bool knows_runs = c.variant->name != "daachorse";
      if (knows_runs == (c.word("dictionary_only") == "on"))
        return c.variant->name + " needs dictionary_only=" + (knows_runs ? "off" : "on");
    }
    if (c.word("cache") == "shared" && (c.count("words") == 0 || c.count("words") > most_words_in_shared_memory))
      return "shared memory holds a tiny dictionary: set words to a few thousand";
    return dictionary_obstacle(c);
  }

  bool has_plain_input(const Case& c, const Context& context) const override {
    return datasets::InputFlags(datasets::InputFlags::Kind::text, c).reads_plain_text(context.user_input);
  }

  std::unique_ptr<Input> load(const Case& c, const Context& context) const override {
    return std::make_unique<TextInput>(load_texts(c, context), context);
  }

  void run_cold(const Case& c, const fs::path& folder, const fs::path& output,
                const std::function<void()>& stop_clock) const override {
    const auto engine = [&] {
      const Phase phase(phases::load);
      const std::vector<datasets::WordList> lists{{words_file, read_file(folder / words_file), true}};
      return make_engine(Dictionary(datasets::words_in(lists, Compiler::word_of_entry).words), options_of(c));
    }();
    const MappedFile text(folder / text_file);
    const datasets::MappedTensors tensors(folder / ends_file);
    const std::span all_ends = tensors.view<std::uint64_t>("ends");
    const std::span ends = all_ends.first(texts_used(c, all_ends));
    const Texts texts{{text.as<char>().data(), ends.back()}, ends};
    const auto finish = [&](const auto& result) {
      stop_clock();
      write_output(result, output);
    };
    counts_words(c) ? finish(engine->count(texts)) : finish(engine->segment(texts));
  }
};

}  // namespace

std::unique_ptr<Workload> make_workload() { return std::make_unique<SegmentWorkload>(); }

}  // namespace breakeven::segment
