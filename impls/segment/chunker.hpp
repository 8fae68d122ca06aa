#pragma once

#include <functional>
#include <memory>

#include "impls/segment/segment.hpp"

namespace breakeven::segment {

/// Regroups a text of any size, as it arrives, into chunks that have the same words by themselves as in the whole.
///
///     segment::Tally total(dictionary);
///     segment::Chunker chunker(dictionary, 8 << 20, [&](std::string_view chunk) { total += engine->count({chunk}); });
///     for (const std::string_view bytes : blocks) chunker.add(bytes);
///     chunker.finish();
class Chunker {
 public:
  /// Receives the chunks in order. A chunk is valid only during the call. An exception reaches the chunker's caller,
  /// and the chunker then forgets the text that it held.
  using Take = std::function<void(std::string_view chunk)>;

  /// The chunker collects `chunk_bytes` before it cuts, after the last whole line if there is one. It holds more where
  /// words overlap without end, as it cannot cut there.
  Chunker(Dictionary dictionary, std::size_t chunk_bytes, Take take);

  /// Takes the next bytes of the text, which may end inside a character, and hands over chunks if enough is held. If
  /// nothing is held, enough whole lines are handed over where they lie.
  void add(std::string_view bytes);

  /// Hands over the whole lines that are held, however few bytes they have.
  void flush();

  /// Hands over all that is held. Call it at the end of the text, as the destructor does not.
  void finish();

 private:
  void take_before(std::size_t cut);
  std::size_t cut_inside_line();

  Dictionary dictionary_;
  std::size_t chunk_bytes_;
  Take take_;
  std::string held_;
  /// The size of `held_` at which to look for a cut next.
  std::size_t due_;
  /// It is built when a line first has to be cut.
  std::shared_ptr<const Trie> trie_;
};

}  // namespace breakeven::segment
