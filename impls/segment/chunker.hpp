#pragma once

#include <functional>
#include <memory>

#include "impls/segment/segment.hpp"

namespace breakeven::segment {

struct Trie;

/// Regroups a text of any size, as it arrives, into chunks that have the same words by themselves as in the whole.
class Chunker {
 public:
  using Take = std::function<void(std::string_view chunk)>;

  Chunker(Dictionary dictionary, std::size_t chunk_bytes, Take take);

  /// The bytes may end inside a character.
  void add(std::string_view bytes);

  /// Hands over the whole lines that it holds.
  void flush();
  void finish();

 private:
  void take_before(std::size_t cut);
  std::size_t cut_inside_line();

  Dictionary dictionary_;
  std::size_t chunk_bytes_;
  Take take_;
  std::string held_;
  /// The size at which to look for a cut next.
  std::size_t due_;
  std::shared_ptr<const Trie> trie_;
};

}  // namespace breakeven::segment
