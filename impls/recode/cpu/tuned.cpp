// The tuned CPU loop, on one thread and on many. The vector code stops at the first bad reference, or where too few are
// left for it. The plain loop does the rest, so it alone decides what a fault is.
#include <algorithm>
#include <tuple>

#include "harness/runtime/host/streaming.hpp"
#include "harness/runtime/parallel.hpp"
#include "impls/recode/core/backends.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "impls/recode/cpu/tuned.cpp"
#include <hwy/foreach_target.h>  // must precede highway.h

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "impls/recode/cpu/tuned_packing-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace breakeven::recode::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR

std::size_t recode_vectors(Source /*source*/, Destination /*destination*/, Map /*map*/, const SimdPlan& /*plan*/) {
  return 0;
}

#else

/// How many references ahead the map is prefetched: enough misses to fill the queue between L2 and memory.
constexpr std::size_t map_lookahead = 128;

/// Prefetches into L2 only, as L1 has fewer slots for outstanding misses.
HWY_INLINE void prefetch(const std::uint32_t* address) { __builtin_prefetch(address, 0, 2); }

enum class MapRead { from_register, gathered, loaded, prefetched };

using Vector = hn::Vec<decltype(tag)>;

HWY_INLINE Vector gather(const std::uint32_t* entries, Vector references) {
  return hn::GatherIndex(tag, entries, hn::BitCast(hn::RebindToSigned<decltype(tag)>(), references));
}

/// There is no gather of 16 bits, so this reads each entry together with the next, and masks the next one off.
HWY_INLINE Vector gather(const std::uint16_t* entries, Vector references) {
  const auto offsets = hn::BitCast(hn::RebindToSigned<decltype(tag)>(), hn::Add(references, references));
  const Vector pairs = hn::GatherOffset(tag, reinterpret_cast<const std::uint32_t*>(entries), offsets);
  return hn::And(pairs, hn::Set(tag, largest_value(16)));
}

template <class Entry>
HWY_INLINE Vector load_each(const Entry* entries, const std::uint32_t* references) {
  HWY_ALIGN std::array<std::uint32_t, line_words> values;
  for (std::size_t lane = 0; lane < hn::Lanes(tag); ++lane) values[lane] = entries[references[lane]];
  return hn::Load(tag, values.data());
}

/// Recodes whole cache lines of 32-bit references into aligned output. Returns how many references it did.
template <MapRead read, class Entry, bool bypass_cache>
std::size_t look_up(const std::uint32_t* references, std::uint32_t* values, std::size_t count, Map map,
                    const SimdPlan& plan) {
  const Entry* entries = std::get<const Entry*>(std::tuple(map.data(), plan.narrow_map.data()));
  const auto last = hn::Set(tag, static_cast<std::uint32_t>(map.size() - 1));
  std::array<std::uint32_t, line_words> small_map{};
  if (read == MapRead::from_register) std::copy(map.begin(), map.end(), small_map.begin());
  const auto table = hn::LoadU(tag, small_map.data());

  std::size_t prefetched = 0;
  std::size_t done = 0;
  for (; done + line_words <= count; done += line_words) {
    prefetch_stream_by_line(references + done);
    if (read == MapRead::prefetched) {
      for (const std::size_t end = std::min(count, done + map_lookahead); prefetched < end; ++prefetched) {
        prefetch(map.data() + references[prefetched]);
      }
    }
    for (std::size_t i = done; i < done + line_words; i += hn::Lanes(tag)) {
      const auto reference = hn::LoadU(tag, references + i);
      if (HWY_UNLIKELY(!hn::AllTrue(tag, hn::Eq(hn::Min(reference, last), reference)))) return i;
      const auto value = read == MapRead::from_register
                             ? hn::TableLookupLanes(table, hn::IndicesFromVec(tag, reference))
                         : read == MapRead::loaded ? load_each(entries, references + i)
                                                   : gather(entries, reference);
      bypass_cache ? hn::Stream(value, tag, values + i) : hn::Store(value, tag, values + i);
    }
  }
  return done;
}

template <bool bypass_cache>
auto choose_look_up(Map map, const SimdPlan& plan) {
  using enum MapRead;
  if (map.size() <= hn::Lanes(tag)) return look_up<from_register, std::uint32_t, bypass_cache>;
  if (plan.prefetch_map) return look_up<prefetched, std::uint32_t, bypass_cache>;
  if (!plan.narrow_map.empty()) {
    return plan.gather ? look_up<gathered, std::uint16_t, bypass_cache> : look_up<loaded, std::uint16_t, bypass_cache>;
  }
  return plan.gather ? look_up<gathered, std::uint32_t, bypass_cache> : look_up<loaded, std::uint32_t, bypass_cache>;
}

