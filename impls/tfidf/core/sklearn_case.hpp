#pragma once

#include "harness/runtime/host_array.hpp"
#include "impls/tfidf/corpus.hpp"
#include "impls/tfidf/tokens.hpp"

namespace breakeven::tfidf {

/// Applies settle_case() to a corpus that must not be changed.
class CaseSettler {
 public:
  /// Returns the corpus itself if it needs no change, and else a view of a copy, which lasts until the next call.
  Corpus settle(Corpus corpus, const Characters* characters, int threads);

 private:
  HostArray<char> text_;
  HostArray<std::uint64_t> offsets_;
};

}  // namespace breakeven::tfidf
