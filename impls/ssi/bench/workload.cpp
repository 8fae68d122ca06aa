#include "impls/ssi/bench/workload.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "harness/measure/plugin/input.hpp"
#include "harness/os/files.hpp"
#include "harness/os/size_on_disk.hpp"
#include "harness/runtime/hash.hpp"
#include "impls/ssi/bench/command.hpp"
#include "impls/ssi/bench/instance.hpp"
#include "impls/ssi/core/gradient.hpp"

namespace breakeven::ssi {
namespace {

namespace fs = std::filesystem;

// A peer sums in another order, which can turn a few of the held-out triples.
constexpr double peer_allowance = 5.0 / HeldOutTriples::size;

// The cosine has 5.1% there, and training levels off at about 4%.
constexpr double wikispeedia_target = 0.044;
constexpr double generated_target = 0.01;

bool runs_to_target(const Case& c) { return c.word("stop") == "target"; }
bool is_pinned(const Case& c) { return c.word("host_memory") == "pinned"; }

double timed_share_of(const Case& c) { return c.values.contains("timed_share") ? c.number("timed_share") : 1; }

bool races(const Case& c) {
  const bool is_relaxed = c.variant->kind == Variant::Kind::paper && c.count("relaxation") > 1;
  return c.variant->name == "paper-relaxed" || (is_relaxed && c.word("atomics") != "on");
}

std::size_t fixed_triples(const Case& c) {
  return static_cast<std::size_t>(std::round(c.number("epochs") * epoch_triples));
}

Options options_of(const Case& c, const Documents& documents, const Context& context) {
  const std::uint64_t draw = c.word("draw") == "process" ? context.process : c.count("draw");
  Options options{.backend = c.backend(),
                  .threads = c.threads(),
                  .seed = context.seed + (draw << 32),
                  .rate = static_cast<float>(c.number("rate")),
                  .bias = c.word("bias") == "on",
                  .drop = c.number("drop"),
                  .relaxation = c.count("relaxation"),
                  .cuda = {.pinned = !c.is_pageable(),
                           .pack = c.word("pack") == "on",
                           .half = c.word("precision") == "half",
                           .atomics = c.word("atomics") == "on"}};
  if (!c.runs_outside()) options.method = parse_enum<Method>("variant", c.variant->name, method_names);
  if (c.values.contains("update")) options.cuda.update = parse_enum<Update>("update", c.word("update"), update_names);
  options.relaxation = relaxation_of(documents, options);
  return options;
}

Documents pinned_copy(const Documents& documents) {
  const auto copy = []<class T>(const HostArray<T>& from) {
    HostArray<T> to;
    to.resize(from.size());
    std::ranges::copy(from, to.begin());
    to.pin();
    return to;
  };
  return {.row_offsets = copy(documents.row_offsets),
          .columns = copy(documents.columns),
          .values = copy(documents.values),
          .frequencies = copy(documents.frequencies)};
}

class LinkedInput final : public TensorInput {
 public:
  LinkedInput(LinkedCorpus corpus, const Context& context)
      : problem_(std::move(corpus), context.seed), context_(context) {}

  std::string checksum() const override {
    const auto of = [](const auto& array) { return parallel_checksum(std::as_bytes(std::span(array))); };
    const auto& [documents, links] = problem_.corpus;
    return breakeven::checksum(of(documents.row_offsets) + of(documents.columns) + of(documents.values) +
                               of(links.kept) + of(links.held_out));
  }

  std::unique_ptr<Instance> prepare(const Case& c, StreamHandle stream) override {
    const bool sends_corpus = is_pinned(c) && c.variant->kind == Variant::Kind::tuned;
    if (sends_corpus && pinned_.documents() == 0) pinned_ = pinned_copy(problem_.corpus.documents);
    Job job{problem_,
            sends_corpus ? pinned_ : problem_.corpus.documents,
            options_of(c, problem_.corpus.documents, context_),
            c.scope,
            c.count("most_epochs"),
            c.count("hold")};
    job.options.cuda.stream = stream;
    job.timed_triples = static_cast<std::size_t>(std::round(timed_share_of(c) * epoch_triples));
    if (runs_to_target(c)) return make_run_to_target(job, target_of(c), reference(c, epoch_triples));
    const bool needs_first_epoch = is_exact(job.options) && fixed_triples(c) > epoch_triples;
    return make_fixed_run(job, reference(c, fixed_triples(c)),
                          needs_first_epoch ? &reference(c, epoch_triples) : nullptr);
  }

  Work write_files(const Case& c, const fs::path& folder) override {
    const auto& [documents, links] = problem_.corpus;
    const Options options = options_of(c, problem_.corpus.documents, context_);
    using datasets::tensor_of;
    if (const fs::path file = folder / "corpus.safetensors"; !fs::exists(file)) {
      datasets::write_scratch_tensors(file, {{"offsets", tensor_of(documents.row_offsets)},
                                             {"words", tensor_of(documents.columns)},
                                             {"weights", tensor_of(documents.values)},
                                             {"links", tensor_of(links.kept)},
                                             {"held_out", tensor_of(problem_.held_out.triples())}});
    }
    const nlohmann::json job = {{"words", documents.terms()},
                                {"dimensions", options.dimensions},
                                {"margin", options.margin},
                                {"batch", options.relaxation},
                                {"most_bias_steps", most_bias_steps},
                                {"epoch_triples", epoch_triples},
                                {"seed", options.seed},
                                {"target", target_of(c)}};
    // The group's peers share the folder, so each finds its own entry by its case.
    jobs_[c.id()] = job;
    write_file(folder / "jobs.json", bytes_of(jobs_.dump()));
    const Model start = starting_model(documents.terms(), options);
    const datasets::Tensor rows{datasets::tensor_type<float>, {start.words() + 1, start.stride()}, start.memory()};
    datasets::write_scratch_tensors(folder / fmt::format("start-{}.safetensors", options.seed), {{"model", rows}});
    return work_of(problem_, runs_to_target(c) ? epoch_triples : fixed_triples(c));
  }

