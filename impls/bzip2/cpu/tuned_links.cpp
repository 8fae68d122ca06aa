#include <algorithm>

#include "impls/bzip2/core/huffman.hpp"
#include "impls/bzip2/cpu/tuned_steps.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "impls/bzip2/cpu/tuned_links.cpp"
#include <hwy/foreach_target.h>  // must precede highway.h

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace breakeven::bzip2::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Five words of this length fit into the 56 bits that a refill guarantees.
constexpr int table_bits = 11;
constexpr unsigned symbols_a_refill = 5;
using Table = Code<table_bits>;

/// The first places of the move-to-front list, which stay in two registers.
constexpr unsigned near_places = 32;
constexpr unsigned last_near_symbol = near_places;

#if HWY_TARGET == HWY_SCALAR

class List {
 public:
  explicit List(std::uint8_t* bytes) : bytes_(bytes) {}
  unsigned take_near(std::size_t symbol) { return symbol < run_symbols ? bytes_[0] : take_far(symbol); }
  unsigned take_far(unsigned symbol) {
    std::rotate(bytes_, bytes_ + symbol - 1, bytes_ + symbol);
    return bytes_[0];
  }

 private:
  std::uint8_t* bytes_;
};

#else

/// For each near symbol, the shuffles that make the new low and high register from the old ones. A run moves nothing.
struct alignas(64) Shuffles {
  constexpr Shuffles() {
    constexpr std::uint8_t nothing = 0x80;
    for (unsigned symbol = 0; symbol <= last_near_symbol; ++symbol) {
      const unsigned taken = symbol < run_symbols ? 0 : symbol - 1;
      for (unsigned place = 0; place < near_places; ++place) {
        const unsigned from = place == 0 ? taken : place <= taken ? place - 1 : place;
        by_symbol[symbol][place] = from < 16 ? from : nothing;
        by_symbol[symbol][near_places + place] = from < 16 ? nothing : from - 16;
      }
    }
  }

  /// Two shuffles of the low register, and then two of the high one.
  std::uint8_t by_symbol[last_near_symbol + 1][2 * near_places]{};
};
constexpr Shuffles shuffles;

/// The move-to-front list. Both functions move a symbol's byte to the front, and return it.
class List {
 public:
  HWY_INLINE explicit List(std::uint8_t* bytes)
      : bytes_(bytes), low_(hn::LoadU(tag, bytes)), high_(hn::LoadU(tag, bytes + 16)) {}

  HWY_INLINE unsigned take_near(std::size_t symbol) {
    const std::uint8_t* order = shuffles.by_symbol[symbol];
    const Bytes low = hn::Or(pick(low_, order), pick(high_, order + 32));
    high_ = hn::Or(pick(low_, order + 16), pick(high_, order + 48));
    low_ = low;
    return hn::GetLane(low);
  }

  HWY_INLINE unsigned take_far(unsigned symbol) {
    const unsigned place = symbol - 1;
    const std::uint8_t byte = bytes_[place];
    hn::StoreU(high_, tag, bytes_ + 16);
    high_ = hn::CombineShiftRightBytes<15>(tag, high_, low_);
    low_ = hn::CombineShiftRightBytes<15>(tag, low_, hn::Set(tag, byte));
    // All of the list is rewritten, from its end, since a loop that stopped at the place would be mispredicted.
    constexpr hn::CappedTag<std::uint8_t, 32> wide;
    const auto last = hn::Set(wide, place);
    for (unsigned first = 256 - hn::Lanes(wide); first >= near_places; first -= hn::Lanes(wide)) {
      const auto stays = hn::Gt(hn::Iota(wide, first), last);
      const auto old = hn::LoadU(wide, bytes_ + first);
      hn::StoreU(hn::IfThenElse(stays, old, hn::LoadU(wide, bytes_ + first - 1)), wide, bytes_ + first);
    }
    return byte;
  }

 private:
  static constexpr hn::Full128<std::uint8_t> tag{};
  using Bytes = hn::Vec<hn::Full128<std::uint8_t> >;

  static HWY_INLINE Bytes pick(Bytes from, const std::uint8_t* order) {
    return hn::TableLookupBytesOr0(from, hn::Load(tag, order));
  }

  std::uint8_t* bytes_;
  Bytes low_;
  Bytes high_;
};

#endif

