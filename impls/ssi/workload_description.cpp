#include "datasets/catalogue.hpp"
#include "impls/ssi/phases.hpp"
#include "impls/ssi/workload.hpp"

namespace breakeven::ssi {
namespace {

std::vector<Axis> axes() {
  using enum Axis::Kind;
  using enum Axis::Role;
  return {
      {"documents", "the number of documents", count, {"500", "4000", "20000"}, generated_input, 100, 1e8},
      {"words", "how many of the commonest terms the model has", count, {"30000"}, input, 100, 1e7},
      word_axis("stop", "whether a run has a fixed length, or goes on until it has held its target for ten epochs",
                {"epochs", "target"}),
      {"epochs",
       "with stop=epochs: the run's length, in epochs of 10,000 triples",
       real,
       {"0.02", "0.1", "0.2"},
       setting,
       0.01,
       1e5},
      {"target",
       "with stop=target: the held-out error; auto is 5% on Wikispeedia, and else 1%",
       real,
       {"auto"},
       setting,
       1e-6,
       1,
       {"auto"}},
      {"rate", "the learning rate", real, {"0.02"}, setting, 1e-9, 1e3},
      {"draw", "which start and which training triples, for the spread over seeds", count, {"0"}, setting, 0, 1e6},
      word_axis("bias", "whether b is learnt", {"on", "off"}),
      {"drop", "the share of the lowest weights that is skipped after two epochs", real, {"0"}, setting, 0, 0.99},
      {"relaxation",
       "the triples that a thread scores before it applies their updates",
       count,
       {"auto"},
       setting,
       1,
       1e4,
       {"auto"}},
  };
}

std::vector<Variant> variants() {
  using enum Backend;
  using enum Variant::Kind;
  const std::vector<Scope> scopes{Scope::resident, Scope::end_to_end};
  const Names common{"stop", "epochs", "target", "rate", "draw", "bias", "drop"};
  Names relaxed = common;
  relaxed.emplace_back("relaxation");
  return {
      {seq, "paper", paper, "the paper's Figure 1 in plain loops", scopes, common},
      {seq, "tuned", tuned, "SIMD rows, for several triples at once", scopes, relaxed},
      {omp, "paper", paper, "each iteration shared among the threads", scopes, common},
      {omp, "paper-relaxed", paper, "an iteration for each thread, without locks", scopes, common},
      {omp, "tuned", tuned, "the tuned loop on all threads, without locks", scopes, relaxed},
  };
}

}  // namespace

Description describe_study() {
  return {
      .name = "ssi",
      .title = "Supervised semantic indexing",
      .study = "Byna, Meng, Raghunathan, Chakradhar and Cadambi, “Best-effort Semantic Document Search on GPUs”, 2010",
      .study_hardware = "two Xeon E5420, Tesla C870",
      .items = "triples",
      .axes = axes(),
      .variants = variants(),
      .datasets =
          {{.name = "generated", .help = "documents of about 250 terms, linked within their topics", .generated = true},
           {"wikispeedia", "4,604 Wikipedia articles and their links", datasets::real_set("wikispeedia").obstacle()}},
      .counters = {"triples", "error", "cosine_error", "update_share", "visited_share", "drop_threshold"},
      .phases = {phases::forward.name(), phases::backward.name()}};
}

}  // namespace breakeven::ssi
