#include "impls/xml/cpu_check.hpp"

#include "impls/xml/attribute_checks.hpp"
#include "impls/xml/grammar.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "impls/xml/cpu_check.cpp"
#include <hwy/foreach_target.h>  // must precede highway.h

#include <hwy/highway.h>

#include "impls/xml/cpu_check-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace breakeven::xml::HWY_NAMESPACE {

/// Some of a batch's lines, by their offsets. A branch for each line could not be predicted, so each line is written,
/// and stays only if it is wanted.
struct LineList {
  std::array<std::uint16_t, ChunkChecker::batch_bytes / ChunkChecker::line_bytes> lines;
  std::size_t count = 0;

  HWY_INLINE void add_if(bool is_wanted, std::size_t line) {
    lines[count] = static_cast<std::uint16_t>(line);
    count += static_cast<std::size_t>(is_wanted);
  }
  std::span<const std::uint16_t> wanted() const { return {lines.data(), count}; }
};

/// Returns whether the characters of a batch of whole lines are sound. Appends its doubts to `doubts`, unless that is
/// null; `position` is that of its first byte. One pass looks at all lines, and lists the few that need more.
bool survey_batch(const char* text, std::size_t size, std::size_t position, std::vector<std::size_t>* doubts) {
  constexpr std::size_t line_bytes = ChunkChecker::line_bytes;
  const hn::CappedTag<std::uint8_t, line_bytes> d;
  const hn::RebindToSigned<decltype(d)> signed_d;
  LineList beyond_ascii;
  LineList doubtful;
  auto flaws = hn::Zero(d);
  for (std::size_t line = 0; line < size; line += line_bytes) {
    prefetch_stream_by_line(text + line);
    auto all_bits = hn::Zero(d);
    auto marks = hn::FirstN(d, 0);
    for (std::size_t i = 0; i < line_bytes; i += hn::Lanes(d)) {
      const char* at = text + line + i;
      flaws = hn::Or(flaws, control_flaws(d, load(d, at)));
      all_bits = hn::Or(all_bits, load(d, at));
      marks = hn::Or(marks, hn::Or(is(d, at, '&'), may_close_cdata(d, at)));
    }
    const bool is_ascii = hn::AllFalse(signed_d, hn::Lt(hn::BitCast(signed_d, all_bits), hn::Zero(signed_d)));
    // The line before may have left a character unfinished.
    const bool follows_ascii = static_cast<std::uint8_t>((text + line)[-1]) < 0x80;
    beyond_ascii.add_if(!(is_ascii & follows_ascii), line);
    doubtful.add_if(!hn::AllFalse(d, marks), line);
  }

  for (const std::size_t line : beyond_ascii.wanted()) {
    for (std::size_t i = 0; i < line_bytes; i += hn::Lanes(d)) flaws = hn::Or(flaws, utf8_flaws(d, text + line + i));
  }
  const bool is_sound = hn::AllTrue(d, hn::Eq(flaws, hn::Zero(d)));
  if (doubts == nullptr) return is_sound;

  for (const std::size_t line : doubtful.wanted()) {
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < line_bytes; i += hn::Lanes(d))
      bits |= bits_of(d, hn::Or(other_references(d, text + line + i), may_close_cdata(d, text + line + i))) << i;
    for (; HWY_UNLIKELY(bits != 0); bits &= bits - 1) doubts->push_back(position + line + std::countr_zero(bits));
  }
  return is_sound;
}

/// A byte that is no part of a name follows the name.
HWY_INLINE bool is_name(const Piece& piece, std::size_t at, std::size_t size) {
  // Of a name's ASCII characters, all that cannot start it come before the colon.
  if (HWY_LIKELY(at + size + name_window <= piece.text.size() && piece.text[at] >= ':')) {
    std::size_t usual = 0;
    std::uint64_t bits = 0;
    while ((bits = unusual_name_bits(piece.text.data() + at + usual)) == 0) usual += name_window;
    if (HWY_LIKELY(usual + std::countr_zero(bits) == size)) return true;
  }
  return strict_name_end(piece.reader(), at) == at + size;
}

