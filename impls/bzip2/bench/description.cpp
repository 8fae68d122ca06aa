#include "harness/measure/plugin/scopes.hpp"
#include "harness/os/process.hpp"
#include "impls/bzip2/bench/data.hpp"
#include "impls/bzip2/bench/workload.hpp"
#include "impls/bzip2/core/phases.hpp"

namespace breakeven::bzip2 {
namespace {

std::vector<Axis> axes() {
  using enum Axis::Kind;
  using enum Axis::Role;
  return {{"size", "the text's size", bytes, {"256KiB", "8MB", "256MB"}, generated_input, 1},
          {"level", "the blocks' size, in units of 100 kB", count, {"9"}, generated_input, 1, 9},
          automatic_axis("batch", "the blocks that are decoded side by side", count, 1, 0x1p16),
          sink_axis(),
          head_axis("this much of the text, compressed again", bytes)};
}

Variant lbzip2_peer() {
  Variant variant{Backend::omp, "lbzip2", Variant::Kind::peer, "the program lbzip2", {Scope::command}, {"sink"}};
  // The harness adds the file, and then `--threads N`, which lbzip2 calls -n.
  variant.command = [](const Case&) { return Names{"sh", "-c", R"(exec lbzip2 -dc -n "$3" "$1")", "sh"}; };
  variant.obstacle = [] { return find_program("lbzip2") ? "" : "lbzip2 is not installed"; };
  variant.versions = [] {
    // It prints "lbzip2 version 2.5", and then its licence.
    const std::string text = printed_by({"lbzip2", "--version"}).value_or("unknown");
    const std::string line = text.substr(0, text.find('\n'));
    return std::map<std::string, std::string>{{"lbzip2", line.substr(line.rfind(' ') + 1)}};
  };
  return variant;
}

std::vector<Variant> variants() {
  using enum Backend;
  using enum Variant::Kind;
  const std::vector<Scope> scopes{Scope::resident, Scope::end_to_end, Scope::command};
  const auto indexed_bzip2 = [](Backend backend) {
    return python_peer({backend,
                        "indexed-bzip2",
                        peer,
                        "indexed_bzip2, on a file in the page cache",
                        scope_lists::in_memory,
                        {"sink"}},
                       "impls/bzip2/bench/peers/indexed_bzip2_peer.py", {"indexed_bzip2", "numpy"},
                       "impls/bzip2/bench/peers/indexed_bzip2_script.py");
  };
  return {
      {seq, "tuned", tuned, "symbols become links at once, which 32 walks follow together", scopes, {"sink"}},
      {seq, "libbz2", peer, "libbz2, the reference", scope_lists::in_memory},
      indexed_bzip2(seq),
      {omp, "tuned", tuned, "a thread for each block of a batch", scopes, {"batch", "sink"}},
      lbzip2_peer(),
      indexed_bzip2(omp),
      {cuda, "tuned", tuned, "a thread reads each block's symbols, and many do the rest", scopes, {"batch", "sink"}}};
}

}  // namespace

Description describe_study() {
  using namespace phases;
  return {.name = "bzip2",
          .title = "bzip2 decompression",
          .items = "compressed bytes",
          .axes = axes(),
          .variants = variants(),
          .datasets = data_sets(),
          .phases = names_of({&upload, &find, &decode, &huffman, &links, &walk, &expand, &download}),
          .takes_user_input = true,
          .tool_streams = true};
}

}  // namespace breakeven::bzip2
