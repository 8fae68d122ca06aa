#include "impls/xml/cpu/tuned_check.hpp"

#include "impls/xml/core/checks/attributes.hpp"
#include "impls/xml/core/syntax/grammar.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "impls/xml/cpu/tuned_check.cpp"
#include <hwy/foreach_target.h>  // must precede highway.h

#include <hwy/highway.h>

#include "impls/xml/cpu/tuned_check-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace breakeven::xml::HWY_NAMESPACE {

constexpr std::size_t line_bytes = ChunkChecker::line_bytes;
constexpr std::size_t batch_lines = ChunkChecker::batch_bytes / line_bytes;
static_assert(line_bytes == 64 && batch_lines == 64, "one word has a bit for each byte of a line, or for each line");

using LineTag = hn::CappedTag<std::uint8_t, line_bytes>;

/// For each line of a batch, 1 or 0. Storing a byte costs less than putting a bit into a word.
using LineFlags = std::array<char, batch_lines>;

HWY_INLINE std::uint64_t as_bits(const LineFlags& flags) { return equal_bits<batch_lines>(flags.data(), 1); }

/// What one pass without branches learns of a batch.
struct Overview {
  bool has_control_character;
  bool may_close_cdata;
  /// A bit for each line.
  std::uint64_t lines_beyond_ascii;
  std::uint64_t lines_with_references;
};

HWY_INLINE Overview overview_of(const char* text, std::size_t lines) {
  const LineTag d;
  const hn::RebindToSigned<LineTag> signed_d;
  LineFlags beyond_ascii{};
  LineFlags has_reference{};
  auto flaws = hn::Zero(d);
  auto least_off_closer = hn::Set(d, 0xff);
  for (std::size_t line = 0; line < lines; ++line, text += line_bytes) {
    prefetch_stream_by_line(text);
    auto top_bits = hn::Zero(d);
    for (std::size_t i = 0; i < line_bytes; i += hn::Lanes(d)) {
      flaws = hn::Or(flaws, control_flaws(d, load(d, text + i)));
      least_off_closer = hn::Min(least_off_closer, off_cdata_closer(d, text + i));
      // The byte before the line counts too, as it may have left a character unfinished.
      top_bits = hn::Or3(top_bits, load(d, text + i), load(d, text + i - 1));
    }
    beyond_ascii[line] = !hn::AllFalse(signed_d, hn::Lt(hn::BitCast(signed_d, top_bits), hn::Zero(signed_d)));
    has_reference[line] = holds<line_bytes>(text, '&');
  }
  return {!hn::AllTrue(d, hn::Eq(flaws, hn::Zero(d))), !hn::AllFalse(d, hn::Eq(least_off_closer, hn::Zero(d))),
          as_bits(beyond_ascii), as_bits(has_reference)};
}

HWY_INLINE bool is_utf8(const char* text, std::uint64_t lines) {
  const LineTag d;
  auto flaws = hn::Zero(d);
  for (; lines != 0; lines &= lines - 1) {
    const char* line = text + std::countr_zero(lines) * line_bytes;
    for (std::size_t i = 0; i < line_bytes; i += hn::Lanes(d)) flaws = hn::Or(flaws, character_flaws(d, line + i));
  }
  return hn::AllTrue(d, hn::Eq(flaws, hn::Zero(d)));
}

/// Appends the doubts of the lines whose bits are set. `position` is that of the batch's first byte.
template <bool with_closers>
HWY_INLINE void list_doubts(const char* text, std::uint64_t lines, std::size_t position,
                            std::vector<std::size_t>& doubts) {
  const LineTag d;
  std::array<std::uint64_t, batch_lines> found;
  std::uint64_t any = 0;
  for (std::uint64_t rest = lines; rest != 0; rest &= rest - 1) {
    const std::size_t line = std::countr_zero(rest);
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < line_bytes; i += hn::Lanes(d)) {
      const char* at = text + line * line_bytes + i;
      bits |= bits_of(d, other_references(d, at)) << i;
      if (with_closers) bits |= bits_of(d, hn::Eq(off_cdata_closer(d, at), hn::Zero(d))) << i;
    }
    found[line] = bits;
    any |= bits;
  }
  for (; any != 0 && lines != 0; lines &= lines - 1) {
    const std::size_t line = std::countr_zero(lines);
    for (std::uint64_t bits = found[line]; bits != 0; bits &= bits - 1)
      doubts.push_back(position + line * line_bytes + std::countr_zero(bits));
  }
}

