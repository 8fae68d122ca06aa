// The tuned CPU engine. It cuts the text into pieces at places that no word reaches over. A thread takes a piece at a
// time, and sends it through the passes of a Block.
#include <atomic>
#include <cstring>

#include "harness/runtime/host/interner.hpp"
#include "harness/runtime/parallel.hpp"
#include "impls/segment/core/assembly.hpp"
#include "impls/segment/core/backends.hpp"
#include "impls/segment/core/phases.hpp"
#include "impls/segment/core/trie.hpp"
#include "impls/segment/cpu/tuned_block.hpp"

namespace breakeven::segment {
namespace {

constexpr std::size_t most_chunk_bytes = std::size_t{128} << 10;
constexpr std::size_t chunks_a_thread = 2;
/// A thread that counts has a table to add up afterwards, so it needs this much text to pay.
constexpr std::size_t least_bytes_a_counting_thread = std::size_t{512} << 10;
constexpr std::size_t cuts_a_task = 32;
constexpr std::size_t counters_a_task = 8192;
constexpr std::size_t most_waiting_strays = std::size_t{1} << 18;

template <class Visit>
void for_each_bit(const std::uint64_t* bits, std::size_t count, const Visit& visit) {
  for (std::size_t first = 0; first < count; first += 64) {
    for (std::uint64_t rest = bits[first / 64]; rest != 0; rest &= rest - 1) visit(first + std::countr_zero(rest));
  }
}

/// One thread's buffers and counters.
class Cutter {
 public:
  explicit Cutter(const Trie& trie) : trie_(trie.view()), counters_(trie.counters()) {}

  /// Returns the piece's bitmap of starts. Under `full` it also adds to `matches`, for a piece that starts at `origin`.
  std::span<const std::uint64_t> segment(std::string_view piece, std::size_t origin, std::vector<Match>& matches) {
    bits_.resize(divide_up(piece.size(), 64));
    for_each_block(piece, [&](std::size_t at) {
      block_.spread(block_.starts, &bits_[at / 64]);
      if (trie_.is_full) list_matches(origin + at, matches);
    });
    return bits_;
  }

  void count(std::string_view piece, Interner& strays, Interner::Writer& writer) {
    totals.resize(counters_);
    low_bytes.resize(counters_);
    for_each_block(piece, [&](std::size_t at) {
      block_.select(stray_counter, stray_counter + 1, chosen_);
      for (std::size_t i = 0; i < chosen_.size(); ++i) chosen_[i] &= block_.starts[i];
      block_.spread(chosen_, by_byte_.data());
      for_each_bit(by_byte_.data(), block_.bytes, [&](std::size_t byte) {
        const std::size_t end = trie_.stray_end({piece.data(), piece.size(), at + byte}, piece.size());
        spellings_.push_back(piece.substr(at + byte, end - at - byte));
        if (spellings_.size() == numbers_.size()) count_spellings(strays, writer);
      });
      if (!trie_.is_full) return block_.count(block_.starts, low_bytes.data(), totals.data());
      select_words();
      for (std::size_t i = 0; i < chosen_.size(); ++i) chosen_[i] |= block_.starts[i];
      block_.count(chosen_, low_bytes.data(), totals.data());
    });
    count_spellings(strays, writer);
  }

  /// This thread's counts. They start as zeros, and the engine zeroes them again when it collects them.
  HostArray<std::uint64_t> totals;
  std::vector<std::uint8_t> low_bytes;
  /// By the numbers that the strays' spellings have in the interner.
  std::vector<std::uint64_t> stray_counts;

 private:
  void count_spellings(Interner& strays, Interner::Writer& writer) {
    if (spellings_.empty()) return;
    strays.intern(spellings_, numbers_.data(), writer);
    stray_counts.resize(strays.size());
    for (std::size_t i = 0; i < spellings_.size(); ++i) ++stray_counts[numbers_[i]];
    spellings_.clear();
  }

  template <class Visit>
  void for_each_block(std::string_view piece, const Visit& visit) {
    Carry carry;
    for (std::size_t at = 0; at < piece.size(); at += Block::most_bytes) {
      const std::size_t left = piece.size() - at;
      const char* text = piece.data() + at;
      if (left < padded_.size()) {
        std::memcpy(padded_.data(), text, left);
        std::memset(padded_.data() + left, ' ', std::min(padded_.size() - left, Block::most_bytes_ahead));
        text = padded_.data();
      }
      block_.look_up(trie_, text, std::min(left, Block::most_bytes));
      trie_.is_full ? block_.mark_uncovered(trie_, carry) : block_.follow_words(carry);
      visit(at);
    }
  }

