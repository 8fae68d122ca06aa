#pragma once

#include "impls/bzip2/core/block.hpp"

/// A block's header, with its Huffman codes. Whatever libbz2 takes is taken here too, and so are codes that leave some
/// bit patterns unused or have too many words.
namespace breakeven::bzip2 {

inline constexpr int most_codes = 6;
inline constexpr int most_code_bits = 20;
/// The symbols that are read with one code, before the next selector names another.
inline constexpr unsigned group_symbols = 50;

/// One canonical Huffman code. An *entry* has a symbol's length in its low bits, and the symbol above those.
template <int table_bits>
struct Code {
  static constexpr int length_bits = 6;
  /// Stands in the table for words that are longer than its index, and is the result for bits that are no word.
  static constexpr unsigned no_symbol = end_symbol + 1;

  BREAKEVEN_HOST_DEVICE static unsigned symbol_of(unsigned entry) { return entry >> length_bits; }
  BREAKEVEN_HOST_DEVICE static int length_of(unsigned entry) { return static_cast<int>(entry % (1 << length_bits)); }

  /// Each length is from 1 to most_code_bits.
  BREAKEVEN_HOST_DEVICE void build(const std::uint8_t* lengths, unsigned alphabet) {
    std::uint16_t next[most_code_bits + 1]{};
    for (unsigned symbol = 0; symbol < alphabet; ++symbol) ++next[lengths[symbol]];
    std::uint32_t word = 0;
    std::uint16_t shorter = 0;
    for (int length = 1; length <= most_code_bits; ++length) {
      const std::uint16_t count = next[length];
      next[length] = shorter;
      bases[length] = shorter - word;
      shorter += count;
      word += count;
      limits[length] = word << (most_code_bits - length);
      word *= 2;
    }
    for (unsigned symbol = 0; symbol < alphabet; ++symbol)
      sorted[next[lengths[symbol]]++] = symbol + 1 == alphabet ? end_symbol : symbol;

    constexpr unsigned size = 1 << table_bits;
    unsigned filled = 0;
    for (int length = 1, i = 0; length <= table_bits; ++length) {
      for (; i < next[length] && filled < size; ++i) {
        const auto entry = static_cast<std::uint16_t>(sorted[i] << length_bits | length);
        for (const unsigned end = filled + (size >> length); filled < end; ++filled) table[filled] = entry;
      }
    }
    for (; filled < size; ++filled) table[filled] = no_symbol << length_bits;
  }

  /// Returns the entry for the word at the top of `bits`, which the table does not hold.
  BREAKEVEN_HOST_DEVICE unsigned long_entry(std::uint32_t bits) const {
    const std::uint32_t top = bits >> (32 - most_code_bits);
    for (int length = table_bits + 1; length <= most_code_bits; ++length) {
      if (top < limits[length])
        return sorted[(top >> (most_code_bits - length)) + bases[length]] << length_bits | length;
    }
    return no_symbol << length_bits | most_code_bits;
  }

  /// By a word's first bits.
  std::uint16_t table[1 << table_bits];
  /// By length: what the longer words start from, and what turns a word into its place among the sorted symbols.
  std::uint32_t limits[most_code_bits + 1];
  std::uint32_t bases[most_code_bits + 1];
  std::uint16_t sorted[end_symbol];
};

/// Reads which code each group of symbols uses. The header holds that as places in a move-to-front list, in unary.
class Selectors {
 public:
  Selectors() = default;
  BREAKEVEN_HOST_DEVICE Selectors(const BitReader& reader, std::uint32_t count) : reader_(reader), left_(count) {}

  BREAKEVEN_HOST_DEVICE bool has_more() const { return left_ > 0; }

  /// Returns the place that the reader is at, which is too large if the bits are no selector.
  BREAKEVEN_HOST_DEVICE static int read_place(BitReader& reader) {
    const std::uint32_t zeros = ~reader.peek() | 1U << (31 - most_codes);
#ifdef __CUDA_ARCH__
    const int place = __clz(static_cast<int>(zeros));
#else
    const int place = __builtin_clz(zeros);
#endif
    reader.skip(place + 1);
    return place;
  }

  BREAKEVEN_HOST_DEVICE unsigned next() {
    --left_;
    const int shift = 4 * read_place(reader_);
    const std::uint32_t code = order_ >> shift & 15;
    const std::uint32_t before = order_ & ((1U << shift) - 1);
    const std::uint32_t behind = order_ >> (shift + 4) << (shift + 4);
    order_ = behind | before << 4 | code;
    return code;
  }

 private:
  BitReader reader_;
  std::uint32_t left_ = 0;
  /// The list, with four bits for each code, from the lowest.
  std::uint32_t order_ = 0x543210;
};

/// Reads which bytes a block uses, and returns their number. The others follow them in `list`.
BREAKEVEN_HOST_DEVICE inline unsigned read_used_bytes(BitReader& reader, std::uint8_t* list) {
  const std::uint32_t ranges = reader.read(16);
  unsigned used = 0;
  unsigned unused = 256;
  for (unsigned range = 0; range < 16; ++range) {
    const std::uint32_t bytes = (ranges >> (15 - range) & 1) != 0 ? reader.read(16) : 0;
    for (unsigned i = 0; i < 16; ++i) list[(bytes >> (15 - i) & 1) != 0 ? used++ : --unused] = range * 16 + i;
  }
  return used;
}

/// Each length is written as steps up or down from the one before. Returns false if one is out of range.
BREAKEVEN_HOST_DEVICE inline bool read_lengths(BitReader& reader, unsigned alphabet, std::uint8_t* lengths) {
  int length = static_cast<int>(reader.read(5));
  for (unsigned symbol = 0; symbol < alphabet;) {
    if (length < 1 || length > most_code_bits) return false;
    if (reader.read(1) == 0)
      lengths[symbol++] = length;
    else
      length += reader.read(1) == 0 ? 1 : -1;
  }
  return true;
}

template <int table_bits>
struct BlockHeader {
  /// Reads from a block's mark up to its first symbol. Returns false if the header is wrong.
  BREAKEVEN_HOST_DEVICE bool read(BitReader& reader, Block& block, Selectors& selectors) {
    read_mark(reader);
    block.crc = reader.read(32);
    block.is_randomised = reader.read(1) != 0;
    block.origin = reader.read(24);
    const unsigned used = read_used_bytes(reader, list);
    const auto count = static_cast<int>(reader.read(3));
    const std::uint32_t groups = reader.read(15);
    if (used == 0 || count < 2 || count > most_codes || groups == 0) return false;
    selectors = Selectors(reader, groups);
    for (std::uint32_t group = 0; group < groups; ++group) {
      if (Selectors::read_place(reader) >= count) return false;
    }
    // The list's first place has no symbol, since that is a run. Two digits and the end come in its stead.
    const unsigned alphabet = used + run_symbols;
    for (int i = 0; i < count; ++i) {
      if (!read_lengths(reader, alphabet, lengths)) return false;
      codes[i].build(lengths, alphabet);
    }
    return true;
  }

  Code<table_bits> codes[most_codes];
  /// The move-to-front list at the block's start.
  std::uint8_t list[256];
  std::uint8_t lengths[end_symbol];
};

}  // namespace breakeven::bzip2
