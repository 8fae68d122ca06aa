#include "datasets/catalogue/catalogue.hpp"
#include "datasets/flags.hpp"
#include "harness/measure/plugin/scopes.hpp"
#include "harness/measure/ranks.hpp"
#include "harness/mpi/world.hpp"
#include "impls/segment/bench/instance.hpp"
#include "impls/segment/bench/workload.hpp"
#include "impls/segment/core/phases.hpp"

namespace breakeven::segment {
namespace {

template <std::size_t size>
Names choices_of(const std::array<std::string_view, size>& names) {
  return {names.begin(), names.end()};
}

std::vector<Axis> axes() {
  using enum Axis::Kind;
  using enum Axis::Role;
  using enum Axis::Reach;
  std::vector<Axis> all{
      {"corpus", "the size of all texts together", bytes, {"256KiB", "8MiB", "64MiB"}, generated_input, 1},
      {"text", "the mean size of a text", bytes, {"16KiB"}, generated_input, 1, 0x1p30},
      {"lengths", "how the texts' sizes spread", word, {"even"}, generated_input, 0, 0, {"even", "uneven"}},
      {.name = "dictionary",
       .help = "generated, friso, ik, jieba, all (those three), pku or a file; auto suits the data set",
       .kind = text,
       .defaults = {"auto"},
       .role = input,
       .is_path = true},
      {"words",
       "the dictionary's size: 160,000 if generated, else the whole list",
       count,
       {"auto"},
       input,
       1,
       1e7,
       {"auto"}},
      {"punctuation", "off leaves only letters and numbers in each text", word, {"on"}, input, 0, 0, {"on", "off"}},
      {"dictionary_encoding", "as the tool's --dict-encoding, for a dictionary that is a file", text, {""}, input},
      head_axis("this much text", bytes),
      reaching(both, {"prefix",
                      "run on the texts that start within this many bytes",
                      bytes,
                      {"all"},
                      setting,
                      1,
                      0x1p50,
                      {"all"}}),
      reaching(both, word_axis("match", "the algorithm", choices_of(algorithm_names))),
      reaching(both, word_axis("dictionary_only", "whether runs of letters and digits fall apart", {"off", "on"})),
      reaching(both, word_axis("count", "whether words are counted, and how; separate is the paper's alone",
                               choices_of(counting_names))),
      {"batch", "texts at a time", count, {"64"}, setting, 1, 1e9},
      word_axis("cache", "where the kernel reads the dictionary; shared takes a tiny one", choices_of(cache_names)),
      word_axis("pipeline", "whether transfers overlap the kernels", {"async", "sync"}),
      automatic_axis("block_threads", "threads in a block", count, 32, 1024),
      automatic_axis("chunk", "the text that a thread or the GPU takes at a time", bytes, 1, 0x1p36),
      automatic_axis("stretch", "the text that a warp takes at a time", bytes, 1, 0x1p20),
      automatic_axis("blocks", "blocks for each multiprocessor", count, 1, 32),
      automatic_axis("counters", "the words that a block counts in shared memory", count, 2, 16384),
      sink_axis(),
  };
  for (Axis& axis : rank_axes()) all.push_back(std::move(axis));
  return datasets::InputFlags::with_axes(datasets::InputFlags::Kind::text, all);
}

std::vector<Variant> variants() {
  using enum Backend;
  using enum Variant::Kind;
  using namespace scope_lists;
  const auto with = [](Names own) {
    own.insert(own.end(), {"prefix", "match", "dictionary_only", "count", "sink"});
    return own;
  };
  const Names paper_gpu = with({"batch", "cache", "pipeline", "block_threads"});
  const char* prepared = "paper, from codes to terms: without the host's filter, and without collecting the terms";
  const char* terms = "paper, from UTF-8 to terms: its whole method, without our collecting of the terms";
  const auto daachorse = [&](Backend backend) {
    return python_peer(
        {backend, "daachorse", peer, "its leftmost-longest search, in a process for each thread", in_memory, with({})},
        "impls/segment/bench/peers/daachorse_peer.py", {"daachorse", "numpy"});
  };
  return {
      {seq, "paper", paper, "two-byte codes, sentence fragments and a double array", every_scope, with({"batch"})},
      {seq, "paper-terms", partial, terms, {Scope::end_to_end}, with({"batch"})},
      {seq, "paper-prepared", partial, prepared, {Scope::end_to_end}, with({"batch"})},
      {seq, "tuned", tuned, "straight from UTF-8, a step of many walks at a time", up_to_command, with({"chunk"})},
      {seq, "darts", peer, "longest match over darts' double array", in_memory, with({}), {}, darts_obstacle},
      python_peer(
          {seq, "rjieba", peer, "rjieba without its HMM: the same dictionary, its own algorithm", in_memory, with({})},
          "impls/segment/bench/peers/rjieba_peer.py", {"numpy", "rjieba"},
          "impls/segment/bench/peers/rjieba_script.py"),
      daachorse(seq),
      {omp, "paper", paper, "a batch for each thread", every_scope, with({"batch"})},
      {omp, "paper-terms", partial, terms, {Scope::end_to_end}, with({"batch"})},
      {omp, "paper-prepared", partial, prepared, {Scope::end_to_end}, with({"batch"})},
      {omp, "tuned", tuned, "the tuned code on all threads", up_to_command, with({"chunk"})},
      daachorse(omp),
      {cuda, "paper", paper, "texts go to blocks, and fragments to threads", from_host, paper_gpu},
      {cuda, "paper-terms", partial, terms, {Scope::end_to_end}, paper_gpu},
      {cuda, "paper-prepared", partial, prepared, {Scope::end_to_end}, paper_gpu},
      {cuda, "tuned", tuned, "a walk from every character, and exact seams", up_to_command,
       with({"chunk", "stretch", "block_threads", "blocks", "counters"})},
      on_ranks(
          {mpi,
           "tuned",
           tuned,
           "each rank counts a range of lines, and only the counts travel",
           {Scope::command},
           with({"ranks", "ranks_on", "scaling"})},
          [](const Case& c) { return c.count("ranks"); }, World::absence()),
  };
}

}  // namespace

Description describe_study() {
  using namespace phases;
  return {
      .name = "segment",
      .title = "Chinese word segmentation",
      .study = "Gu and others' paper of 2012 on a GPU accelerator for Chinese word segmentation",
      .study_hardware = "a 2 GHz dual-core Intel CPU, GeForce GTS 250",
      .items = "words",
      .axes = axes(),
      .variants = variants(),
      .datasets = {{.name = "generated", .help = "prose that never repeats", .generated = true},
                   {.name = "endless", .help = "one text whose words overlap without end", .generated = true},
                   {"chinese-laws", "1,042 laws and regulations, 19 MB", datasets::real_set("chinese-laws").obstacle()},
                   {.name = "chinese-laws/cut",
                    .help = "the laws end to end, cut and repeated to the sizes of generated texts",
                    .obstacle = datasets::real_set("chinese-laws").obstacle(),
                    .generated = true},
                   {"icwb2-pku", "a bakeoff's test text, 0.5 MB", datasets::real_set("icwb2-pku").obstacle()}},
      .counters = {"dictionary_words", "dictionary_bytes", "dictionary_fill", "load_seconds", "io_seconds",
                   rank_bytes_counter},
      .phases =
          names_of({&filter, &stage, &transfer, &seams, &segmentation, &statistics, &combined, &strays, &collect}),
      .takes_user_input = true,
      .tool_streams = true};
}

}  // namespace breakeven::segment