/// Looks at three bytes only. Names that it cannot tell apart are compared in full.
HWY_INLINE std::size_t quick_hash(const char* name, std::uint32_t size) {
  constexpr std::uint32_t golden_ratio = 0x9e3779b1;
  const auto byte = [&](std::size_t at) { return std::uint32_t{static_cast<std::uint8_t>(name[at])}; };
  const std::uint32_t sample = size << 24 | byte(0) << 16 | byte(size / 2) << 8 | byte(size - 1);
  return sample * golden_ratio >> (32 - ChunkChecker::RecentNames::bits);
}

/// Whether all names are sound, and no element has an attribute twice. `attribute` is the first element's first.
bool are_tags_sound(const Piece& whole, std::span<const Element> elements, const Attribute* attribute,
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
      slots.resize(std::max(slots.size(), DuplicateFinder::slots_an_attribute * count));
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
HWY_EXPORT(are_tags_sound);

namespace {

/// What a survey reads beyond its lines: the rest of a character before them, and of `&quot;` after them.
constexpr std::ptrdiff_t look_back = 3;
constexpr std::ptrdiff_t look_ahead = 5;

}  // namespace

void ChunkChecker::start(const Piece& piece, Rules rules, std::size_t at, const Tree& tree) {
  piece_ = &piece;
  tree_ = &tree;
  rules_ = rules;
  is_sound_ = true;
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
    is_sound_ &=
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
  is_sound_ &= HWY_DYNAMIC_DISPATCH(survey_batch)(&copy[look_back], line_bytes, surveyed_, &doubts_);
  surveyed_ += line_bytes;
}

void ChunkChecker::settle_doubts(std::size_t end) {
  const ByteReader reader = piece_->reader();
  for (; next_doubt_ < doubts_.size() && doubts_[next_doubt_] < end; ++next_doubt_) {
    const std::size_t at = doubts_[next_doubt_];
    if (at < settled_) continue;
    if (reader.byte(at) == '&') {
      is_sound_ &= is_sound_reference(reader, at, rules_.keeps_unknown_entities);
    } else if (reads(reader, at, "]]>")) {
      is_sound_ &= lies_in_value(piece_->offset + at, tree_->attributes.data() + next_attribute_,
                                 tree_->attributes.size() - next_attribute_);
    }
  }
  settled_ = end;
}

void ChunkChecker::open_section(std::size_t start, Inside inside) {
  settle_doubts(start);
  if (inside == Inside::instruction) is_sound_ &= has_sound_target(piece_->reader(), start);
}

void ChunkChecker::pass_section(std::size_t first, std::size_t end, Inside inside, bool closes) {
  settled_ = closes ? end + closer_of(inside).size() : end;
  // The byte at `end` counts too: a comment's text cannot end with a hyphen.
  if (inside == Inside::comment)
    is_sound_ &= piece_->text.substr(first, end + 1 - first).find("--") == std::string_view::npos;
}

bool ChunkChecker::is_sound_up_to(std::size_t end) {
  survey(end);
  settle_doubts(end);
  doubts_.erase(doubts_.begin(), doubts_.begin() + static_cast<std::ptrdiff_t>(std::exchange(next_doubt_, 0)));
  const std::span elements(tree_->elements.begin() + next_element_, tree_->elements.end());
  const Attribute* attributes = tree_->attributes.data() + next_attribute_;
  next_element_ = tree_->elements.size();
  next_attribute_ = tree_->attributes.size();
  return is_sound_ && (elements.empty() ||
                       HWY_DYNAMIC_DISPATCH(are_tags_sound)(*piece_, elements, attributes, recent_names_, slots_));
}

bool ChunkChecker::finish(std::size_t end) {
  // Only the byte after the last shows whether a character was left unfinished.
  survey(end + 1);
  return is_sound_up_to(end);
}

}  // namespace breakeven::xml
#endif
