#include <cmath>

#include "datasets/catalogue/catalogue.hpp"
#include "datasets/flags.hpp"
#include "harness/measure/plugin/scopes.hpp"
#include "impls/ssi/bench/data.hpp"
#include "impls/ssi/bench/workload.hpp"
#include "impls/ssi/core/phases.hpp"
#include "impls/ssi/ssi.hpp"

namespace breakeven::ssi {
namespace {

Axis with_stop(const char* stop, Axis axis) {
  axis.only_with = {"stop", stop};
  return axis;
}

std::vector<Axis> axes() {
  using enum Axis::Kind;
  using enum Axis::Role;
  std::vector<Axis> all{
      {"documents", "the number of documents", count, {"500", "4000", "20000"}, generated_input, 100, 1e8},
      {"words", "how many of the commonest terms the model has", count, {"30000"}, input, 100, 1e7},
      word_axis("stop", "whether a run has a fixed length, or goes on until it has held its target",
                {"epochs", "target"}),
      with_stop("epochs", {"epochs",
                           "with stop=epochs: the run's length, in epochs of 10,000 triples",
                           real,
                           {"0.02", "0.1", "0.2"},
                           setting,
                           0.01,
                           1e5}),
      with_stop("target",
                {"target",
                 "with stop=target: the held-out error; auto is 1%, on Wikispeedia 4.4%, and with --input the cosine's",
                 real,
                 {"auto"},
                 setting,
                 1e-6,
                 1,
                 {"auto"}}),
      with_stop("target", {"hold",
                           "with stop=target: the epochs in a row that must meet it; 1 times the way there alone",
                           count,
                           {"10"},
                           setting,
                           1,
                           1e9}),
      with_stop("target", {"timed_share",
                           "with stop=target: the share of each epoch that is timed; omp paper does the rest",
                           real,
                           {"1"},
                           setting,
                           0.01,
                           1}),
      with_stop("target", {"most_epochs",
                           "with stop=target: the epochs after which a run is given up",
                           count,
                           {"300"},
                           setting,
                           1,
                           1e9}),
      {"rate", "the learning rate", real, {"0.02"}, setting, 1e-9, 1e3},
      {"draw",
       "which start and which training triples; with process, each of a case's processes has its own",
       count,
       {"0"},
       setting,
       0,
       1e6,
       {"process"}},
      word_axis("bias", "whether b is learnt", {"on", "off"}),
      {"drop", "the share of the lowest weights that is skipped after two epochs", real, {"0"}, setting, 0, 0.99},
      {"relaxation",
       "the triples that are scored before any of them updates the model",
       count,
       {"auto"},
       setting,
       1,
       epoch_triples,
       {"auto"}},
      word_axis("pack", "whether a batch's documents go to the GPU in one transfer", {"off", "on"}),
      word_axis("atomics", "whether a batch's triples add to the model with atomics, or race", {"off", "on"}),
      word_axis("precision", "whether products read 16-bit copies of the rows, or the 32-bit rows", {"half", "single"}),
      word_axis("update", "whether each document adds to its words, or each word sums over its documents",
                Names(update_names.begin(), update_names.end())),
      reaching(
          Axis::Reach::tool,
          word_axis("source", "whether the command reads a folder and a file of links, or a MediaWiki export in bzip2",
                    {"folder", "export"})),
      {.name = "links",
       .help = "with --input: the file of links, as a path from beside the corpus; by default a MediaWiki export's own",
       .kind = text,
       .defaults = {usual_links_file},
       .role = user_input,
       .is_path = true},
      {"link_columns",
       "with --input: as the tool's --link-columns, but with a colon between the two",
       text,
       {""},
       user_input},
      head_axis("this many documents, and the links among them", count),
  };
  return datasets::InputFlags::with_axes(datasets::InputFlags::Kind::corpus, all);
}

std::vector<Variant> variants() {
  using enum Backend;
  using enum Variant::Kind;
  using namespace scope_lists;
  const auto with = [](Names own) {
    own.insert(own.end(), {"stop", "epochs", "target", "hold", "most_epochs", "rate", "draw", "bias"});
    return own;
  };
  const std::vector<Scope> with_command{Scope::resident, Scope::end_to_end, Scope::command};
  const auto torch = [&](const char* name, const char* help) {
    return python_peer({cuda, name, peer, help, in_memory, with({"relaxation"})}, "impls/ssi/bench/peers/torch_peer.py",
                       {"torch"});
  };
  return {
      {seq, "paper", paper, "the paper's Figure 1 in plain loops", in_memory, with({"drop", "timed_share"})},
      {seq, "tuned", tuned, "SIMD rows, and each document of a batch once", with_command,
       with({"drop", "relaxation", "source"})},
      {omp, "paper", paper, "each iteration shared among the threads", in_memory, with({"drop"})},
      {omp, "paper-relaxed", paper, "an iteration for each thread, without locks", in_memory, with({"drop"})},
      {omp, "tuned", tuned, "the tuned batches on all threads, without locks", with_command,
       with({"drop", "relaxation", "source"})},
      {cuda,
       "paper",
       paper,
       "24 blocks an iteration, documents in constant memory, the comparison on the host",
       {Scope::end_to_end},
       with({"drop", "relaxation", "pack", "atomics", "timed_share"})},
      {cuda, "tuned", tuned, "the tuned batches, with the corpus and the sampling on the GPU", with_command,
       with({"drop", "relaxation", "precision", "update", "source"})},
      torch("torch", "PyTorch's embedding_bag and autograd"),
      torch("torch-unique", "the same, with each document of a batch embedded once"),
      torch("torch-sparse", "cuSPARSE's products with a batch's documents as a sparse matrix, through PyTorch"),
      torch("torch-dense", "PyTorch's 16-bit products with the corpus as one dense matrix, in a CUDA graph"),
  };
}

/// An epoch embeds each document that its triples meet, and so levels off. Sending or reading the corpus does not.
double growth_of_epochs(Backend backend, Scope scope, double documents) {
  if (scope == Scope::command || (backend == Backend::cuda && scope != Scope::resident)) return documents;
  return -documents * std::expm1(-3.0 * epoch_triples / documents);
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
      .datasets = {{.name = "generated",
                    .help = "documents of about 250 terms, linked within topics that are told in synonyms",
                    .generated = true},
                   {"wikispeedia", "4,604 Wikipedia articles and their links",
                    datasets::real_set("wikispeedia").obstacle()}},
      .counters = {"triples", "error", "cosine_error", "update_share", "visited_share", "overlap_share",
                   "drop_threshold", "constant_share", "batch", "rows"},
      .phases = {phases::forward.name(), phases::compare.name(), phases::backward.name(), phases::to_device.name(),
                 phases::to_host.name()},
      .takes_user_input = true,
      .tool_trains = true,
      // An epoch then meets nine tenths of the most documents that it can, and the number of epochs has stopped rising.
      .training_levels_off_at = 140'000,
      // Ten epochs, with a target that even chance meets, so that every part of a corpus gets the same training.
      .advice_settings = {"stop=target", "target=0.6", "most_epochs=20"},
      .advice_remark = "Unless --set changes it, these times are for ten epochs, and not for training to the end.",
      .advice_growth = growth_of_epochs};
}

}  // namespace breakeven::ssi