  void select_words() { block_.select(plane_size, static_cast<std::uint32_t>(counters_), chosen_); }

  void list_matches(std::size_t origin, std::vector<Match>& matches) {
    select_words();
    block_.spread(chosen_, by_byte_.data());
    std::size_t words = 0;
    std::size_t total = 0;
    for_each_bit(chosen_.data(), block_.size, [&](std::size_t i) {
      total += (longest_[words++] = trie_.prefixes[block_.counters[i] - plane_size]).count;
    });
    matches.resize(matches.size() + total);
    Match* out = matches.data() + matches.size() - total;
    const Prefixes* word = longest_.data();
    for_each_bit(by_byte_.data(), block_.bytes, [&](std::size_t byte) {
      Prefixes prefix = *word++;
      Match* const first = std::exchange(out, out + prefix.count);
      for (;; prefix = trie_.prefixes[prefix.next_slot]) {
        first[prefix.count - 1] = {origin + byte, prefix.bytes};
        if (prefix.count == 1) break;
      }
    });
  }

  TrieView trie_;
  std::size_t counters_;
  Block block_;
  Block::Bitmap chosen_{};
  Block::Bitmap by_byte_{};
  Block::Array<Prefixes> longest_{};
  std::array<char, Block::most_bytes + Block::most_bytes_ahead> padded_{};
  std::vector<std::uint64_t> bits_;
  std::vector<std::string_view> spellings_;
  std::array<std::uint32_t, 256> numbers_{};
};

class CpuTuned final : public Engine {
 public:
  CpuTuned(const Dictionary& dictionary, const Options& options)
      : tables_(Trie::of(dictionary, options.rules)),
        chunk_bytes_(options.tuned.chunk_bytes),
        cutters_(threads_of(options)),
        tally_(dictionary) {
    for (std::size_t i = 0; i < cutters_.size(); ++i) stray_writers_.push_back(&strays_.add_writer());
  }

  Boundaries& segment(Texts texts) override {
    find_cuts(texts.bytes);
    assembly_.start(cuts_);
    const Phase phase(phases::segmentation);
    for_each_piece(texts.bytes, cutters_.size(), [&](std::size_t worker, std::size_t piece, std::string_view text) {
      assembly_.put_bits(piece, cutters_[worker]->segment(text, cuts_[piece], assembly_.matches(piece)));
    });
    return assembly_.finish(threads());
  }

  Tally& count(Texts texts) override {
    tally_.clear();
    add_counts(texts, tally_);
    finish_counts(tally_);
    return tally_;
  }

  void add_counts(Texts texts, Tally& total) override {
    find_cuts(texts.bytes);
    const std::size_t least = chunk_bytes_ == 0 ? least_bytes_a_counting_thread : chunk_bytes_;
    const std::size_t workers = std::clamp<std::size_t>(texts.bytes.size() / least, 1, cutters_.size());
    counting_threads_ = std::max(counting_threads_, workers);
    const Phase phase(phases::combined);
    for_each_piece(texts.bytes, workers, [&](std::size_t worker, std::size_t, std::string_view text) {
      cutters_[worker]->count(text, strays_, *stray_writers_[worker]);
    });
    // Every thread has a count for each stray, so they must not pile up.
    if (strays_.size() > most_waiting_strays) collect_strays(total);
  }

  void finish_counts(Tally& total) override {
    const Phase phase(phases::collect);
    collect_strays(total);
    std::vector<Cutter*> counted;
    for (const auto& cutter : std::span(cutters_).first(std::exchange(counting_threads_, 0))) {
      if (cutter && cutter->totals.size() > 0) counted.push_back(cutter.get());
    }
    if (!counted.empty()) collect(counted, total);
  }

 private:
  int threads() const { return static_cast<int>(cutters_.size()); }