/// Returns whether the characters of a batch of whole lines are well-formed. Appends its doubts to `doubts`, unless
/// that is null; `position` is that of its first byte. No processor could predict which lines need more than the
/// overview, so those are visited in loops of their own.
bool survey_batch(const char* text, std::size_t size, std::size_t position, std::vector<std::size_t>* doubts) {
  const std::size_t lines = size / line_bytes;
  const Overview overview = overview_of(text, lines);
  if (doubts != nullptr && overview.may_close_cdata) {
    const std::uint64_t all_lines = ~std::uint64_t{0} >> (batch_lines - lines);  // 0b111 for three
    list_doubts<true>(text, all_lines, position, *doubts);
  } else if (doubts != nullptr) {
    list_doubts<false>(text, overview.lines_with_references, position, *doubts);
  }
  return !overview.has_control_character && is_utf8(text, overview.lines_beyond_ascii);
}

/// Whether the `size` bytes at `at` are a Name. The byte after them must be one that no name holds.
HWY_INLINE bool is_name(const Piece& piece, std::size_t at, std::size_t size) {
  // Of a name's ASCII characters, all that cannot start it come before the colon.
  const char* name = piece.text.data() + at;
  if (HWY_LIKELY(at + size + name_window <= piece.text.size() && *name >= ':' && ascii_name_size(name) == size))
    return true;
  return strict_name_end(reader_of(piece), at) == at + size;
}

/// Hashes the size and the first, middle and last byte: for "href", the sample is 04 'h' 'e' 'f'. Names that it cannot
/// tell apart are compared in full.
HWY_INLINE std::size_t quick_hash(const char* name, std::uint32_t size) {
  constexpr std::uint32_t golden_ratio = 0x9e3779b1;
  const auto byte = [&](std::size_t at) { return std::uint32_t{static_cast<std::uint8_t>(name[at])}; };
  const std::uint32_t sample = size << 24 | byte(0) << 16 | byte(size / 2) << 8 | byte(size - 1);
  return sample * golden_ratio >> (32 - ChunkChecker::RecentNames::bits);
}

/// Whether all names are well-formed, and no element has an attribute twice. `attribute` is the first element's first.
bool are_tags_well_formed(const Piece& whole, std::span<const Element> elements, const Attribute* attribute,
                          ChunkChecker::RecentNames& recent, std::vector<std::uint32_t>& slots) {
  const Piece piece = whole;
  for (const Element& element : elements) {
    if (!is_name(piece, element.offset + 1 - piece.offset, element.name_size)) return false;
    const std::uint32_t count = element.attribute_count;
    const std::uint16_t tag = ++recent.tag;
    bool may_repeat = false;
    for (const Attribute& each : std::span(attribute, count)) {
      const std::size_t at = each.name - piece.offset;
      if (!is_name(piece, at, each.name_size)) return false;
      may_repeat |= std::exchange(recent.tags[quick_hash(piece.text.data() + at, each.name_size)], tag) == tag;
    }
    if (HWY_UNLIKELY(may_repeat)) {
      slots.resize(std::max(slots.size(), DuplicateFinder::slots_per_attribute * count));
      const DuplicateFinder finder{piece.text.data(), piece.offset, name_hash_seed()};
      if (finder.has_duplicate(attribute, count, slots.data())) return false;
    }
    attribute += count;
  }
  return true;
}

}  // namespace breakeven::xml::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace breakeven::xml {

HWY_EXPORT(survey_batch);
HWY_EXPORT(are_tags_well_formed);

namespace {

/// What a survey reads beyond its lines: the rest of a character before them, and of `&quot;` after them.
constexpr std::ptrdiff_t look_back = 3;
constexpr std::ptrdiff_t look_ahead = 5;

}  // namespace

