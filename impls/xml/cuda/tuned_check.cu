// The full check of a piece that has been parsed. core/checks/bytes.hpp has the rules; these kernels find the few bytes
// that need a look.
#include "impls/xml/core/checks/bytes.hpp"
#include "impls/xml/cuda/tuned_section_events.cuh"

namespace breakeven::xml {
namespace {

constexpr unsigned thread_bytes = sizeof(uint4);
constexpr unsigned check_block_warps = 4;

__device__ BoundedReader reader_of(const DeviceText& text) { return {text.base, text.begin, text.size}; }

__global__ void forget_findings(Findings* findings) { *findings = {}; }

/// Writes to pinned memory. A cudaMemcpyAsync would have to wait behind the download of the tree.
__global__ void report_findings(const Findings* findings, Findings* host_findings) { *host_findings = *findings; }

__global__ void check_bytes(const __grid_constant__ CheckJob job) {
  const std::uint64_t first = thread_index() * thread_bytes;
  if (first >= job.text.size) return;
  std::uint32_t bits = bits_of(load_guarded(job.text, first, ' '),
                               [](std::uint32_t word) { return unprintable_flags(word) | markup_flags(word); });
  for (; bits != 0; bits &= bits - 1) {
    const Verdict verdict = judge_byte(reader_of(job.text), first + __ffs(bits) - 1, job.keeps_unknown_entities);
    if (verdict == Verdict::flawed) job.findings->is_flawed = true;
    if (verdict == Verdict::doubtful && !job.findings->has_doubts) job.findings->has_doubts = true;
  }
}

__global__ void check_tags(const __grid_constant__ CheckJob job, std::uint64_t seed) {
  if (thread_index() >= job.element_count) return;
  const Element element = job.elements[thread_index()];
  const std::uint64_t first = element.first_attribute - job.first_attribute;
  const DuplicateFinder finder{job.text.base, job.text.offset, seed};
  std::uint32_t* slots = job.slots + DuplicateFinder::slots_per_attribute * first;
  if (!is_well_formed_tag(reader_of(job.text), finder, element, job.attributes + first, slots))
    job.findings->is_flawed = true;
}

/// A warp takes a tile, and each lane follows the state through its own 128 bytes.
__global__ void settle_tiles(const __grid_constant__ CheckJob job, const Transition* transitions, Inside entry) {
  __shared__ SectionTile tiles[check_block_warps];
  const std::size_t index = thread_index() / warp_threads;
  if (index >= job.text.tiles) return;
  SectionTile& own = tiles[threadIdx.x / warp_threads];
  const std::uint64_t start = index * tile_bytes;
  const SectionEvents events = own.load(job.text, start);
  Inside inside = events.state_before_lane(transitions[index](entry));

  LaneBits places =
      own.tile.find([](std::uint32_t word) { return markup_flags(word) | equal_flags(word, '-'); }, own.scratch);
#pragma unroll
  for (int word = 0; word < 4; ++word) places.words[word] |= events.places.words[word];
  const DoubtChecker checker{reader_of(job.text), job.text.offset, job.keeps_unknown_entities, job.attributes,
                             job.attribute_count};
  while (places.count() > 0) {
    const int at = places.take_first();
    if (!checker.is_well_formed(start + at, inside)) job.findings->is_flawed = true;
    inside = transition_at(own.tile.reader(), at)(inside);
  }
}

}  // namespace

void check_bytes_and_tags(const CheckJob& job, cudaStream_t stream) {
  launch("forget_findings", forget_findings, {1, 1}, stream, job.findings);
  launch("check_bytes", check_bytes, threads_for(divide_up(job.text.size, thread_bytes)), stream, job);
  launch("check_tags", check_tags, threads_for(job.element_count), stream, job, name_hash_seed());
  launch("report_findings", report_findings, {1, 1}, stream, job.findings, job.host_findings);
}

void settle_doubts(const CheckJob& job, const Transition* transitions, Inside entry, cudaStream_t stream) {
  launch("settle_tiles", settle_tiles, {divide_up(job.text.tiles, check_block_warps), check_block_warps * warp_threads},
         stream, job, transitions, entry);
  launch("report_findings", report_findings, {1, 1}, stream, job.findings, job.host_findings);
}

}  // namespace breakeven::xml