  /// Looks for a cut near the start of each chunk. A chunk where words overlap too much joins the piece before it.
  void find_cuts(std::string_view text) {
    const Phase phase(phases::seams);
    const std::size_t share = text.size() / (chunks_a_thread * cutters_.size());
    const std::size_t chunk = chunk_bytes_ > 0 ? chunk_bytes_ : std::clamp(share, Block::most_bytes, most_chunk_bytes);
    cuts_.assign(divide_up(text.size(), chunk), 0);
    const auto find = [&](std::size_t first, std::size_t count) {
      for (std::size_t i = std::max<std::size_t>(first, 1); i < first + count; ++i) {
        const std::size_t limit = std::min(text.size(), i * chunk + std::min(chunk, Block::most_bytes));
        if (const std::size_t cut = trie_.next_cut(text, i * chunk, limit); cut < limit) cuts_[i] = cut;
      }
    };
    parallel_for(cuts_.size(), cuts_a_task, find, threads());
    std::erase(cuts_, 0);
    cuts_.insert(cuts_.begin(), 0);
    cuts_.push_back(text.size());
  }

  template <class Work>
  void for_each_piece(std::string_view text, std::size_t workers, const Work& work) {
    const std::size_t pieces = cuts_.size() - 1;
    std::atomic<std::size_t> next{0};
    const auto drive = [&](std::size_t worker, std::size_t) {
      for (std::size_t piece = next++; piece < pieces; piece = next++) {
        if (!cutters_[worker]) cutters_[worker] = std::make_unique<Cutter>(trie_);
        work(worker, piece, text.substr(cuts_[piece], cuts_[piece + 1] - cuts_[piece]));
      }
    };
    parallel_for(std::min(workers, pieces), 1, drive, threads());
  }

  void collect_strays(Tally& total) {
    if (strays_.size() <= Interner::empty_number + 1) return;
    std::vector<std::uint64_t> sums(strays_.size());
    for (const auto& cutter : cutters_) {
      if (!cutter) continue;
      std::ranges::transform(cutter->stray_counts, sums, sums.begin(), std::plus());
      cutter->stray_counts.clear();
    }
    std::vector<std::string_view> spellings;
    strays_.list_strings(spellings, 1);
    for (std::size_t number = 0; number < sums.size(); ++number) {
      if (sums[number] > 0) total.add(spellings[number], sums[number]);
    }
    strays_.clear(threads());
  }

  /// Adds the threads' tables to the tally, and zeroes them.
  void collect(const std::vector<Cutter*>& counted, Tally& total) {
    std::uint64_t* const sums = counted.front()->totals.data();
    const auto add_up = [&](std::size_t first, std::size_t count) {
      for (Cutter* const cutter : counted) {
        std::uint64_t* const totals = cutter->totals.data();
        std::uint8_t* const low_bytes = cutter->low_bytes.data();
        for (std::size_t i = first; i < first + count; ++i) {
          const std::uint64_t own = std::exchange(totals[i], 0) + std::exchange(low_bytes[i], 0);
          sums[i] += own;
        }
      }
    };
    const int helpers = counted.size() > 1 ? threads() : 1;
    parallel_for(trie_.counters(), counters_a_task, add_up, helpers);
    for (std::uint32_t c = 0; c < plane_size; ++c) total.counts[c] += is_counted(c) ? sums[c] : 0;
    // A word's prefixes come before it, so going backwards hands its count down the whole chain.
    for (std::size_t word = trie_.slots.size(); word-- > 0;) {
      const std::uint32_t slot = trie_.slots[word];
      const std::uint64_t count = sums[plane_size + slot];
      total.counts[plane_size + word] += count;
      if (count > 0 && !trie_.prefixes.empty()) sums[plane_size + trie_.prefixes[slot].next_slot] += count;
    }
    std::fill_n(sums, trie_.counters(), 0);
  }

  std::shared_ptr<const Trie> tables_;
  const Trie& trie_ = *tables_;
  std::size_t chunk_bytes_;
  std::vector<std::unique_ptr<Cutter>> cutters_;
  std::vector<std::size_t> cuts_;
  /// Those whose tables hold counts that have not been collected.
  std::size_t counting_threads_ = 0;
  Interner strays_{std::size_t{1} << 31, "one call counts up to 2,147,000,000 distinct runs of letters and digits"};
  std::vector<Interner::Writer*> stray_writers_;
  Assembly assembly_;
  Tally tally_;
};

}  // namespace

std::unique_ptr<Engine> make_cpu_tuned(const Dictionary& dictionary, const Options& options) {
  return std::make_unique<CpuTuned>(dictionary, options);
}

}  // namespace breakeven::segment
