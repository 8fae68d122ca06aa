// Reads a block at a time: first it lists every `<`, and then it reads each tag. So the processor can start on a tag
// before it has found the end of the one before.
#include "impls/xml/cpu/tuned_chunk.hpp"

#include <bit>

#include "harness/runtime/host/streaming.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "impls/xml/cpu/tuned_chunk.cpp"
#include <hwy/foreach_target.h>  // must precede highway.h

#include <hwy/highway.h>

#include "impls/xml/cpu/tuned_search-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace breakeven::xml::HWY_NAMESPACE {

using Open = ChunkReader::Open;

constexpr std::size_t block_bytes = 4096;
/// Blocks end at addresses that are multiples of this, so that no cache line is split between two.
constexpr std::size_t block_alignment = 256;
/// How far past its block a tag may reach and still be read the quick way.
constexpr std::size_t overhang = 1024;
/// The quick way reads whole windows without looking at the size of the text, so it stops this far before the end.
constexpr std::size_t end_margin = 4 * window;
constexpr std::size_t most_attributes = (block_bytes + overhang + 2 * window) / shortest_attribute;

/// Lists each `<` of a block, and returns their number. `places` needs room for 64 more.
HWY_INLINE std::size_t list_open_brackets(const char* block, std::size_t size, std::uint16_t* places) {
  std::uint16_t* next = places;
  std::size_t at = 0;
  for (constexpr std::size_t step = prefetch_step_bytes; at + step <= size; at += step) {
    prefetch_stream(block + at);
    if (!holds<step>(block + at, '<')) continue;
    for (std::size_t line = at; line < at + step; line += 64) {
      std::uint64_t bits = equal_bits<64>(block + line, '<');
      std::uint16_t* const end = next + std::popcount(bits);
      // It writes four places at a time, wanted or not, which spares a branch that no processor predicts. For the mask
      // 0b100010 it writes 1, 5, 63, 63, and keeps two. Setting the last bit keeps the compiler from adding a branch
      // for an empty mask.
      constexpr int places_per_round = 4;
      constexpr std::uint64_t last_bit = std::uint64_t{1} << 63;
      do {
        for (int i = 0; i < places_per_round; ++i, bits &= bits - 1)
          *next++ = static_cast<std::uint16_t>(line + std::countr_zero(bits | last_bit));
      } while (next < end);
      next = end;
    }
  }
  for (; at < size; ++at) {
    if (block[at] == '<') *next++ = static_cast<std::uint16_t>(at);
  }
  return next - places;
}

/// The state of one call of ChunkReader::read.
class ChunkScan {
 public:
  ChunkScan(ChunkReader& reader, const Piece& piece, const Outline* before, Tree& tree)
      : reader_(reader),
        piece_(piece),
        before_(before),
        tree_(tree),
        outline_(reader.outline),
        first_element_(before != nullptr ? before->elements : 0),
        first_attribute_(before != nullptr ? before->attributes : 0) {}

  bool read(Rules rules, Cursor from, std::size_t end) {
    outline_.ends.clear();
    outline_.starts.clear();
    outline_.elements = outline_.attributes = outline_.peak = 0;
    reader_.stack.resize(std::max(reader_.stack.size(), block_bytes));
    reader_.stack[0] = {piece_.text.data(), outer_id(), no_name};
    at_ = from.at - piece_.offset;
    end_ = end;
    checker_ = rules.checks ? &reader_.checker : nullptr;
    if (checker_ != nullptr) checker_->start(piece_, rules, at_, tree_);
    if (from.inside != Inside::content) skip_section(from.inside);

    std::array<std::uint16_t, block_bytes + 64> places;
    while (at_ < end) {
      const std::size_t block = at_;
      const std::size_t size =
          std::min(block_bytes - reinterpret_cast<std::uintptr_t>(&piece_.text[block]) % block_alignment, end - block);
      if (checker_ != nullptr) checker_->survey(block + size);
      const std::size_t count = list_open_brackets(piece_.text.data() + block, size, places.data());
      for (const std::uint16_t *place = places.data(), *last = place + count; place < last;) {
        place = read_usual_tags(block, place, last);
        if (place == last) break;
        if (!read_any_markup(block + *place)) return false;
        while (place < last && block + *place < at_) ++place;
      }
      at_ = std::max(at_, block + size);
      if (checker_ == nullptr) continue;
      at_ = std::max(at_, end_of_last_value());
      if (!checker_->is_well_formed_up_to(at_)) return false;
    }
    if (checker_ != nullptr && !checker_->finish(at_)) return false;

    outline_.cursor = {piece_.offset + at_, inside_};
    for (const Open& open : std::span(reader_.stack).subspan(1, height_)) {
      const std::uint64_t offset = piece_.offset + (open.name - 1 - piece_.text.data());
      outline_.starts.push_back({offset, std::string(open.name, open.name_size), open.id - first_element_});
    }
    return true;
  }

