// One pass copies the text. What turns out to lie in a template or a picture is cut off again when that closes, so
// markup that never closes stays as text, as it does in MediaWiki.
#include "datasets/formats/wiki/markup.hpp"

#include <strings.h>

#include <array>
#include <bitset>

#include "datasets/formats/wiki/entities.hpp"

namespace breakeven::datasets {
namespace {

enum class TagKind {
  /// These two drop only the tag. The first may stand within a word.
  within_word,
  between_words,
  /// Its content is text, whatever it looks like.
  literal,
  /// Its content is dropped, but its links count.
  aside,
  /// Its content is no wikitext.
  foreign,
};

struct KnownTag {
  std::string_view name;
  TagKind kind;
};

/// The HTML that MediaWiki allows, and the tags of Wikipedia's extensions. It shows any other as text.
std::vector<KnownTag> list_tags() {
  const std::array<std::pair<TagKind, std::string_view>, 5> by_kind{
      {{TagKind::within_word,
        "abbr b bdi bdo big cite code data del dfn em font i ins kbd mark noinclude onlyinclude q s samp small span "
        "strike strong sub sup time tt u var wbr"},
       {TagKind::between_words,
        "blockquote br caption center dd div dl dt h1 h2 h3 h4 h5 h6 hr li ol p poem rb rp rt rtc ruby section table "
        "tbody td tfoot th thead tr ul"},
       {TagKind::literal, "nowiki pre source syntaxhighlight"},
       {TagKind::aside, "gallery imagemap indicator ref references"},
       {TagKind::foreign,
        "categorytree ce charinsert chem graph hiero includeonly inputbox mapframe maplink math score templatedata "
        "templatestyles timeline"}}};
  std::vector<KnownTag> tags;
  for (auto [kind, names] : by_kind) {
    for (; !names.empty(); names.remove_prefix(std::min(tags.back().name.size() + 1, names.size())))
      tags.push_back({names.substr(0, names.find(' ')), kind});
  }
  std::ranges::sort(tags, {}, &KnownTag::name);
  return tags;
}

const std::vector<KnownTag> known_tags = list_tags();
constexpr std::size_t most_tags = 128;

/// A set of bytes.
class Stops {
 public:
  constexpr explicit Stops(std::string_view bytes) {
    for (const unsigned char byte : bytes) holds_.at(byte) = true;
  }

  /// The place of the first of them from `at` on, or the text's size.
  std::size_t find(std::string_view text, std::size_t at) const {
    while (at < text.size() && !holds_[static_cast<unsigned char>(text[at])]) ++at;
    return at;
  }

 private:
  std::array<bool, 256> holds_{};
};

constexpr Stops markup_starts("{}[]<&'_:|!\n");
constexpr Stops target_ends("|[]{}<>\n");
constexpr Stops address_ends(" \t\n[]{}<>\"|");
constexpr Stops tag_name_ends(" \t\n/<>");
constexpr Stops tag_ends("<>");

bool starts_in_any_case(std::string_view text, std::string_view start) {
  return text.size() >= start.size() && strncasecmp(text.data(), start.data(), start.size()) == 0;
}

class Stripper {
 public:
  Stripper(std::string_view source, const WikiSite& site, std::string& text, std::vector<std::string_view>& targets)
      : source_(source), site_(site), text_(text), targets_(targets), first_(text.size()) {}

  void run() {
    start_line();
    while (at_ < source_.size()) {
      const std::size_t stop = markup_starts.find(source_, at_);
      text_.append(source_, at_, stop - at_);
      at_ = stop;
      if (at_ < source_.size() && !read_markup()) text_ += source_[at_++];
    }
    end_line();
    restore_unclosed_targets();
  }

 private:
  static constexpr std::size_t nowhere = std::string::npos;

  /// A template or a link with a label, which has yet to close.
  struct Opener {
    /// Where its text starts.
    std::size_t first;
    /// Nothing for a template.
    std::optional<std::string_view> target;
    bool has_label = false;
  };

  std::string_view rest() const { return source_.substr(at_); }

  bool take(std::string_view mark) {
    const bool is_there = rest().starts_with(mark);
    if (is_there) at_ += mark.size();
    return is_there;
  }

