#pragma once

#include "impls/tfidf/core/term_rules.hpp"

namespace breakeven::tfidf {

/// What the paper's tables know a term by: a hash, and an identity made of its length and its first and last bytes. The
/// identity of "cat" is 0x0003'63'74.
struct PaperKey {
  std::uint64_t key;
  std::uint32_t identity;

  BREAKEVEN_HOST_DEVICE static PaperKey of(const char* term, std::size_t length, int key_bits) {
    return {hash_text(term, length) & ~std::uint64_t{0} >> (64 - key_bits),
            static_cast<std::uint32_t>(length << 16 | std::uint8_t(term[0]) << 8 | std::uint8_t(term[length - 1]))};
  }
};

}  // namespace breakeven::tfidf
