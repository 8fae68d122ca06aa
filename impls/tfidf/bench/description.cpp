#include "datasets/catalogue/catalogue.hpp"
#include "datasets/flags.hpp"
#include "harness/measure/plugin/scopes.hpp"
#include "harness/measure/ranks.hpp"
#include "harness/mpi/world.hpp"
#include "impls/tfidf/bench/data.hpp"
#include "impls/tfidf/bench/workload.hpp"
#include "impls/tfidf/core/phases.hpp"

namespace breakeven::tfidf {
namespace {

std::vector<Axis> axes() {
  using enum Axis::Kind;
  using enum Axis::Role;
  using enum Axis::Reach;
  std::vector<Axis> all{
      {"corpus", "the text's size, unless documents is given", bytes, {"256KiB", "8MiB", "256MiB"}, generated_input, 1},
      {"documents", "the number of documents", count, {"auto"}, generated_input, 1, 1e9, {"auto"}},
      {"length",
       "the mean number of kept words in a document; 525 gives 50 to 1,000",
       count,
       {"525"},
       generated_input,
       1,
       1e8},
      {"lengths", "how the documents' lengths spread", word, {"even"}, generated_input, 0, 0, {"even", "skewed"}},
      {"vocabulary", "the words to draw from, apart from their endings", count, {"100000"}, generated_input, 1, 1e9},
      reaching(both, {"prefix",
                      "run on the documents that start within this much text",
                      bytes,
                      {"all"},
                      setting,
                      1,
                      0x1p50,
                      {"all"}}),
      reaching(both, word_axis("stem", "whether words are stemmed", {"on", "off"})),
      {"similar", "also find this many of the most similar documents for each", count, {"0"}, setting, 0, 1e6},
      reaching(both, word_axis("score", "how those are compared", {"dot", "cosine"})),
      reaching(both, word_axis("timed", "all of the job, or only the search for those in a finished matrix",
                               {"all", "similarity"})),
      automatic_axis("batch", "documents at a time; the paper has 64", count, 1, 1e6),
      automatic_axis("doc_threads", "threads that fill a document's table; the paper has 512 with atomics, 16 without",
                     count, 1, 1024),
      automatic_axis("bucket_size", "tokens that a bucket of an intermediate table holds", count, 1, 1e7),
      automatic_axis("occ_blocks", "blocks that share the 256 threads which fill the occurrence table", count, 1, 256),
      {"key_bits", "bits in the key that, with the identity, stands for a term", count, {"64"}, setting, 1, 64},
      word_axis("overlap", "whether transfers and reading overlap the kernels", {"on", "off"}),
      automatic_axis("chunk", "the text that a thread or the GPU takes at a time", bytes, 1, 0x1p31),
      automatic_axis("device_memory", "the GPU memory to plan for, apart from the vocabulary", bytes, 4096, 0x1p50),
      automatic_axis("scan_threads", "threads in a block that tokenizes", count, 32, 1024),
      automatic_axis("row_threads", "threads in a block that counts a long document", count, 32, 1024),
      automatic_axis("row_slots", "slots in that block's table", count, 256, 16384),
      head_axis("this much text", bytes),
  };
  for (Axis& axis : rank_axes()) all.push_back(std::move(axis));
  return datasets::InputFlags::with_axes(datasets::InputFlags::Kind::corpus, all);
}

std::vector<Variant> variants() {
  using enum Backend;
  using enum Variant::Kind;
  using namespace scope_lists;
  const auto with = [](Names own) {
    own.insert(own.end(), {"prefix", "stem", "similar", "score", "timed"});
    return own;
  };
  const Names paper_axes = with({"batch", "doc_threads", "bucket_size", "occ_blocks", "key_bits", "overlap"});
  return {
      {seq, "paper", paper, "the five stages, with hash tables", every_scope, with({"batch"})},
      {seq, "tuned", tuned, "SIMD tokens, and each spelling stemmed once", up_to_command, with({"chunk"})},
      python_peer({seq,
                   "sklearn",
                   peer,
                   "scikit-learn's TfidfVectorizer: the same tokens, no stems, its own weights",
                   in_memory,
                   {"prefix"}},
                  "impls/tfidf/bench/peers/sklearn_peer.py", {"sklearn"}, "impls/tfidf/bench/peers/sklearn_script.py"),
      {omp, "paper", paper, "each stage of a batch on all threads", every_scope, with({"batch"})},
      {omp, "tuned", tuned, "the tuned code on all threads, with one vocabulary", up_to_command, with({"chunk"})},
      python_peer({omp,
                   "sklearn-hashing",
                   peer,
                   "scikit-learn's HashingVectorizer in a process for each thread: no terms",
                   in_memory,
                   {"prefix"}},
                  "impls/tfidf/bench/peers/hashing_peer.py", {"sklearn"}),
      python_peer(
          {omp, "sparse-dot-topn", peer, "sparse_dot_topn's search for similar rows, in float32", in_memory, with({})},
          "impls/tfidf/bench/peers/sparse_dot_topn_peer.py", {"sklearn", "sparse_dot_topn"}),
      {cuda, "paper-atomic", paper, "a block for each document, whose table is built with atomics", from_host,
       paper_axes},
      {cuda, "paper-nonatomic", paper, "the same with sub-tables, and no atomics", from_host, paper_axes},
      {cuda, "tuned", tuned, "work split by bytes, rows built in shared memory", up_to_command,
       with({"chunk", "device_memory", "scan_threads", "row_threads", "row_slots"})},
      python_peer({cuda,
                   "cusparse",
                   peer,
                   "cuSPARSE's sparse product for similar rows, through CuPy, in float32",
                   {Scope::end_to_end},
                   with({})},
                  "impls/tfidf/bench/peers/cusparse_peer.py", {"cupy", "scipy"}),
      python_peer({cuda,
                   "cudf",
                   peer,
                   "cuDF's tokenizer, and CuPy for the rest: no stems, scikit-learn's weights",
                   {Scope::resident},
                   {"prefix"}},
                  "impls/tfidf/bench/peers/cudf_peer.py", {"cupy", "pyarrow", "pylibcudf", "sklearn"}),
      on_ranks(
          {mpi,
           "tuned",
           tuned,
           "each rank takes a range of lines, and only the vocabularies travel",
           {Scope::command},
           with({"ranks", "ranks_on", "scaling"})},
          [](const Case& c) { return c.count("ranks"); }, World::absence()),
  };
}

Dataset real(const char* name, const char* help) { return {name, help, datasets::real_set(name).obstacle()}; }

}  // namespace

Description describe_study() {
  using namespace phases;
  return {.name = "tfidf",
          .title = "TF-IDF",
          .study = "Zhang and others' paper of 2009 on text mining with GPUs",
          .study_hardware = "one core of a 2 GHz Athlon, GeForce GTX 280",
          .items = "documents",
          .axes = axes(),
          .variants = variants(),
          .datasets = {{.name = "generated", .help = "news that never repeats", .generated = true},
                       real("bbc-news", "2,225 news articles, 5 MB"),
                       real("wikispeedia", "4,604 Wikipedia articles, 98 MB"),
                       {paragraphs_set, "their paragraphs of 12 to 88 words, 35 MB",
                        datasets::real_set("wikispeedia").obstacle()}},
          .counters = {"terms", "entries", "matrix_bytes", "host_memory_factor", rank_bytes_counter},
          .phases = names_of({&phases::read, &dma, &tokenize, &strip_affixes, &document_hash, &occurrence_table, &fused,
                              &weigh, &order, &merge, &similarity}),
          .takes_user_input = true};
}

}  // namespace breakeven::tfidf