  /// A space keeps the words on either side apart.
  void drop_from(std::size_t first) {
    text_.resize(first);
    text_ += ' ';
  }

  /// Each of these returns false if the byte is only text.
  bool read_markup() {
    switch (source_[at_]) {
      case '{': return open_template();
      case '}': return close_template();
      case '[': return open_link();
      case ']': return close_link();
      case '<': return skip_comment() || read_tag();
      case '&': return read_entity();
      case '\'': return skip_emphasis();
      case '_': return skip_switch();
      case ':': return skip_address();
      case '\n': return break_line();
      default: return read_cell_mark();
    }
  }

  bool open_template() {
    if (!take("{{")) return false;
    openers_.push_back({text_.size()});
    ++open_templates_;
    text_ += ' ';
    return true;
  }

  bool close_template() {
    if (open_templates_ == 0 || !take("}}")) return false;
    while (openers_.back().target) openers_.pop_back();
    drop_from(openers_.back().first);
    openers_.pop_back();
    --open_templates_;
    return true;
  }

  bool open_link() {
    if (rest().starts_with("[//")) {
      at_ = address_ends.find(source_, at_ + 1);
      return true;
    }
    if (!rest().starts_with("[[")) return false;
    const std::size_t end = target_ends.find(source_, at_ + 2);
    const std::string_view target = source_.substr(at_ + 2, end - at_ - 2);
    const bool has_label = source_.substr(end).starts_with('|');
    if ((!has_label && !source_.substr(end).starts_with("]]")) || target.find("://") != nowhere) return false;
    attributes_from_ = nowhere;
    openers_.push_back({text_.size(), target, has_label});
    at_ = has_label ? end + 1 : end;
    if (!has_label) append_literal(target);
    return true;
  }

  bool close_link() {
    if (openers_.empty() || !openers_.back().target || !take("]]")) return false;
    const WikiSite::Target kind = site_.kind_of(*openers_.back().target);
    if (kind == WikiSite::Target::page) targets_.push_back(*openers_.back().target);
    const bool is_language_link = kind == WikiSite::Target::other_wiki && !openers_.back().has_label;
    if (kind == WikiSite::Target::hidden || is_language_link) drop_from(openers_.back().first);
    openers_.pop_back();
    return true;
  }

  /// A link that never closes is text, with the target that was left out for its label.
  void restore_unclosed_targets() {
    if (openers_.empty()) return;
    const std::size_t start = openers_.front().first;
    const std::string tail = text_.substr(start);
    text_.resize(start);
    std::size_t copied = 0;
    for (const Opener& opener : openers_) {
      text_.append(tail, copied, opener.first - start - copied);
      copied = opener.first - start;
      if (opener.target) text_.append("[[").append(*opener.target).append("|");
    }
    text_.append(tail, copied);
  }

  /// A comment that never closes runs to the end.
  bool skip_comment() {
    if (!take("<!--")) return false;
    at_ = std::min(source_.find("-->", at_), source_.size());
    take("-->");
    return true;
  }

  bool read_tag() {
    const bool closes = rest().starts_with("</");
    const std::size_t name_start = at_ + (closes ? 2 : 1);
    const std::size_t name_end = tag_name_ends.find(source_, name_start);
    const std::size_t end = tag_ends.find(source_, name_end);
    std::string name(source_.substr(name_start, name_end - name_start));
    for (char& letter : name) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    const auto tag = std::ranges::lower_bound(known_tags, name, {}, &KnownTag::name);
    if (tag == known_tags.end() || tag->name != name || !source_.substr(end).starts_with('>')) return false;

    at_ = end + 1;
    if (tag->kind != TagKind::within_word && tag->name != "nowiki") text_ += ' ';
    if (tag->kind < TagKind::literal || closes || source_[end - 1] == '/') return true;
    const std::size_t content_end = find_end_tag(tag - known_tags.begin());
    if (content_end == nowhere) return true;
    const std::string_view content = source_.substr(at_, content_end - at_);
    at_ = content_end;
    if (tag->kind == TagKind::literal) append_literal(content);
    if (tag->kind == TagKind::aside) {
      // The content has no end tag of this name, so this goes only as deep as there are names.
      const std::size_t first = text_.size();
      Stripper(content, site_, text_, targets_).run();
      text_.resize(first);
    }
    return true;
  }

