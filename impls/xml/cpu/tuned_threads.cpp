// Threads parse chunks into arrays of their own, which stay in the cache. Whoever is free merges the finished chunks
// in order, and each owner then copies its chunks into place. No thread waits for another.
#include <atomic>
#include <deque>
#include <mutex>
#include <shared_mutex>

#include "harness/runtime/host/streaming.hpp"
#include "harness/runtime/parallel.hpp"
#include "impls/xml/core/backends.hpp"
#include "impls/xml/core/phases.hpp"
#include "impls/xml/core/syntax/grammar.hpp"
#include "impls/xml/cpu/tuned_chunk.hpp"

namespace breakeven::xml {
namespace {

struct Chunk {
  std::size_t index = 0;
  /// Its state is a guess until the chunk is merged.
  Cursor from;
  std::uint64_t end = 0;
  ChunkReader reader;
  Tree tree;
  bool is_well_formed = false;
  Renumbering renumbering;

  void read(const Piece& piece, Rules rules) {
    tree.restart();
    is_well_formed = reader.read(piece, rules, from, end, nullptr, tree);
  }
};

using Chunks = std::deque<std::unique_ptr<Chunk>>;

/// A closer that comes before any opener of its kind most likely ends a section in which the chunk starts. CDATA often
/// holds what looks like a comment, and seldom the other way round.
Inside guess_entry(const Piece& piece, std::uint64_t first, std::uint64_t end) {
  const std::size_t at = first - piece.offset;
  const std::size_t last = end - piece.offset;
  for (const auto& [inside, opener] : {std::pair(Inside::cdata, "<![CDATA["), std::pair(Inside::comment, "<!--")}) {
    const std::size_t closer = find_closer(piece.text, at, last, inside);
    if (closer < last && piece.text.substr(at, closer - at).find(opener) == std::string_view::npos) return inside;
  }
  return Inside::content;
}

/// What the threads share while they scan one piece.
class PieceScan {
 public:
  PieceScan(const Piece& piece, Rules rules, std::size_t chunk_bytes, Outline& outline, Tree& tree)
      : piece_(piece),
        rules_(rules),
        first_(outline.cursor.at),
        chunk_bytes_(chunk_bytes),
        outline_(outline),
        tree_(tree),
        finished_(divide_up(piece.end() - first_, chunk_bytes)),
        entry_(outline.cursor.inside),
        meets_sections_(entry_ != Inside::content) {}

  std::size_t chunks() const { return finished_.size(); }
  bool is_well_formed() const { return is_well_formed_; }

  /// `own` holds a thread's chunks: first those in flight, then the spare ones. Returns the number in flight.
  std::size_t work(Chunks& own) {
    std::size_t in_flight = 0;
    for (std::size_t index = 0; is_well_formed_ && (index = next_++) < chunks();) {
      if (in_flight == own.size()) own.push_back(std::make_unique<Chunk>());
      read(index, *own[in_flight++]);
      if (const std::unique_lock lock(merging_, std::try_to_lock); lock) merge();
      in_flight = place(own, in_flight);
    }
    return in_flight;
  }

  /// Appends the finished chunks that are next in order to the outline. One whose guess was wrong is read again.
  void merge() {
    for (Chunk* chunk = nullptr; is_well_formed_ && merged_ < chunks() && (chunk = finished_[merged_]) != nullptr;) {
      const Cursor truth = outline_.cursor;
      if (truth.inside != chunk->from.inside || (truth.inside != Inside::content && truth.at > chunk->from.at)) {
        meets_sections_ = true;
        chunk->from = truth;
        chunk->read(piece_, rules_);
      } else if (!chunk->is_well_formed && truth.at > chunk->from.at) {
        // The chunk starts within a tag, and took the rest of it for text, in which `]]>` is a fault.
        chunk->from = truth;
        chunk->read(piece_, rules_);
      }
      const Outline& next = chunk->reader.outline;
      chunk->renumbering = {outline_, next};
      if (!chunk->is_well_formed || !outline_.append(next)) {
        is_well_formed_ = false;
        return;
      }
      // An opener or a closer may reach over the whole of a tiny chunk.
      outline_.cursor.at = std::max(outline_.cursor.at, truth.at);
      make_room();
      ++merged_;
    }
  }

  /// Copies a thread's merged chunks into the tree, and returns how many are still in flight.
  std::size_t place(Chunks& own, std::size_t in_flight) {
    for (; in_flight > 0 && own.front()->index < merged_; --in_flight) {
      copy_out(*own.front());
      std::rotate(own.begin(), own.begin() + 1, own.begin() + static_cast<std::ptrdiff_t>(in_flight));
    }
    return in_flight;
  }

