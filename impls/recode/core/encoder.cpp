#include "impls/recode/core/encoder.hpp"

#include <numeric>
#include <parallel/algorithm>

#include "harness/runtime/parallel.hpp"
#include "impls/recode/core/order.hpp"
#include "impls/recode/core/phases.hpp"

namespace breakeven::recode {
namespace {

constexpr std::size_t values_a_task = 4096;

struct SortedValue {
  /// Eight bytes of the value, highest first, which settle most comparisons without a look at the rest.
  std::uint64_t key;
  std::string_view value;
  std::uint32_t number;
};

/// Values such as addresses and codes all start alike, so the keys are taken from after what they have in common.
void make_keys(std::span<SortedValue> values, int threads) {
  std::vector<std::size_t> shared(divide_up(values.size(), values_a_task));
  const auto find_shared = [&](std::size_t first, std::size_t count) {
    std::string_view start = values.back().value;
    for (const SortedValue& each : values.subspan(first, count)) {
      if (!each.value.empty()) start = {start.begin(), std::ranges::mismatch(start, each.value).in1};
    }
    shared[first / values_a_task] = start.size();
  };
  parallel_for(values.size(), values_a_task, find_shared, threads);
  const std::size_t skipped = values.empty() ? 0 : std::ranges::min(shared);
  const auto fill = [&](std::size_t first, std::size_t count) {
    for (SortedValue& each : values.subspan(first, count)) {
      if (!each.value.empty()) each.value.copy(reinterpret_cast<char*>(&each.key), sizeof(each.key), skipped);
      each.key = __builtin_bswap64(each.key);
    }
  };
  parallel_for(values.size(), values_a_task, fill, threads);
}

}  // namespace

Encoder::Encoder(int threads)
    : threads_(threads),
      interner_(UINT32_MAX - (std::size_t{1} << 23), "a dictionary holds fewer than 4,280,000,000 distinct values") {
  for (int thread = 0; thread < threads; ++thread) writers_.push_back(&interner_.add_writer());
}

void Encoder::add(std::span<const Values> parts) {
  const Phase phase(phases::intern);
  std::vector<std::size_t> starts{numbers.size()};
  for (const Values part : parts) starts.push_back(starts.back() + part.size());
  numbers.resize(starts.back());
  // These rows are at most four times as many as the ones before, and will hardly have a larger share of new values.
  const std::size_t known = interner_.size();
  if (threads_ > 1) interner_.reserve(std::min(starts.back() - starts.front(), 4 * last_gain_), threads_);
  std::atomic<std::size_t> next = 0;
  const auto work = [&](std::size_t thread, std::size_t) {
    for (std::size_t part = next++; part < parts.size(); part = next++) {
      // The interner's prefetches for so many values fit the first-level cache.
      constexpr std::size_t batch = 256;
      for (std::size_t done = 0; done < parts[part].size(); done += batch) {
        interner_.intern(parts[part].subspan(done, std::min(batch, parts[part].size() - done)),
                         &numbers[starts[part] + done], *writers_[thread]);
      }
      if (!has_empty_value_ && std::ranges::any_of(parts[part], &std::string_view::empty)) has_empty_value_ = true;
    }
  };
  parallel_for(std::min(writers_.size(), parts.size()), 1, work, threads_);
  last_gain_ = interner_.size() - known;
}

Encoder::Sorted Encoder::sort(Order order) const {
  const Phase phase(phases::sort);
  std::vector<std::string_view> by_number;
  interner_.list_strings(by_number, threads_);
  HostArray<SortedValue> values;
  values.resize(by_number.size());
  std::size_t count = 0;
  for (std::uint32_t number = 0; number < by_number.size(); ++number) {
    if (!by_number[number].empty() || (number == Interner::empty_number && has_empty_value_))
      values[count++] = {0, by_number[number], number};
  }
  values.resize(count);
  if (order == Order::bytes) make_keys(values, threads_);
  const auto is_before = [order](const SortedValue& a, const SortedValue& b) {
    return a.key != b.key ? a.key < b.key : compare(a.value, b.value, order) < 0;
  };
  __gnu_parallel::sort(values.begin(), values.end(), is_before,
                       __gnu_parallel::multiway_mergesort_sampling_tag(threads_));

  // Packed in their order, the values are merged and written without a cache miss for each.
  Sorted sorted{.dictionary = Dictionary(count), .map = std::vector<std::uint32_t>(by_number.size())};
  std::size_t bytes = 0;
  for (SortedValue& each : values) each.key = std::exchange(bytes, bytes + each.value.size());
  sorted.text.resize(bytes + 1);
  const auto pack = [&](std::size_t first, std::size_t size) {
    for (std::size_t place = first; place < first + size; ++place) {
      const auto& [start, value, number] = values[place];
      sorted.dictionary[place] = {&sorted.text[start], value.copy(&sorted.text[start], value.size())};
      sorted.map[number] = static_cast<std::uint32_t>(place);
    }
  };
  parallel_for(count, values_a_task, pack, threads_);
  return sorted;
}

}  // namespace breakeven::recode
