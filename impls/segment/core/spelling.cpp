#include "impls/segment/core/spelling.hpp"

#include <array>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "impls/segment/core/spelling.cpp"
#include <hwy/foreach_target.h>  // must precede highway.h

#include "harness/runtime/host/simd_bytes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace breakeven::segment::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using simd_bytes::HWY_NAMESPACE::load;

constexpr std::size_t block_bytes = 64;
/// A block is read a vector at a time from up to its last byte.
constexpr std::size_t bytes_read = block_bytes + 16;

/// For each set of eight bytes that get a space before them, where each byte of the result comes from, with 0x80 for a
/// space. For the bits 0000'1001 that is 80 0 1 2 80 3 4 5 6 7.
constexpr auto spreads = [] {
  std::array<std::array<std::uint8_t, 16>, 256> table{};
  for (unsigned bits = 0; bits < table.size(); ++bits) {
    for (unsigned from = 0, to = 0; from < 8; table[bits][to++] = from++) {
      if ((bits >> from & 1) != 0) table[bits][to++] = 0x80;
    }
  }
  return table;
}();

/// A bit for each byte of a block.
struct Kinds {
  std::uint64_t line_feeds = 0;
  std::uint64_t blanks = 0;
  /// These start no white space: printable ASCII, the common ideographs, and the common Chinese punctuation.
  std::uint64_t solid = 0;
};

HWY_INLINE Kinds kinds_of(const char* block) {
  constexpr hn::CappedTag<std::uint8_t, block_bytes> d;
  Kinds kinds;
  for (std::size_t at = 0; at < block_bytes; at += hn::Lanes(d)) {
    const auto is = [&](std::size_t ahead, std::uint8_t byte)
                        HWY_ATTR { return hn::Eq(load(d, block + at + ahead), hn::Set(d, byte)); };
    const auto within = [&](std::size_t ahead, std::uint8_t low, std::uint8_t high) HWY_ATTR {
      const auto above =
          hn::SaturatedSub(hn::Sub(load(d, block + at + ahead), hn::Set(d, low)), hn::Set(d, high - low));
      return hn::Eq(above, hn::Zero(d));
    };
    const auto bits = [&](hn::Mask<decltype(d)> mask)
                          HWY_ATTR { return simd_bytes::HWY_NAMESPACE::bits_of(d, mask) << at; };
    // U+3000 is E3 80 80, and 、 and 。 follow it. The full-width forms start with EF BC.
    const auto punctuation = hn::Or(hn::And(is(0, 0xe3), within(2, 0x81, 0xbf)), hn::And(is(0, 0xef), is(1, 0xbc)));
    kinds.line_feeds |= bits(is(0, '\n'));
    kinds.blanks |= bits(is(0, ' '));
    kinds.solid |= bits(hn::Or(hn::Or(within(0, '!', '~'), within(0, 0xe4, 0xe9)), punctuation));
  }
  return kinds;
}

/// Copies eight bytes but the dropped ones, with a space before those that are spaced. It may write sixteen.
HWY_INLINE char* copy_eight(const char* bytes, std::uint8_t spaced, std::uint8_t dropped, char* out) {
#if HWY_TARGET != HWY_SCALAR
  if (dropped == 0) {
    constexpr hn::FixedTag<std::uint8_t, 16> d;
    const auto space = hn::Set(d, ' ');
    const auto spread = hn::TableLookupBytesOr0(hn::Xor(load(d, bytes), space), hn::LoadU(d, spreads[spaced].data()));
    hn::StoreU(hn::Xor(spread, space), d, reinterpret_cast<std::uint8_t*>(out));
    return out + 8 + std::popcount(spaced);
  }
#endif
  for (unsigned i = 0; i < 8; ++i) {
    *out = ' ';
    out += spaced >> i & 1;
    *out = bytes[i];
    out += ~dropped >> i & 1;
  }
  return out;
}

/// Returns a bit for each byte of the character at `at` if that is white space, and else none.
HWY_INLINE std::uint64_t white_bytes(std::string_view text, std::size_t at) {
  Cursor cursor{text.data(), text.size(), at};
  return is_space(cursor.next()) ? (1U << (cursor.at - at)) - 1 : 0;
}