 private:
  /// A size that no name has, so that no end tag matches the bottom of the stack.
  static constexpr std::size_t no_name = ~std::size_t{0};

  std::uint64_t outer_id() const {
    return before_ != nullptr ? before_->parent_after(outline_.ends.size()) : ~outline_.ends.size();
  }

  /// A tag may reach beyond its block. The check must not take the rest of it for text, in which `]]>` is a fault.
  std::size_t end_of_last_value() const {
    if (outline_.attributes == 0) return 0;
    const Attribute& last = tree_.attributes[tree_.attributes.size() - 1];
    return last.value + last.value_size - piece_.offset;
  }

  void skip_section(Inside inside) {
    const std::size_t closer = search_closer(piece_.text, at_, end_, inside);
    if (checker_ != nullptr) checker_->pass_section(at_, std::max(at_, closer), inside, closer < end_);
    inside_ = closer < end_ ? Inside::content : inside;
    at_ = closer < end_ ? closer + closer_of(inside).size() : std::max(at_, end_);
  }

  /// Reads tags until it meets one that is flawed, unresolved or very long, or a section, and returns that place.
  HWY_NOINLINE const std::uint16_t* read_usual_tags(std::size_t block, const std::uint16_t* place,
                                                    const std::uint16_t* last) {
    if (block + *place + end_margin > piece_.text.size()) return place;
    const char* const text = piece_.text.data() + block;
    const char* const limit = text + std::min(block_bytes + overhang, piece_.text.size() - block - end_margin);
    const std::uint64_t to_offset = piece_.offset - reinterpret_cast<std::uintptr_t>(piece_.text.data());
    if (reader_.stack.size() < height_ + block_bytes) reader_.stack.resize(2 * reader_.stack.size());

    const std::size_t elements_before = tree_.elements.size();
    const std::size_t attributes_before = tree_.attributes.size();
    Element* const elements = extend(tree_.elements, last - place);
    Attribute* const attributes = extend(tree_.attributes, most_attributes);
    Element* element = elements;
    Attribute* attribute = attributes;
    std::uint64_t id = first_element_ + outline_.elements;
    std::uint64_t attribute_id = first_attribute_ + outline_.attributes;
    Open* top = &reader_.stack[height_];
    Open* highest_parent = nullptr;

    for (; place < last; ++place) {
      const char* const name = text + *place + 1;
      if (HWY_UNLIKELY(name > limit)) break;
      if (*name == '/') {
        const std::size_t size = top->name_size;
        if (HWY_UNLIKELY(size >= 2 * window || name[size + 1] != '>' || !are_equal(name + 1, top->name, size))) break;
        --top;
        continue;
      }
      const std::size_t name_size = short_name_size(name);
      const char* at = name + name_size;
      if (HWY_UNLIKELY(name_size == 0)) break;
      Attribute* after = attribute;
      if (*at != '>') at = read_usual_attributes(at, limit, to_offset, after);
      const bool is_whole = *at == '/';
      if (HWY_UNLIKELY(at[is_whole] != '>')) break;
      const auto attribute_count = static_cast<std::uint32_t>(after - attribute);
      *element++ = {reinterpret_cast<std::uintptr_t>(name - 1) + to_offset, top->id, attribute_id,
                    static_cast<std::uint32_t>(name_size), attribute_count};
      attribute = after;
      attribute_id += attribute_count;
      highest_parent = std::max(highest_parent, top);
      if (!is_whole) *++top = {name, id, name_size};
      ++id;
    }

    tree_.elements.resize(elements_before + (element - elements));
    tree_.attributes.resize(attributes_before + (attribute - attributes));
    outline_.elements += element - elements;
    outline_.attributes += attribute - attributes;
    height_ = top - reader_.stack.data();
    if (highest_parent != nullptr) note_child_of(highest_parent - reader_.stack.data());
    return place;
  }