bool block_fits(const std::uint32_t* values, int bits) {
  auto all = hn::Zero(tag);
  for (std::size_t i = 0; i < block_size; i += hn::Lanes(tag)) all = hn::Or(all, hn::Load(tag, values + i));
  return hn::AllTrue(tag, hn::Eq(hn::AndNot(hn::Set(tag, largest_value(bits)), all), hn::Zero(tag)));
}

/// Unpacks, looks up and packs block by block within L1, so that memory sees each packed word once.
std::size_t recode_blocks(Source source, Destination destination, Map map, const SimdPlan& plan) {
  HWY_ALIGN std::array<std::uint32_t, block_size + slack_words> values{};
  HWY_ALIGN std::array<std::uint32_t, block_size + slack_words> spare{};
  const Unpacker unpacker(source.bits);
  const Packer packer(destination.bits);
  const auto look_up_block = choose_look_up<false>(map, plan);
  const std::size_t input_words = packed_words(block_size, source.bits);
  const std::size_t output_words = packed_words(block_size, destination.bits);
  const bool bypass_cache = plan.bypass_cache && reinterpret_cast<std::uintptr_t>(destination.words) % 64 == 0;

  std::size_t done = 0;
  for (; done + block_size <= source.size; done += block_size) {
    const Source rest = source.from(done);
    const std::uint32_t* input = rest.words;
    for (std::size_t i = 0; i < input_words; i += line_words) prefetch_stream_by_line(input + i);
    if (rest.word_count() < input_words + slack_words) {
      std::copy_n(input, input_words, spare.begin());
      input = spare.data();
    }
    unpacker.unpack_block(input, values.data());
    if (look_up_block(values.data(), values.data(), block_size, map, plan) < block_size) break;
    if (!block_fits(values.data(), destination.bits)) break;

    const std::uint32_t* packed = packer.pack_block(values.data(), spare.data());
    std::uint32_t* output = destination.from(done).words;
    for (std::size_t i = 0; i < output_words; i += hn::Lanes(tag)) {
      const auto words = hn::Load(tag, packed + i);
      bypass_cache ? hn::Stream(words, tag, output + i) : hn::StoreU(words, tag, output + i);
    }
  }
  return done;
}

std::size_t recode_vectors(Source source, Destination destination, Map map, const SimdPlan& plan) {
  std::size_t done = 0;
  if (source.bits == 32 && destination.bits == 32) {
    const auto look_up_all = plan.bypass_cache ? choose_look_up<true>(map, plan) : choose_look_up<false>(map, plan);
    done = look_up_all(source.words, destination.words, source.size, map, plan);
  } else {
    done = recode_blocks(source, destination, map, plan);
  }
  if (plan.bypass_cache) hwy::FlushStream();
  return done;
}

#endif

}  // namespace breakeven::recode::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace breakeven::recode {

HWY_EXPORT(recode_vectors);

Fault simd_loop(Source source, Destination destination, Map map, const SimdPlan& plan) {
  // Gathers take signed indices.
  if (map.size() > std::size_t{1} << 31) return plain_loop(source, destination, map);

  std::size_t done = 0;
  if (source.bits == 32 && destination.bits == 32) {
    // The plain loop takes the references before the destination's first whole cache line.
    done = std::min(source.size, -reinterpret_cast<std::uintptr_t>(destination.words) % 64 / sizeof(std::uint32_t));
    const Fault fault = plain_loop(source.slice(0, done), destination.slice(0, done), map);
    if (fault != no_fault) return fault;
  }
  done += HWY_DYNAMIC_DISPATCH(recode_vectors)(source.from(done), destination.from(done), map, plan);
  return shifted(plain_loop(source.from(done), destination.from(done), map), done);
}

Fault simd_parallel_loop(Source source, Destination destination, Map map, const SimdPlan& plan, int threads) {
  // Several pieces for each thread make up for a slow core. A tiny piece would cost more to hand out than to do.
  constexpr std::size_t pieces_a_thread = 4;
  constexpr std::size_t least_piece = std::size_t{1} << 13;
  constexpr std::size_t largest_piece = std::size_t{1} << 19;
  const std::size_t even_piece = divide_up(source.size, least_piece * pieces_a_thread * threads) * least_piece;
  Fault fault = no_fault;
  const auto recode_piece = [&](std::size_t first, std::size_t count) {
    const Fault found = simd_loop(source.slice(first, count), destination.slice(first, count), map, plan);
    if (found == no_fault) return;
#pragma omp critical
    fault = std::min(fault, shifted(found, first));
  };
  parallel_for(source.size, std::min(even_piece, largest_piece), recode_piece, threads);
  return fault;
}

}  // namespace breakeven::recode
#endif
