#include "impls/segment/chunker.hpp"

#include "impls/segment/core/trie.hpp"

namespace breakeven::segment {

Chunker::Chunker(Dictionary dictionary, std::size_t chunk_bytes, Take take)
    : dictionary_(std::move(dictionary)), chunk_bytes_(chunk_bytes), take_(std::move(take)), due_(chunk_bytes) {}

void Chunker::add(std::string_view bytes) {
  if (held_.empty() && bytes.size() >= chunk_bytes_ && bytes.ends_with('\n')) return take_(bytes);
  held_.append(bytes);
  if (held_.size() < due_) return;
  flush();
  if (held_.size() >= chunk_bytes_) take_before(cut_inside_line());
  due_ = std::max(chunk_bytes_, 2 * held_.size());
}

void Chunker::flush() { take_before(held_.rfind('\n') + 1); }

void Chunker::finish() { take_before(held_.size()); }

void Chunker::take_before(std::size_t cut) {
  if (cut == 0) return;
  try {
    take_(std::string_view(held_).substr(0, cut));
  } catch (...) {
    held_.clear();  // or a later flush would hand the chunk over again
    throw;
  }
  held_.erase(0, cut);
}

/// Returns a place near the end of the held text that no word reaches over, or zero if it finds none.
std::size_t Chunker::cut_inside_line() {
  constexpr std::size_t most_searched_bytes = 1 << 16;
  // `full` has the words of all the algorithms, so its cuts serve them all.
  if (!trie_) trie_ = std::make_shared<const Trie>(dictionary_, Rules{.match = Algorithm::full});
  const std::size_t limit = held_.size() - std::min(held_.size(), trie_->view().bytes_ahead());
  const std::size_t cut = trie_->next_cut(held_, limit - std::min(limit / 2, most_searched_bytes), limit);
  return cut < limit ? cut : 0;
}

}  // namespace breakeven::segment