  CommandLine command_line(const Case& c, const fs::path& /*folder*/, const fs::path& output) override {
    CommandLine line = command_line_of(c, context_, output);
    line.work.input_size = static_cast<double>(problem_.corpus.documents.documents());
    return line;
  }

  /// Where nothing learnt beats the cosine, the tool keeps that. It judges by other links, so chance may cost a little.
  Check check_command(const Case& c, const fs::path& output) override {
    const double chance = 1 / std::sqrt(static_cast<double>(problem_.corpus.links.held_out.size()));
    return check_model(problem_, c.dataset.base == "wikispeedia" ? target_of(c) : problem_.cosine_error + chance,
                       output);
  }

 private:
  Check check_output(const Case& c, const datasets::MappedTensors& output) override {
    Model model(problem_.corpus.documents.terms(), Options().dimensions);
    const std::span rows = output.view<float>("model");
    if (rows.size_bytes() != model.memory().size()) return Check::wrong("the output is not of the model's size");
    std::ranges::copy(rows, model.row(0));
    if (!runs_to_target(c)) return reference(c, fixed_triples(c)).judge_loosely(model, std::nullopt);
    const double error = error_of(problem_.held_out.learnt_leads(model));
    if (error <= target_of(c) + peer_allowance) return reached(problem_, target_of(c), error);
    return Check::wrong(fmt::format("its model's held-out error is {:.4f}, above the target", error));
  }

  double target_of(const Case& c) const {
    if (c.number("target") > 0) return c.number("target");
    if (c.dataset.is_user_input()) return problem_.cosine_error;
    return c.dataset.base == "wikispeedia" ? wikispeedia_target : generated_target;
  }

  Reference& reference(const Case& c, std::size_t triples) {
    Options options = options_of(c, problem_.corpus.documents, context_);
    if (triples <= options.undropped_triples) options.drop = 0;
    const Task task{triples, options.seed, options.rate, options.bias, options.drop, options.relaxation};
    return references_.try_emplace(task, problem_, options, triples).first->second;
  }

  using Task = std::tuple<std::size_t, std::uint64_t, float, bool, double, std::size_t>;

  Problem problem_;
  Context context_;
  Documents pinned_;
  nlohmann::json jobs_;
  std::map<Task, Reference> references_;
};

/// Estimates the rate in rows of U a second, to within a factor of a few.
double typical_rate(const Case& c) {
  const bool is_paper = c.variant->kind == Variant::Kind::paper;
  if (c.backend() == Backend::cuda) return is_paper ? 3e7 * std::max(1.0, c.number("relaxation") / 2) : 2e9;
  return (is_paper ? 8e6 : 5e7) * std::pow(c.threads(), 0.8);
}

class SsiWorkload final : public Workload {
 public:
  SsiWorkload() : Workload(describe_study()) {}

  Estimate estimate(const Case& c, const Context& context) const override {
    const bool generated = c.dataset.base == "generated";
    const double terms = generated ? 250 : 800;
    const double once = c.dataset.is_user_input()
                            ? size_on_disk(context.user_input, 12 * terms * c.number(head_axis_name)) / 12
                            : terms * (generated ? c.number("documents") : 4604);
    const double entries = once * static_cast<double>(c.dataset.repeats);
    const double epochs = std::min((generated ? 35 : 55) + c.number("hold"), c.number("most_epochs"));
    constexpr double epochs_of_the_tool = 50;
    const double triples = c.scope == Scope::command ? epochs_of_the_tool * epoch_triples
                           : runs_to_target(c)       ? epochs * epoch_triples
                                                     : static_cast<double>(fixed_triples(c));
    const double model_bytes = 1000 * c.number("words");
    const double copies = c.number("drop") > 0 ? 2 : 1;
    Estimate estimate{.input_bytes = 24 * entries + 2e8,
                      .host_bytes = 2 * model_bytes + 12 * (copies - 1) * entries + 5e7,
                      .load_seconds = (generated ? 0.3 : 3) + entries / 3e6 / std::pow(usable_threads(), 0.8),
                      .repetition_seconds = 4 * terms * triples / typical_rate(c) + (c.variant->command ? 5 : 0),
                      .trains = runs_to_target(c),
                      .races = runs_to_target(c) && races(c)};
    if (c.backend() == Backend::cuda)
      estimate.device_bytes =
          2 * model_bytes + (c.variant->kind == Variant::Kind::paper ? 0 : 10 * copies * entries + 2e8);
    if (c.variant->name == "torch-dense") estimate.device_bytes += 2 * entries / terms * c.number("words");
    return estimate;
  }

  std::string obstacle(const Case& c) const override {
    if (c.word("source") == "export" && c.dataset.base != "generated") return "source=export is for generated data";
    if (timed_share_of(c) < 1 && c.count("relaxation") > 1) return "timed_share is for one iteration at a time";
    const bool too_many = c.variant->kind == Variant::Kind::paper && c.count("relaxation") > most_paper_relaxation;
    return too_many ? fmt::format("the paper variant runs up to {} iterations at once", most_paper_relaxation) : "";
  }

  std::unique_ptr<Input> load(const Case& c, const Context& context) const override {
    return std::make_unique<LinkedInput>(load_corpus(c, context), context);
  }
};

}  // namespace

std::unique_ptr<Workload> make_workload() { return std::make_unique<SsiWorkload>(); }

}  // namespace breakeven::ssi
