#include "impls/xml/core/dtd/lexer.hpp"

#include <fmt/format.h>

#include "impls/xml/core/checks/sequential.hpp"
#include "impls/xml/errors.hpp"

namespace breakeven::xml {
namespace {

Fault truncation_of(const Piece& piece) { return {piece.end(), "the document ends before its root element does"}; }

}  // namespace

void PrologLexer::fail(const std::string& cause) const {
  if (is_at_end()) throw truncation_of(piece_);
  check_character(piece_, at_);
  throw Fault(at_, cause);
}

char PrologLexer::peek() const {
  if (is_at_end()) throw truncation_of(piece_);
  return piece_.text[at_];
}

bool PrologLexer::sees(std::string_view word) const {
  const std::string_view rest = piece_.text.substr(at_);
  if (rest.size() < word.size() && word.starts_with(rest)) throw truncation_of(piece_);
  return rest.starts_with(word);
}

bool PrologLexer::accept(std::string_view word) {
  if (!sees(word)) return false;
  at_ += word.size();
  return true;
}

void PrologLexer::expect(std::string_view word) {
  if (!accept(word)) fail(fmt::format("'{}' must come here", word));
}

bool PrologLexer::accept_spaces() {
  const std::size_t first = at_;
  skip_spaces(reader_of(piece_), at_);
  return at_ > first;
}

void PrologLexer::expect_spaces() {
  if (!accept_spaces()) fail("white space must come here");
}

std::string_view PrologLexer::name() { return word_up_to(strict_name_end(reader_of(piece_), at_)); }
std::string_view PrologLexer::token() { return word_up_to(token_end(reader_of(piece_), at_)); }

std::string_view PrologLexer::word_up_to(std::size_t end) {
  if (end == at_) fail("a name must come here");
  const std::string_view word = piece_.text.substr(at_, end - at_);
  at_ = end;
  // The word is known to be whole only if a whole character follows.
  if (is_at_end()) throw truncation_of(piece_);
  check_character(piece_, at_);
  return word;
}

Piece PrologLexer::literal(bool holds_references) {
  if (!sees_quote()) fail("a value in quotes must come here");
  const char quote = peek();
  const std::size_t first = ++at_;
  while (peek() != quote)
    at_ = holds_references && peek() == '&' ? check_reference(piece_, at_, true).end : check_character(piece_, at_);
  const Piece value{piece_.text.substr(first, at_ - first), first};
  ++at_;
  return value;
}

bool PrologLexer::accept_section() {
  if (!sees("<?") && !sees("<!--")) return false;
  const Inside inside = opened_at(reader_of(piece_), at_);
  if (inside == Inside::instruction) check_target(piece_, at_);
  Cursor cursor{at_ + opener_size(inside), inside};
  check_text(piece_, false, cursor);
  at_ = cursor.at;
  expect(closer_of(inside));
  return true;
}

}  // namespace breakeven::xml