/// For words that do not overlap: all bytes but those of white space stay in their order. Returns the output's end.
char* spell_blocks(std::string_view text, const std::uint64_t* starts, std::size_t from, std::size_t to, char* out) {
  std::size_t lead = from;
  while (lead > 0 && from - lead < most_character_bytes && is_continuation(text[lead])) --lead;
  std::uint64_t white_carried = lead < from ? white_bytes(text, lead) >> (from - lead) : 0;
  std::uint64_t is_at_line_start = 0;
  std::array<char, bytes_read> padded{};
  for (std::size_t at = from; at < to; at += block_bytes) {
    const char* block = &text[at];
    if (text.size() - at < bytes_read) {
      padded.fill(' ');
      text.copy(padded.data(), bytes_read, at);
      block = padded.data();
    }
    const Kinds kinds = kinds_of(block);
    const std::uint64_t start_bits = starts[at / block_bytes];
    std::uint64_t dropped = kinds.blanks | std::exchange(white_carried, 0);
    for (auto rest = start_bits & ~(kinds.solid | kinds.blanks | kinds.line_feeds); rest != 0; rest &= rest - 1) {
      const int byte = std::countr_zero(rest);
      const __uint128_t white = __uint128_t{white_bytes(text, at + byte)} << byte;
      dropped |= static_cast<std::uint64_t>(white);
      white_carried = static_cast<std::uint64_t>(white >> 64);
    }
    // An addition carries the bit after each line feed over the white space that follows. With the first byte on the
    // right, "\n  a" has 0010 after its line feed and 0110 dropped, and their sum of 1000 marks the a.
    std::uint64_t first_of_line = 0;
    const bool runs_on = __builtin_add_overflow(kinds.line_feeds << 1 | is_at_line_start, dropped, &first_of_line);
    is_at_line_start = kinds.line_feeds >> 63 | std::uint64_t{runs_on};
    const std::uint64_t spaced = start_bits & ~(dropped | kinds.line_feeds | first_of_line);
    for (std::size_t i = 0; i < block_bytes; i += 8) out = copy_eight(block + i, spaced >> i, dropped >> i, out);
  }
  return out;
}

}  // namespace breakeven::segment::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace breakeven::segment {
namespace {

HWY_EXPORT(spell_blocks);

/// Most words are shorter, and a copy of a fixed size needs no branch.
constexpr std::size_t short_copy = 16;

/// Under `full`, words overlap, so each that starts in the stretch is copied by itself.
[[gnu::flatten]] void spell_matches(std::string_view text, const Boundaries& boundaries, std::size_t from,
                                    std::size_t to, std::string& lines) {
  char* out = lines.data();
  const char* limit = out + lines.size();
  const auto make_room = [&](std::size_t bytes) {
    if (bytes <= static_cast<std::size_t>(limit - out)) [[likely]]
      return;
    const std::size_t size = out - lines.data();
    lines.resize(size + bytes + (to - from) / 8);
    out = lines.data() + size;
    limit = lines.data() + lines.size();
  };
  const auto next_line_end = [&](std::size_t at) { return text.substr(0, to).find('\n', at); };
  std::size_t line_end = next_line_end(from);
  const auto end_lines_before = [&](std::size_t place) {
    const bool any = line_end < place;
    for (; line_end < place; line_end = next_line_end(line_end + 1)) {
      make_room(1);
      *out++ = '\n';
    }
    return any;
  };
  for_each_word(boundaries, text, from, to, [&](Span span) {
    const bool starts_line = end_lines_before(span.start);
    make_room(span.bytes + short_copy + 1);
    if (!starts_line) *out++ = ' ';
    const bool is_short = span.bytes <= short_copy && span.start + short_copy <= text.size();
    is_short ? std::memcpy(out, &text[span.start], short_copy) : std::memcpy(out, &text[span.start], span.bytes);
    out += span.bytes;
  });
  end_lines_before(to);
  lines.resize(out - lines.data());
}

}  // namespace

void spell(std::string_view text, const Boundaries& boundaries, std::size_t from, std::size_t to, std::string& lines) {
  if (boundaries.matches.size() > 0) return spell_matches(text, boundaries, from, to, lines);
  std::size_t most_bytes = to - from + short_copy;
  for (std::size_t at = from; at < to; at += 64) most_bytes += std::popcount(boundaries.bits[at / 64]);
  lines.resize(most_bytes);
  lines.resize(HWY_DYNAMIC_DISPATCH(spell_blocks)(text, boundaries.bits.data(), from, to, lines.data()) - lines.data());
}

}  // namespace breakeven::segment
#endif