  std::size_t find_end_tag(std::size_t tag) {
    const std::string_view name = known_tags[tag].name;
    for (std::size_t at = at_; !never_closes_[tag]; at += 2) {
      never_closes_[tag] = (at = source_.find("</", at)) == nowhere;
      if (at == nowhere || !starts_in_any_case(source_.substr(at + 2), name)) continue;
      const std::size_t end = source_.find_first_not_of(" \t\n", at + 2 + name.size());
      if (end != nowhere && source_[end] == '>') return at;
    }
    return nowhere;
  }

  void append_literal(std::string_view literal) {
    for (std::size_t at = 0; (at = literal.find('&')) != nowhere;) {
      text_.append(literal, 0, at);
      const std::size_t size = append_entity(literal.substr(at), text_);
      if (size == 0) text_ += '&';
      literal.remove_prefix(at + std::max<std::size_t>(size, 1));
    }
    text_ += literal;
  }

  bool read_entity() {
    const std::size_t size = append_entity(rest(), text_);
    at_ += size;
    return size > 0;
  }

  bool skip_emphasis() {
    if (!take("''")) return false;
    const std::size_t start = std::exchange(at_, std::min(source_.find_first_not_of('\'', at_), source_.size()));
    // Two make italics, three bold and five both. With four, one is an apostrophe.
    if (at_ - start == 2) text_ += '\'';
    return true;
  }

  /// Such as __NOTOC__.
  bool skip_switch() {
    if (!rest().starts_with("__")) return false;
    const std::size_t end = source_.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ", at_ + 2);
    if (end == nowhere || end == at_ + 2 || !source_.substr(end).starts_with("__")) return false;
    at_ = end + 2;
    return true;
  }

  /// The scheme before the colon is in the text already.
  bool skip_address() {
    if (!rest().starts_with("://")) return false;
    for (const std::string_view scheme : {"http", "https", "ftp"}) {
      const std::size_t size = scheme.size();
      if (at_ < size || text_.size() < first_ + size || !starts_in_any_case(source_.substr(at_ - size), scheme))
        continue;
      drop_from(text_.size() - size);
      at_ = address_ends.find(source_, at_);
      return true;
    }
    return false;
  }

  bool break_line() {
    ++at_;
    end_line();
    text_ += '\n';
    start_line();
    return true;
  }

  /// Templates often open a table, so any line that starts as one of a table's does is taken for one.
  void start_line() {
    if (!openers_.empty()) return;
    const std::size_t start = std::min(source_.find_first_not_of(" \t:", at_), source_.size());
    const std::string_view line = source_.substr(start);
    is_all_attributes_ = line.starts_with("{|") || line.starts_with("|-");
    has_cells_ = line.starts_with('!') || (line.starts_with('|') && !is_all_attributes_ && !line.starts_with("|}"));
    attributes_from_ = is_all_attributes_ || has_cells_ ? text_.size() : nowhere;
    if (has_cells_) at_ = start + 1;
  }

  void end_line() {
    if (openers_.empty() && is_all_attributes_ && attributes_from_ != nowhere) drop_from(attributes_from_);
  }

  /// Two bars start another cell, and one ends a cell's attributes.
  bool read_cell_mark() {
    if (!has_cells_ || !openers_.empty()) return false;
    if (take("||") || take("!!")) {
      text_ += ' ';
      attributes_from_ = text_.size();
      return true;
    }
    if (attributes_from_ == nowhere || !take("|")) return false;
    drop_from(std::exchange(attributes_from_, nowhere));
    return true;
  }

  std::string_view source_;
  std::size_t at_ = 0;
  const WikiSite& site_;
  std::string& text_;
  std::vector<std::string_view>& targets_;
  /// Where this source's text starts.
  std::size_t first_;

  std::vector<Opener> openers_;
  std::size_t open_templates_ = 0;
  std::bitset<most_tags> never_closes_;

  /// Of the present line of a table.
  bool is_all_attributes_ = false;
  bool has_cells_ = false;
  std::size_t attributes_from_ = nowhere;
};

}  // namespace

void strip_markup(std::string_view wikitext, const WikiSite& site, std::string& text,
                  std::vector<std::string_view>& targets) {
  Stripper(wikitext, site, text, targets).run();
}

}  // namespace breakeven::datasets