  void trim_tree() {
    tree_.elements.resize(outline_.elements - tree_.first_element);
    tree_.attributes.resize(outline_.attributes - tree_.first_attribute);
  }

 private:
  /// A chunk never starts within a character, because the search for a fault starts where the last good chunk ends.
  std::uint64_t start_of(std::size_t index) const {
    constexpr std::size_t most_continuations = 3;
    const std::uint64_t even = std::min(first_ + index * chunk_bytes_, piece_.end());
    std::uint64_t start = even;
    while (start < even + most_continuations && is_continuation(reader_of(piece_).byte(start - piece_.offset))) ++start;
    return start;
  }

  void read(std::size_t index, Chunk& chunk) {
    const Phase phase(phases::parse, index);
    const std::uint64_t first = index == 0 ? first_ : start_of(index);
    chunk.index = index;
    chunk.end = start_of(index + 1);
    chunk.from = {first, index == 0        ? entry_
                         : meets_sections_ ? guess_entry(piece_, first, chunk.end)
                                           : Inside::content};
    chunk.read(piece_, rules_);
    finished_[index] = &chunk;
  }

  /// The arrays may move as they grow, so they grow seldom, while nobody copies.
  void make_room() {
    const std::size_t elements = outline_.elements - tree_.first_element;
    const std::size_t attributes = outline_.attributes - tree_.first_attribute;
    if (elements <= tree_.elements.size() && attributes <= tree_.attributes.size()) return;
    const std::unique_lock lock(growing_);
    tree_.elements.resize(std::max(tree_.elements.size(), 2 * elements));
    tree_.attributes.resize(std::max(tree_.attributes.size(), 2 * attributes));
  }

  void copy_out(Chunk& chunk) {
    const Phase phase(phases::fill, chunk.index);
    for (Element& element : chunk.tree.elements) element = chunk.renumbering(element);
    const std::shared_lock lock(growing_);
    const auto copy = [](const auto& part, auto& whole, std::size_t first) {
      if (part.size() > 0)
        stream_copy(reinterpret_cast<std::byte*>(whole.data() + first), reinterpret_cast<const std::byte*>(part.data()),
                    part.bytes());
    };
    copy(chunk.tree.elements, tree_.elements, chunk.renumbering.first_element - tree_.first_element);
    copy(chunk.tree.attributes, tree_.attributes, chunk.renumbering.first_attribute - tree_.first_attribute);
  }

  const Piece& piece_;
  Rules rules_;
  std::uint64_t first_;
  std::size_t chunk_bytes_;
  Outline& outline_;
  Tree& tree_;
  std::vector<std::atomic<Chunk*>> finished_;
  Inside entry_;
  /// Guessing a chunk's state costs a search, so it is done only once a chunk has started within a section.
  std::atomic<bool> meets_sections_;
  std::atomic<bool> is_well_formed_ = true;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<std::size_t> merged_ = 0;
  std::mutex merging_;
  std::shared_mutex growing_;
};

class OmpScanner final : public Scanner {
 public:
  explicit OmpScanner(const Options& options) : chunk_bytes_(options.chunk_bytes), chunks_(options.thread_count()) {}

  bool scan(const Piece& piece, Rules rules, Outline& outline, Tree& tree) override {
    // Several chunks for each thread even out the work, and the largest still stays in the cache.
    constexpr std::size_t chunks_per_thread = 4;
    constexpr std::size_t smallest_chunk = std::size_t{32} << 10;
    constexpr std::size_t largest_chunk = std::size_t{256} << 10;
    const std::size_t suiting =
        std::clamp(piece.text.size() / (chunks_per_thread * chunks_.size()), smallest_chunk, largest_chunk);
    PieceScan pass(piece, rules, chunk_bytes_ > 0 ? chunk_bytes_ : suiting, outline, tree);
    std::vector<std::size_t> in_flight(std::min(chunks_.size(), pass.chunks()));
    const auto on_each_thread = [&](const auto& work) {
      parallel_for(
          in_flight.size(), 1, [&](std::size_t thread, std::size_t) { in_flight[thread] = work(thread); },
          static_cast<int>(chunks_.size()));
    };
    on_each_thread([&](std::size_t thread) { return pass.work(chunks_[thread]); });
    pass.merge();
    on_each_thread([&](std::size_t thread) { return pass.place(chunks_[thread], in_flight[thread]); });
    pass.trim_tree();
    return pass.is_well_formed();
  }

 private:
  std::size_t chunk_bytes_;
  /// For each thread.
  std::vector<Chunks> chunks_;
};

}  // namespace

std::unique_ptr<Scanner> make_omp_scanner(const Options& options) { return std::make_unique<OmpScanner>(options); }

}  // namespace breakeven::xml