/// Reads bits without a branch, by loading eight bytes at a time. Near the window's end it reads from a padded copy.
class FastBits {
 public:
  using Tail = std::array<std::uint8_t, 320>;

  HWY_INLINE FastBits(Window window, std::uint64_t bit, Tail& tail)
      : next_(window.bytes + bit / 8), end_(window.bytes + window.size), window_bits_(window.bits()) {
    prepare_group(tail);
    refill();
    skip(bit % 8);
  }

  /// Makes sure that a group's bits can be loaded. Returns false if the group would start past the window's end.
  HWY_INLINE bool prepare_group(Tail& tail) {
    constexpr std::ptrdiff_t group_bytes = group_symbols * most_code_bits / 8 + 24;
    if (HWY_LIKELY(end_ - next_ >= group_bytes)) return true;
    if (end_ != tail.data() + group_bytes) {
      tail.fill(0);
      next_ = std::copy_backward(next_, end_, tail.data() + group_bytes);
      end_ = tail.data() + group_bytes;
    }
    return position() <= window_bits_;
  }

  HWY_INLINE void refill() {
    std::uint64_t word = 0;
    std::memcpy(&word, next_, sizeof word);
    held_ |= __builtin_bswap64(word) >> count_;
    next_ += (63 - count_) / 8;
    count_ |= 56;
  }

  HWY_INLINE std::uint64_t peek() const { return held_; }
  HWY_INLINE void skip(unsigned bits) {
    held_ <<= bits;
    count_ -= bits;
  }
  HWY_INLINE std::uint64_t position() const { return window_bits_ - 8 * (end_ - next_) - count_; }

 private:
  const std::uint8_t* next_;
  const std::uint8_t* end_;
  std::uint64_t window_bits_;
  std::uint64_t held_ = 0;
  unsigned count_ = 0;
};

/// What a symbol stands for: so many rows that end with one byte, packed as a link is.
using Rows = std::uint32_t;

/// What a near symbol stands for if no digits of a run are before it.
struct Weight {
  Rows rows;
  /// All ones for a run's digit, and otherwise zero.
  std::uint32_t if_run;
};
struct Weights {
  constexpr Weights() {
    for (unsigned symbol = 0; symbol <= last_near_symbol; ++symbol)
      by_symbol[symbol] = symbol < run_symbols ? Weight{(symbol + 1) << link_shift, ~0U} : Weight{1 << link_shift, 0};
  }
  Weight by_symbol[last_near_symbol + 1]{};
};
constexpr Weights weights;

constexpr unsigned first_far_entry = (last_near_symbol + 1) << Table::length_bits;

/// Turns symbols into Rows, a group at a time.
class GroupReader {
 public:
  HWY_INLINE GroupReader(Window reach, std::uint64_t bit, FastBits::Tail& tail, std::uint8_t* list)
      : bits(reach, bit, tail), list_(list) {}

  /// Returns the number of Rows. If those are not a whole group's, `stop` is the symbol that has ended it.
  HWY_INLINE unsigned read(const Table& code, Rows* rows) {
    for (unsigned first = 0; first < group_symbols; first += symbols_a_refill) {
      bits.refill();
#pragma GCC unroll 5
      for (unsigned i = first; i < first + symbols_a_refill; ++i) {
        std::size_t entry = code.table[bits.peek() >> (64 - table_bits)];
        bits.skip(Table::length_of(entry));
        if (HWY_UNLIKELY(entry >= first_far_entry)) {
          if (Table::symbol_of(entry) == Table::no_symbol) entry = read_long_word(code);
          const unsigned symbol = Table::symbol_of(entry);
          if (symbol >= end_symbol) {
            stop = symbol;
            return i;
          }
          if (symbol > last_near_symbol) {
            rows[i] = 1 << link_shift | list_.take_far(symbol);
            digits_ = 0;
            continue;
          }
        }
        // Runs and other symbols take the same path, since a branch between them cannot be predicted. A run that is
        // too long for a block may overflow here, but only after a digit that is too large already.
        const std::size_t symbol = entry >> Table::length_bits;
        const Weight& weight = weights.by_symbol[symbol];
        digits_ &= weight.if_run;
        rows[i] = weight.rows << (digits_ & 31) | list_.take_near(symbol);
        digits_ -= weight.if_run;
      }
    }
    return group_symbols;
  }

  FastBits bits;
  unsigned stop = Table::no_symbol;

