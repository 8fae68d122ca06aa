#include <isa-l/crc.h>

#include <algorithm>
#include <atomic>

#include "harness/runtime/host_array.hpp"
#include "harness/runtime/parallel.hpp"
#include "impls/bzip2/core/backends.hpp"
#include "impls/bzip2/core/phases.hpp"
#include "impls/bzip2/core/randomised.hpp"
#include "impls/bzip2/cpu/tuned_steps.hpp"

namespace breakeven::bzip2 {
namespace {

/// A batch ends with its slowest thread, which is about half a block behind the mean.
constexpr std::size_t blocks_a_thread = 8;

/// What a thread needs while it decodes a block. The links are read at random, so they lie on huge pages.
struct Workspace {
  HostArray<std::uint32_t> links;
  HostArray<std::uint8_t> trails;
};

/// What a block leaves for write().
struct PackedText {
  HostArray<std::uint8_t> bytes;
  std::vector<std::uint32_t> counts;
};

Block decode_block(Window window, std::uint64_t first_bit, Workspace& workspace, PackedText& packed) {
  workspace.links.resize(link_capacity);
  workspace.trails.resize(trail_capacity());
  Block block{};
  FirstRows first_rows;
  read_links(window, first_bit, block, workspace.links.data(), first_rows);
  if (block.fault != Fault::none) return block;
  packed.bytes.resize(most_packed_bytes + run_search_slack);
  packed.bytes.resize(block.packed_bytes);
  follow_links(block, workspace.links.data(), first_rows, workspace.trails.data(), packed.bytes.data());
  if (block.is_randomised) derandomise(flip_distances, packed.bytes.data(), block.packed_bytes);
  find_runs(packed.bytes.data(), block, packed.counts);
  return block;
}

/// Returns the text's CRC.
std::uint32_t expand_runs(const PackedText& packed, unsigned char* text) {
  const std::uint8_t* from = packed.bytes.data();
  unsigned char* place = text;
  for (const std::uint32_t at : packed.counts) {
    const std::uint8_t* count = packed.bytes.data() + at;
    place = std::fill_n(std::copy(from, count, place), *count, count[-1]);
    from = count + 1;
  }
  place = std::copy(from, packed.bytes.end(), place);
  return crc32_ieee(0, text, place - text);
}

class CpuDecoder final : public BlockDecoder {
 public:
  CpuDecoder(int threads, std::size_t batch_blocks) : threads_(threads), packed_(batch_blocks), workspaces_(threads) {}

  std::size_t batch_blocks() const override { return packed_.size(); }

  void load(std::span<const std::byte> window, StreamHandle /*stream*/) override {
    window_ = {reinterpret_cast<const std::uint8_t*>(window.data()), window.size()};
  }

  Gap gap_at(std::uint64_t bit, bool is_in_stream) override { return read_gap(window_, bit, is_in_stream); }

  std::vector<std::uint64_t> marks() override {
    const Phase phase(phases::find);
    constexpr std::size_t piece_bytes = std::size_t{256} << 10;
    std::vector<std::vector<std::uint64_t>> pieces(divide_up(window_.size, piece_bytes));
    const auto search = [&](std::size_t first, std::size_t count) {
      find_marks(window_, first, first + count, mark_filter,
                 [&](std::uint64_t bit) { pieces[first / piece_bytes].push_back(bit); });
    };
    parallel_for(window_.size, piece_bytes, search, threads_);
    std::vector<std::uint64_t> all;
    for (const auto& piece : pieces) all.insert(all.end(), piece.begin(), piece.end());
    return all;
  }

  std::vector<Block> decode(std::span<const std::uint64_t> marks) override {
    const Phase phase(phases::decode);
    std::vector<Block> blocks(marks.size());
    std::atomic<std::size_t> taken = 0;
    const auto work = [&](std::size_t thread, std::size_t) {
      for (std::size_t i = 0; (i = taken++) < marks.size();)
        blocks[i] = decode_block(window_, marks[i], workspaces_[thread], packed_[i]);
    };
    parallel_for(std::min(workspaces_.size(), marks.size()), 1, work, threads_);
    return blocks;
  }

  std::vector<std::uint32_t> write(std::span<const Placement> placements, std::span<char> output,
                                   StreamHandle /*stream*/) override {
    const Phase phase(phases::expand);
    std::vector<std::uint32_t> crcs(placements.size());
    const auto expand = [&](std::size_t i, std::size_t) {
      auto* text = reinterpret_cast<unsigned char*>(output.data() + placements[i].offset);
      crcs[i] = expand_runs(packed_[placements[i].block], text);
    };
    parallel_for(placements.size(), 1, expand, threads_);
    return crcs;
  }

 private:
  int threads_;
  Window window_;
  std::vector<PackedText> packed_;
  std::vector<Workspace> workspaces_;
};

}  // namespace

std::unique_ptr<BlockDecoder> make_cpu_decoder(int threads, std::size_t batch_blocks) {
  const std::size_t usual = threads == 1 ? 1 : blocks_a_thread * threads;
  return std::make_unique<CpuDecoder>(threads, batch_blocks > 0 ? batch_blocks : usual);
}

}  // namespace breakeven::bzip2