void ChunkChecker::start(const Piece& piece, Rules rules, std::size_t at, const Tree& tree) {
  piece_ = &piece;
  tree_ = &tree;
  rules_ = rules;
  is_well_formed_ = true;
  surveyed_ = static_cast<std::ptrdiff_t>(at - reinterpret_cast<std::uintptr_t>(piece.text.data() + at) % line_bytes);
  settled_ = at;
  doubts_.clear();
  next_doubt_ = 0;
  next_element_ = tree.elements.size();
  next_attribute_ = tree.attributes.size();
}

void ChunkChecker::survey(std::size_t end) {
  const auto last = static_cast<std::ptrdiff_t>(end);
  while (surveyed_ < last) {
    const std::ptrdiff_t wanted = std::min(batch_bytes, last - surveyed_ + line_bytes - 1);
    const std::ptrdiff_t readable = std::ssize(piece_->text) - look_ahead - surveyed_;
    const std::ptrdiff_t size = std::min(wanted, readable) / line_bytes * line_bytes;
    if (surveyed_ < look_back || size <= 0) {
      survey_edge_line();
      continue;
    }
    const bool is_hidden = static_cast<std::size_t>(surveyed_ + size) <= settled_;
    is_well_formed_ &=
        HWY_DYNAMIC_DISPATCH(survey_batch)(&piece_->text[surveyed_], size, surveyed_, is_hidden ? nullptr : &doubts_);
    surveyed_ += size;
  }
}

/// At either end of the piece, it surveys a copy in which spaces stand for what lies outside.
void ChunkChecker::survey_edge_line() {
  std::array<char, look_back + line_bytes + look_ahead> copy;
  for (std::ptrdiff_t i = 0; i < std::ssize(copy); ++i) {
    const std::ptrdiff_t at = surveyed_ - look_back + i;
    copy[i] = at >= 0 && at < std::ssize(piece_->text) ? piece_->text[at] : ' ';
  }
  is_well_formed_ &= HWY_DYNAMIC_DISPATCH(survey_batch)(&copy[look_back], line_bytes, surveyed_, &doubts_);
  surveyed_ += line_bytes;
}

void ChunkChecker::settle_doubts(std::size_t end) {
  const ByteReader reader = reader_of(*piece_);
  for (; next_doubt_ < doubts_.size() && doubts_[next_doubt_] < end; ++next_doubt_) {
    const std::size_t at = doubts_[next_doubt_];
    if (at < settled_) continue;
    if (reader.byte(at) == '&') {
      is_well_formed_ &= is_well_formed_reference(reader, at, rules_.keeps_unknown_entities);
    } else if (matches_at(reader, at, "]]>")) {
      is_well_formed_ &= lies_in_value(piece_->offset + at, tree_->attributes.data() + next_attribute_,
                                       tree_->attributes.size() - next_attribute_);
    }
  }
  settled_ = end;
}

void ChunkChecker::open_section(std::size_t start, Inside inside) {
  settle_doubts(start);
  if (inside == Inside::instruction) is_well_formed_ &= has_legal_target(reader_of(*piece_), start);
}

void ChunkChecker::pass_section(std::size_t first, std::size_t end, Inside inside, bool closes) {
  settled_ = closes ? end + closer_of(inside).size() : end;
  // The byte at `end` counts too: a comment's text cannot end with a hyphen.
  if (inside == Inside::comment)
    is_well_formed_ &= piece_->text.substr(first, end + 1 - first).find("--") == std::string_view::npos;
}

bool ChunkChecker::is_well_formed_up_to(std::size_t end) {
  survey(end);
  settle_doubts(end);
  doubts_.erase(doubts_.begin(), doubts_.begin() + static_cast<std::ptrdiff_t>(std::exchange(next_doubt_, 0)));
  const std::span elements(tree_->elements.begin() + next_element_, tree_->elements.end());
  const Attribute* attributes = tree_->attributes.data() + next_attribute_;
  next_element_ = tree_->elements.size();
  next_attribute_ = tree_->attributes.size();
  return is_well_formed_ && (elements.empty() || HWY_DYNAMIC_DISPATCH(are_tags_well_formed)(
                                                     *piece_, elements, attributes, recent_names_, slots_));
}

bool ChunkChecker::finish(std::size_t end) {
  // Only the byte after the last shows whether a character was left unfinished.
  survey(end + 1);
  return is_well_formed_up_to(end);
}

}  // namespace breakeven::xml
#endif
