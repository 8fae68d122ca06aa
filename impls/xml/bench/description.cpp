#include "datasets/flags.hpp"
#include "harness/measure/plugin/scopes.hpp"
#include "harness/runtime/gpu.hpp"
#include "impls/xml/bench/data.hpp"
#include "impls/xml/bench/instance.hpp"
#include "impls/xml/bench/workload.hpp"
#include "impls/xml/core/phases.hpp"

namespace breakeven::xml {
namespace {

std::vector<Axis> axes() {
  using enum Axis::Kind;
  using enum Axis::Role;
  std::vector<Axis> all{
      {"size", "the document's size", bytes, {"256KiB", "16MB", "287MB"}, generated_input, 1},
      {"page", "the mean size of a wiki page's or a feed entry's text", bytes, {"4KiB"}, generated_input, 0, 0x1p24},
      {"readers", "the threads that extract the structure", count, {"10"}, setting, 1, 4096},
      {"workers",
       "the ranks that parse tags, beside the master; gpus is one for each GPU of this host",
       count,
       {"2"},
       setting,
       1,
       4095,
       {"gpus"}},
      {"gpu_threads", "a worker's GPU threads in all", count, {"1024"}, setting, 1, 0x1p24},
      {"task", "tags in a task", count, {"1024"}, setting, 1, 0x1p24},
      automatic_axis("chunk", "the text that a thread or the GPU takes at a time", bytes, 64, 0x1p36),
      reaching(Axis::Reach::both,
               automatic_axis("piece", "the text that is read from a file at a time", bytes, 64, 0x1p36)),
      // Results without this axis are of the unchecked parse, as the paper's is, so that is its default.
      word_axis("check", "whether well-formedness is checked in full, as the tool and the library do unasked",
                {"off", "on"}),
      reaching(Axis::Reach::tool, word_axis("print", "what the command prints; records are a wiki's titles and texts",
                                            {"summary", "records"})),
      sink_axis(),
      head_axis("this much of the document, and close what is open there", bytes),
  };
  for (Axis& axis : rank_axes()) all.push_back(std::move(axis));
  return datasets::InputFlags::with_axes(datasets::InputFlags::Kind::text, all);
}

std::size_t workers_of(const Case& c) {
  return c.word("workers") == "gpus" ? static_cast<std::size_t>(std::max(1, gpu::count())) : c.count("workers");
}

std::vector<Variant> variants() {
  using enum Backend;
  using enum Variant::Kind;
  using namespace scope_lists;
  return {
      {seq, "paper", paper, "an automaton finds the tags, and another parses each", every_scope, {"task", "check"}},
      {seq,
       "tuned",
       tuned,
       "SIMD lists each '<', and then reads the tags",
       up_to_command,
       {"piece", "check", "print", "sink"}},
      {seq, "expat", peer, "expat, the paper's SAX baseline, building the same arrays", every_scope},
      {seq,
       "pugixml",
       peer,
       "pugixml's parse_minimal in place, and a walk that builds the same arrays",
       in_memory,
       {},
       {},
       pugixml_obstacle},
      python_peer({seq, "lxml", peer, "a script with lxml's iterparse", {Scope::command}, {"print", "sink"}},
                  "impls/xml/bench/peers/lxml_script.py", {"lxml"}),
      {omp,
       "paper",
       paper,
       "a reader for each chunk, seams, and a merge of their partial trees",
       every_scope,
       {"task", "check"}},
      {omp,
       "tuned",
       tuned,
       "the tuned code on all threads",
       up_to_command,
       {"chunk", "piece", "check", "print", "sink"}},
      {cuda,
       "paper",
       paper,
       "readers on the host, and a GPU thread for each tag",
       from_host,
       {"readers", "gpu_threads", "task", "check"}},
      {cuda,
       "tuned",
       tuned,
       "wholly on the GPU: a warp for each tile, and a merge",
       up_to_command,
       {"chunk", "piece", "check", "print", "sink"}},
      on_ranks(
          {mpi,
           "paper",
           paper,
           "a master extracts the structure while workers parse its tasks",
           {Scope::files, Scope::cold},
           {"readers", "workers", "gpu_threads", "task", "ranks_on", "check"}},
          [](const Case& c) { return workers_of(c) + 1; }, World::absence()),
      on_ranks(
          {mpi,
           "tuned",
           tuned,
           "each rank parses a byte range, and only the seams travel",
           {Scope::files, Scope::command},
           {"ranks", "ranks_on", "piece", "check", "print", "scaling"}},
          [](const Case& c) { return c.count("ranks"); }, World::absence()),
  };
}

}  // namespace

Description describe_study() {
  using namespace phases;
  return {.name = "xml",
          .title = "XML parsing",
          .study = "Liu's paper of 2015 on processing large XML files on a GPU cluster",
          .study_hardware = "four nodes, each with a 6-core Xeon E5-2620 and a Tesla M2075",
          .items = "elements",
          .axes = axes(),
          .variants = variants(),
          .datasets = data_sets(),
          .counters = {"attributes", "hosts", "gpus", ranks_a_gpu_counter, rank_bytes_counter},
          .phases = names_of({&structure, &merge, &tasks, &tags, &master_ends, &workers_end, &worker_is_busy, &read,
                              &stage, &upload, &parse, &sections, &fill, &check, &phases::download}),
          .takes_user_input = true,
          .tool_streams = true};
}

}  // namespace breakeven::xml