 private:
  HWY_INLINE unsigned read_long_word(const Table& code) {
    bits.refill();
    const unsigned entry = code.long_entry(bits.peek() >> 32);
    bits.skip(Table::length_of(entry));
    bits.refill();
    return entry;
  }

  List list_;
  unsigned digits_ = 0;
};

/// Every symbol writes this many links, of which it keeps as many as it stands for. Few stand for more.
constexpr std::uint32_t links_at_once = 16;

HWY_INLINE void write_some_links(std::uint32_t link, std::uint32_t* place) {
  constexpr hn::CappedTag<std::uint32_t, 8> tag;
  for (std::uint32_t i = 0; i < links_at_once; i += hn::Lanes(tag))
    hn::StoreU(hn::Add(hn::Set(tag, link), hn::ShiftLeft<link_shift>(hn::Iota(tag, i))), tag, place + i);
}

/// `next_links` has the link that each byte's next row gets. Returns the end of the links, which is past `full` if
/// they are too many.
HWY_INLINE std::uint32_t* write_links(std::span<const Rows> group, std::uint32_t* next_links, std::uint32_t* place,
                                      std::uint32_t* full) {
  for (const Rows rows : group) {
    const std::uint32_t count = rows >> link_shift;
    const std::uint32_t link = next_links[rows & 255];
    next_links[rows & 255] = link + (count << link_shift);
    write_some_links(link, place);
    if (HWY_UNLIKELY(count > links_at_once)) {
      if (count > full - place) return full + 1;
      for (std::uint32_t done = links_at_once; done < count; done += links_at_once)
        write_some_links(link + (done << link_shift), place + done);
    }
    place += count;
  }
  return place;
}

struct Symbols {
  Fault fault;
  std::uint64_t end_bit;
  std::uint32_t links;
};

HWY_INLINE Symbols decode_symbols(Window reach, std::uint64_t bit, BlockHeader<table_bits>& header,
                                  Selectors& selectors, std::uint32_t* next_links, std::uint32_t* links) {
  FastBits::Tail tail;
  GroupReader reader(reach, bit, tail, header.list);
  std::array<Rows, group_symbols> group;
  std::uint32_t* place = links;
  std::uint32_t* const full = links + most_packed_bytes;
  for (unsigned size = group_symbols; size == group_symbols && place <= full;) {
    if (!selectors.has_more() || !reader.bits.prepare_group(tail)) break;
    const Table* code = &header.codes[selectors.next()];
    asm("" : "+r"(code));  // or GCC works this address out again for each symbol
    size = reader.read(*code, group.data());
    place = write_links({group.data(), size}, next_links, place, full);
  }
  const Fault fault = place > full ? Fault::overfull : reader.stop == end_symbol ? Fault::none : Fault::code;
  return {fault, reader.bits.position(), static_cast<std::uint32_t>(place - links)};
}

void read_block_links(Window window, std::uint64_t first_bit, Block& block, std::uint32_t* links,
                      FirstRows& first_rows) {
  const Window reach = reach_of(window, first_bit);
  BitReader reader(reach, first_bit);
  BlockHeader<table_bits> header;
  Selectors selectors;
  if (!header.read(reader, block, selectors) || reader.is_past_end())
    return end_symbols(window, reach, reader.position(), Fault::tables, block);

  std::array<std::uint32_t, 256> next_links;
  for (unsigned byte = 0; byte < 256; ++byte) next_links[byte] = byte;
  const Symbols symbols = decode_symbols(reach, reader.position(), header, selectors, next_links.data(), links);
  end_symbols(window, reach, symbols.end_bit, symbols.fault, block);
  block.packed_bytes = symbols.links;
  if (block.fault == Fault::none && block.origin >= block.packed_bytes) block.fault = Fault::origin;
  std::uint32_t rows = 0;
  for (unsigned byte = 0; byte < 256; ++byte) {
    first_rows[byte] = rows;
    rows += next_links[byte] >> link_shift;
  }
}

}  // namespace breakeven::bzip2::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace breakeven::bzip2 {

HWY_EXPORT(read_block_links);

void read_links(Window window, std::uint64_t first_bit, Block& block, std::uint32_t* links, FirstRows& first_rows) {
  HWY_DYNAMIC_DISPATCH(read_block_links)(window, first_bit, block, links, first_rows);
}

}  // namespace breakeven::bzip2
#endif
