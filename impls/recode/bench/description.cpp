#include "datasets/catalogue/catalogue.hpp"
#include "datasets/flags.hpp"
#include "harness/measure/plugin/scopes.hpp"
#include "impls/recode/bench/peers/library_gather.hpp"
#include "impls/recode/bench/workload.hpp"
#include "impls/recode/core/phases.hpp"

namespace breakeven::recode {
namespace {

std::vector<Axis> axes() {
  using enum Axis::Kind;
  using enum Axis::Role;
  constexpr double largest_map = 0x1p34;
  std::vector<Axis> all{
      {"column", "the column's size at 32 bits a reference", bytes, {"1MiB", "64MiB", "4GiB"}, generated_input, 4},
      {"map",
       "the map's size, or as much of it as the references' width can reach",
       bytes,
       {"128KiB"},
       generated_input,
       4,
       largest_map},
      {"skew", "the Zipf exponent of the references; 0 is uniform", real, {"0"}, generated_input, 0, 8},
      {"bits", "bits in an input reference", count, {"32"}, input, 1, 32},
      {"out_bits", "bits in an output reference", count, {"same"}, input, 1, 32, {"same"}},
      head_axis("this much of the column, at 32 bits a reference", bytes),
      {"prefix",
       "run on this much of the column only, at 32 bits a reference; auto is 512MiB, or 16 times the map if more",
       bytes,
       {"all"},
       setting,
       128,
       0x1p50,
       {"all", "auto"}},
      {"buffer",
       "the size of a pipeline buffer; the post's is 128KiB",
       bytes,
       {"auto"},
       setting,
       4096,
       0x1p30,
       {"auto"}},
      {"streams",
       "the buffers in flight for each host thread; the post has 3",
       count,
       {"auto"},
       setting,
       1,
       64,
       {"auto"}},
      word_axis("staging", "whether the CPU copies even pinned input into the pipeline's buffers", {"on", "off"}),
      {"cpu_share", "the share of the column that the CPU takes", real, {"0.5"}, setting, 0, 1},
      // The words of these are in the order of their enumerations.
      word_axis("prefetch", "whether the CPU prefetches map entries", {"auto", "on", "off"}),
      word_axis("gather", "whether the CPU uses gather instructions, or single loads", {"auto", "on", "off"}),
      word_axis("narrow", "whether the CPU reads a 16-bit copy of a map whose values fit", {"auto", "on", "off"}),
      word_axis("transfer", "how pinned columns reach the kernel", {"auto", "stream", "zero-copy"}),
      word_axis("lookup", "where the kernel reads the map", {"auto", "cache", "shared", "partition"}),
  };
  return datasets::InputFlags::with_axes(datasets::InputFlags::Kind::column, all);
}

std::vector<Variant> variants() {
  using enum Backend;
  using enum Variant::Kind;
  using namespace scope_lists;
  const std::vector<Scope> end_to_end{Scope::end_to_end};
  const Names simd_axes{"prefix", "prefetch", "gather", "narrow"};
  const Names pipeline_axes{"prefix", "buffer", "streams", "staging"};
  return {
      {seq, "paper", paper, "the plain loop", every_scope, {"prefix"}},
      {seq, "tuned", tuned, "SIMD gathers, prefetch and streaming stores", up_to_command, simd_axes},
      {omp, "paper", paper, "the plain loop under OpenMP", every_scope, {"prefix"}},
      {omp, "tuned", tuned, "the SIMD loop on all threads", up_to_command, simd_axes},
      python_peer({omp, "arrow", peer, "Arrow's take, on a chunk for each thread", in_memory},
                  "impls/recode/bench/peers/arrow_peer.py", {"numpy", "pyarrow"}),
      python_peer(
          {omp, "duckdb", peer, "a script that joins the rows with their distinct values in DuckDB", {Scope::command}},
          "impls/recode/bench/peers/duckdb_script.py", {"duckdb"}),
      python_peer({omp, "pyarrow", peer, "a script with pyarrow's dictionary_encode", {Scope::command}},
                  "impls/recode/bench/peers/pyarrow_script.py", {"pyarrow"}),
      {cuda, "paper", paper, "the four-way streamed pipeline", every_scope, pipeline_axes},
      {cuda, "paper-transfer-only", partial, "the post's GPU (t): that pipeline without its kernel", end_to_end,
       pipeline_axes},
      {cuda, "paper-without-map", partial, "the post's GPU (s): that pipeline with the map already sent", end_to_end,
       pipeline_axes},
      {cuda,
       "tuned",
       tuned,
       "vector kernels; zero-copy or streaming, whichever is faster",
       up_to_command,
       {"prefix", "buffer", "streams", "transfer", "lookup"}},
      {cuda,
       "split",
       partial,
       "the tuned code on all threads and on the GPU at once, each with a part of the column",
       end_to_end,
       {"prefix", "cpu_share"}},
      {cuda, "cub", peer, "cub::DeviceTransform", {Scope::resident}, {}, nullptr, cub_transform_obstacle},
      {cuda, "thrust", peer, "thrust::gather", {Scope::resident}},
      python_peer({cuda, "cupy", peer, "CuPy's take", in_memory}, "impls/recode/bench/peers/cupy_peer.py", {"cupy"}),
  };
}

}  // namespace

Description describe_study() {
  return {.name = "recode",
          .title = "Dictionary recoding",
          .study = "The blog post “Get the feeling for data-intensive problems”",
          .study_hardware = "two Xeon E5-2690, Tesla K10, PCIe 3",
          .items = "references",
          .axes = axes(),
          .variants = variants(),
          .datasets = {{.name = "generated",
                        .help = "uniform or Zipf references, and a map that permutes",
                        .generated = true},
                       {.name = "wikispeedia",
                        .help = "the link targets of links.tsv, with the last tenth merged in as the delta",
                        .obstacle = datasets::real_set("wikispeedia").obstacle()}},
          .counters = {"map_entries", "working_bytes"},
          .phases = {phases::copy_map.name(), phases::stage.name(), phases::upload.name(), phases::process.name(),
                     phases::download.name(), phases::unstage.name()},
          .takes_user_input = true};
}

}  // namespace breakeven::recode