  /// Returns where the tag's `>` or `/>` should be. If it cannot read an attribute, it returns the start of that, where
  /// the caller finds neither.
  static HWY_INLINE const char* read_usual_attributes(const char* at, const char* limit, std::uint64_t to_offset,
                                                      Attribute*& attribute) {
    while (*at == ' ' || (*at < ' ' && is_space(*at))) {
      const char* const name = ++at;
      if (HWY_UNLIKELY(name > limit)) break;
      const std::size_t name_size = short_name_size(name);
      if (name_size == 0) continue;
      const char quote = name[name_size + 1];
      if (HWY_UNLIKELY(name[name_size] != '=' || (quote != '"' && quote != '\''))) break;
      const char* const value = name + name_size + 2;
      // The second quote is found without waiting for the name's end, which halves the path from one attribute to the
      // next.
      //   text           i d = " 7 " >
      //   quotes         0 0 0 1 0 1 0
      //   later_quotes   0 0 0 0 0 1 0
      const std::uint64_t quotes = value_end_bits(name);
      const std::uint64_t later_quotes = quotes & (quotes - 1);
      const char* value_end = name + std::countr_zero(later_quotes);
      if (HWY_UNLIKELY(later_quotes == 0 || *value_end != quote)) {
        value_end = find_either(value, limit, quote, '<');
        if (*value_end != quote) break;
      }
      *attribute++ = {reinterpret_cast<std::uintptr_t>(name) + to_offset,
                      reinterpret_cast<std::uintptr_t>(value) + to_offset, static_cast<std::uint32_t>(name_size),
                      static_cast<std::uint32_t>(value_end - value)};
      at = value_end + 1;
    }
    return at;
  }

  void note_child_of(std::ptrdiff_t height) {
    outline_.peak = std::max(outline_.peak, height + 1 - std::ssize(outline_.ends));
  }

  bool read_any_markup(std::size_t start) {
    const WindowReader reader{reader_of(piece_)};
    if (may_open_section(reader.byte(start + 1))) {
      const Inside inside = opened_at(reader, start);
      if (inside == Inside::content) return false;
      if (checker_ != nullptr) checker_->open_section(start, inside);
      at_ = start + opener_size(inside);
      skip_section(inside);
      return true;
    }
    std::uint32_t attributes = 0;
    const auto tag = read_tag(reader, start, [&](const auto& bounds) {
      *extend(tree_.attributes, 1) = attribute_at(piece_.offset, bounds);
      ++attributes;
    });
    at_ = tag.end;
    if (is_flaw(tag.kind)) return false;
    const std::uint64_t offset = piece_.offset + start;
    if (tag.kind == Kind::end) return close(offset, piece_.slice(offset + 2, tag.name_size));

    *extend(tree_.elements, 1) = {offset, reader_.stack[height_].id, first_attribute_ + outline_.attributes,
                                  tag.name_size, attributes};
    note_child_of(static_cast<std::ptrdiff_t>(height_));
    if (reader_.stack.size() < height_ + 2) reader_.stack.resize(2 * reader_.stack.size());
    if (tag.kind == Kind::start)
      reader_.stack[++height_] = {&piece_.text[start + 1], first_element_ + outline_.elements, tag.name_size};
    outline_.elements += 1;
    outline_.attributes += attributes;
    return true;
  }

  bool close(std::uint64_t offset, std::string_view name) {
    if (height_ > 0) {
      const Open& open = reader_.stack[height_--];
      return name == std::string_view(open.name, open.name_size);
    }
    outline_.ends.push_back({offset, std::string(name)});
    reader_.stack[0].id = outer_id();
    return true;
  }

  ChunkReader& reader_;
  const Piece& piece_;
  const Outline* before_;
  Tree& tree_;
  Outline& outline_;
  /// Null in an unchecked parse.
  ChunkChecker* checker_ = nullptr;
  std::uint64_t first_element_;
  std::uint64_t first_attribute_;
  std::size_t height_ = 0;
  std::size_t at_ = 0;
  std::size_t end_ = 0;
  Inside inside_ = Inside::content;
};

bool read_chunk(ChunkReader& reader, const Piece& piece, Rules rules, Cursor from, std::uint64_t end,
                const Outline* before, Tree& tree) {
  return ChunkScan(reader, piece, before, tree).read(rules, from, end - piece.offset);
}

}  // namespace breakeven::xml::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace breakeven::xml {

HWY_EXPORT(read_chunk);
HWY_EXPORT(search_closer);

bool ChunkReader::read(const Piece& piece, Rules rules, Cursor from, std::uint64_t end, const Outline* before,
                       Tree& tree) {
  return HWY_DYNAMIC_DISPATCH(read_chunk)(*this, piece, rules, from, end, before, tree);
}

std::size_t find_closer(std::string_view text, std::size_t at, std::size_t end, Inside inside) {
  return HWY_DYNAMIC_DISPATCH(search_closer)(text, at, end, inside);
}

}  // namespace breakeven::xml
#endif
