#pragma once

#include <algorithm>
#include <bit>

#include "tests/impls/bzip2/oracle.hpp"

namespace breakeven::bzip2 {

/// A stream of one block that libbz2 reads but would never write. Any column and origin stand for some text.
struct Crafted {
  std::string column;
  std::uint32_t origin = 0;
  bool is_randomised = false;
  int level = 9;
  /// The length of each symbol's word, repeated as needed. All six codes are alike.
  std::vector<int> lengths{9};
  /// How often the first length steps up and down again, in vain.
  std::size_t detours = 0;
  /// Block marks among selectors that no group uses.
  int false_marks = 0;

  std::string file() const;
};

class BitWriter {
 public:
  void put(int count, std::uint64_t value) {
    bytes.resize((size_ + count + 7) / 8);
    oracle::set_bits(bytes, size_, count, value);
    size_ += count;
  }

  std::string bytes;

 private:
  std::size_t size_ = 0;
};

/// The column's symbols, with the one that ends the block.
inline std::vector<unsigned> symbols_of(const std::string& column, std::vector<unsigned char> list) {
  std::vector<unsigned> symbols;
  std::size_t run = 0;
  const auto end_run = [&] {
    for (; run > 0; run = (run - 1) / 2) symbols.push_back((run - 1) % 2);
  };
  for (const unsigned char byte : column) {
    const auto place = std::ranges::find(list, byte);
    if (place == list.begin()) {
      ++run;
      continue;
    }
    end_run();
    symbols.push_back(place - list.begin() + 1);
    std::rotate(list.begin(), place, place + 1);
  }
  end_run();
  symbols.push_back(list.size() + 1);
  return symbols;
}

inline std::string Crafted::file() const {
  BitWriter out;
  out.put(32, 0x425a6830 + level);
  out.put(48, oracle::block_mark);
  out.put(32, 0);
  out.put(1, is_randomised ? 1 : 0);
  out.put(24, origin);
  std::vector<unsigned char> used;
  out.put(16, 0xffff);
  for (int byte = 0; byte < 256; ++byte) {
    const bool is_used = column.find(static_cast<char>(byte)) != std::string::npos;
    out.put(1, is_used ? 1 : 0);
    if (is_used) used.push_back(byte);
  }

  const std::vector<unsigned> symbols = symbols_of(column, used);
  const std::size_t groups = (symbols.size() + 49) / 50;
  constexpr int codes = 6;
  out.put(3, codes);
  // Each selector ends with a zero, and a mark needs one more after it.
  out.put(15, groups + false_marks * (49 - std::popcount(oracle::block_mark)));
  for (std::size_t group = 0; group < groups; ++group) out.put(group % codes + 1, (2 << group % codes) - 2);
  for (int mark = 0; mark < false_marks; ++mark) out.put(49, oracle::block_mark << 1);

  const std::size_t alphabet = used.size() + 2;
  const auto length_of = [&](std::size_t symbol) { return lengths[symbol % lengths.size()]; };
  for (int code = 0; code < codes; ++code) {
    int length = length_of(0);
    out.put(5, length);
    for (std::size_t detour = 0; detour < detours; ++detour) out.put(4, 0b1011);
    for (std::size_t symbol = 0; symbol < alphabet; ++symbol) {
      for (; length != length_of(symbol); length += length < length_of(symbol) ? 1 : -1)
        out.put(2, length < length_of(symbol) ? 0b10 : 0b11);
      out.put(1, 0);
    }
  }
  std::vector<std::uint32_t> words(alphabet);
  for (std::uint32_t length = 1, word = 0; length <= 20; ++length, word *= 2) {
    for (std::size_t symbol = 0; symbol < alphabet; ++symbol) {
      if (length_of(symbol) == static_cast<int>(length)) words[symbol] = word++;
    }
  }
  for (const unsigned symbol : symbols) out.put(length_of(symbol), words[symbol]);
  out.put(48, oracle::end_mark);
  out.put(32, 0);
  return oracle::with_sound_crcs(out.bytes);
}

}  // namespace breakeven::bzip2
