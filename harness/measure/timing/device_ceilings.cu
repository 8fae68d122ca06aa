#include <algorithm>

#include "harness/measure/ceilings.hpp"
#include "harness/measure/timing/clock.hpp"
#include "harness/runtime/host_buffer.hpp"
#include "harness/runtime/kernel.cuh"
#include "harness/runtime/random.hpp"

namespace breakeven {
namespace {

constexpr unsigned block_threads = 256;

template <class Body>
__device__ void for_each_vector(std::size_t vectors, Body body) {
  for (std::size_t i = thread_index(); i < vectors; i += thread_count()) body(i);
}

__global__ void ceiling_fill(ulonglong2* data, std::size_t vectors) {
  for_each_vector(vectors, [&](std::size_t i) { data[i] = {CounterRandom(1)(i), CounterRandom(2)(i)}; });
}

__global__ void ceiling_copy(ulonglong2* destination, const ulonglong2* source, std::size_t vectors) {
  for_each_vector(vectors, [&](std::size_t i) { __stcs(destination + i, __ldcs(source + i)); });
}

/// Reads the four quarters of its input at once. The write almost never happens, but keeps the reads.
__global__ void ceiling_read(ulonglong2* sink, const ulonglong2* source, std::size_t quarter) {
  for_each_vector(quarter, [&](std::size_t i) {
    unsigned long long all = 0;
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      const ulonglong2 pair = __ldcs(source + k * quarter + i);
      all ^= pair.x ^ pair.y;
    }
    if (all == 1) sink->x = all;
  });
}

/// Reads its input `rounds` times, past L1. Each round gives a thread other addresses.
__global__ void ceiling_cache_read(ulonglong2* sink, const ulonglong2* source, unsigned vectors, unsigned rounds) {
  const unsigned threads = gridDim.x * blockDim.x;
  unsigned long long all = 0;
  for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll 4
    for (unsigned i = (blockIdx.x + round) % gridDim.x * blockDim.x + threadIdx.x; i < vectors; i += threads) {
      const ulonglong2 pair = __ldcg(source + i);
      all += pair.x ^ pair.y;
    }
  }
  if (all == 1) sink->x = all;
}

__global__ void ceiling_empty() {}

ulonglong2* vectors_at(std::byte* data) { return reinterpret_cast<ulonglong2*>(data); }

}  // namespace

Ceilings measure_device_ceilings(std::size_t buffer_bytes) {
  const std::size_t vectors = buffer_bytes / sizeof(ulonglong2);
  const auto full_grid = static_cast<unsigned>(divide_up(vectors, block_threads));
  const auto multiprocessors = static_cast<unsigned>(device_attribute(cudaDevAttrMultiProcessorCount));
  const DeviceBuffer device_in(buffer_bytes);
  const DeviceBuffer device_out(buffer_bytes);
  const HostBuffer host_in = pinned_buffer(buffer_bytes);
  const HostBuffer host_out = pinned_buffer(buffer_bytes);
  std::byte* mapped_in = pinned_address(host_in.bytes());
  std::byte* mapped_out = pinned_address(host_out.bytes());
  const auto clock = make_device_clock();
  cudaStream_t stream = clock->stream();
  const Stream second;

  const auto kernel_copy = [&](std::byte* to, std::byte* from, unsigned grid) {
    return [=] {
      launch("ceiling_copy", ceiling_copy, {grid, block_threads}, stream, vectors_at(to), vectors_at(from), vectors);
    };
  };
  const auto engine_copy = [&](std::byte* to, std::byte* from) {
    return [=] { copy_async(to, from, buffer_bytes, stream); };
  };
  const auto by_events = [&](auto enqueue) { return [&, enqueue] { return clock->time(enqueue); }; };
  const auto by_host = [&](auto enqueue) {
    return [&, enqueue] {
      return host_seconds([&] {
        enqueue();
        synchronize(stream);
        synchronize(second.get());
      });
    };
  };
  const auto transfer_rate = [&](auto by_engines, std::byte* to, std::byte* from) {
    return best_rate(buffer_bytes, {by_host(by_engines), by_host(kernel_copy(to, from, multiprocessors)),
                                    by_host(kernel_copy(to, from, full_grid))});
  };

  launch("ceiling_fill", ceiling_fill, {full_grid, block_threads}, stream, vectors_at(device_in.data()), vectors);
  by_host(engine_copy(host_in.data(), device_in.data()))();

  Ceilings ceilings;
  ceilings["device_copy"] =
      best_rate(buffer_bytes, {by_events(engine_copy(device_out.data(), device_in.data())),
                               by_events(kernel_copy(device_out.data(), device_in.data(), full_grid))});
  const auto read = [&] {
    launch("ceiling_read", ceiling_read, {std::max(1U, full_grid / 4), block_threads}, stream,
           vectors_at(device_out.data()), vectors_at(device_in.data()), vectors / 4);
  };
  ceilings["device_read"] = best_rate(buffer_bytes, {by_events(read)});
  constexpr unsigned rounds = 500;
  const std::size_t cached =
      std::min<std::size_t>(vectors, device_attribute(cudaDevAttrL2CacheSize) / 4 / sizeof(ulonglong2));
  const auto cache_read = [&](unsigned blocks_each) {
    return by_events([&, blocks_each] {
      launch("ceiling_cache_read", ceiling_cache_read, {std::size_t{blocks_each} * multiprocessors, block_threads},
             stream, vectors_at(device_out.data()), vectors_at(device_in.data()), static_cast<unsigned>(cached),
             rounds);
    });
  };
  ceilings["device_cache_read"] = best_rate(rounds * cached * sizeof(ulonglong2), {cache_read(4), cache_read(8)});
  const auto upload = engine_copy(device_in.data(), host_in.data());
  const auto both = [&] {
    upload();
    copy_async(host_out.data(), device_out.data(), buffer_bytes, second.get());
  };
  ceilings["host_to_device"] = transfer_rate(upload, device_in.data(), mapped_in);
  ceilings["device_to_host"] =
      transfer_rate(engine_copy(host_out.data(), device_out.data()), mapped_out, device_out.data());
  // Pipelines have beaten one large copy each way by up to a quarter, so their way of copying in pieces is tried too.
  const auto in_pieces = [&](std::size_t first, std::size_t bytes) {
    constexpr std::size_t piece_bytes = std::size_t{8} << 20;
    const auto enqueue = [&] {
      for (std::size_t at = first; at < first + bytes; at += piece_bytes) {
        const std::size_t size = std::min(piece_bytes, first + bytes - at);
        copy_async(device_in.data() + at, host_in.data() + at, size, stream);
        copy_async(host_out.data() + at, device_out.data() + at, size, second.get());
      }
    };
    return best_rate(bytes, {by_host(enqueue)});
  };
  double both_ways = std::max(transfer_rate(both, mapped_out, mapped_in), in_pieces(0, buffer_bytes));
  // A small column may lie in the best part of the host's memory.
  const std::size_t part_bytes = buffer_bytes / 16;
  for (std::size_t first = 0; first < buffer_bytes; first += part_bytes)
    both_ways = std::max(both_ways, in_pieces(first, part_bytes));
  ceilings["both_ways"] = both_ways;

  constexpr std::size_t launches = 100;
  const auto round_trips = [&] {
    for (std::size_t i = 0; i < launches; ++i) {
      launch("ceiling_empty", ceiling_empty, {1, 1}, stream);
      synchronize(stream);
    }
  };
  ceilings["launch_latency"] = 1 / best_rate(launches, {by_host(round_trips)});
  return ceilings;
}

}  // namespace breakeven
