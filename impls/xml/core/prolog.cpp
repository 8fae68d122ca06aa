// Numbers in brackets are those of the productions of XML 1.0, fifth edition.
#include "impls/xml/core/prolog.hpp"

#include "impls/xml/core/dtd/doctype.hpp"
#include "impls/xml/core/reference.hpp"
#include "impls/xml/core/syntax/grammar.hpp"

namespace breakeven::xml {
namespace {

/// Eq [25] and the literal after it.
Piece read_setting(PrologLexer& lexer) {
  lexer.accept_spaces();
  lexer.expect("=");
  lexer.accept_spaces();
  return lexer.literal();
}

/// VersionNum [26].
bool is_version(std::string_view text) {
  return text.size() > 2 && text.starts_with("1.") && std::ranges::all_of(text.substr(2), is_digit);
}

/// EncName [81].
bool is_encoding_name(std::string_view text) {
  const auto may_follow = [](char byte) {
    return is_letter(byte) || is_digit(byte) || byte == '.' || byte == '_' || byte == '-';
  };
  return !text.empty() && is_letter(text.front()) && std::ranges::all_of(text, may_follow);
}

/// XMLDecl [23], if one comes next. The text is UTF-8 by now, whatever it declares. Returns whether it is standalone.
bool read_declaration(PrologLexer& lexer) {
  if (!lexer.sees("<?xml") || !is_space(reader_of(lexer.piece()).byte(lexer.at() + 5))) return false;
  lexer.expect("<?xml");
  lexer.expect_spaces();
  lexer.expect("version");
  if (const Piece version = read_setting(lexer); !is_version(version.text))
    throw Fault(version.offset, "the version must be 1.0, or '1.' and other digits");
  bool has_space = lexer.accept_spaces();
  if (has_space && lexer.accept("encoding")) {
    if (const Piece name = read_setting(lexer); !is_encoding_name(name.text))
      throw Fault(name.offset, "this is no name of an encoding");
    has_space = lexer.accept_spaces();
  }
  bool is_standalone = false;
  if (has_space && lexer.accept("standalone")) {
    const Piece answer = read_setting(lexer);
    is_standalone = answer.text == "yes";
    if (!is_standalone && answer.text != "no") throw Fault(answer.offset, "standalone must be 'yes' or 'no'");
    lexer.accept_spaces();
  }
  lexer.expect("?>");
  return is_standalone;
}

/// Any number of Misc [27].
void skip_miscellany(PrologLexer& lexer) {
  lexer.accept_spaces();
  while (lexer.accept_section()) lexer.accept_spaces();
}

/// prolog [22], up to the `<` of the root.
Prolog read_up_to_root(std::string_view text) {
  if (text.empty() || text == byte_order_mark) throw Fault(text.size(), "the document is empty");
  PrologLexer lexer(text);
  lexer.accept(byte_order_mark);
  if (lexer.peek() != '<' && !is_space(lexer.peek())) throw Fault(lexer.at(), "this is not XML, which starts with '<'");

  Prolog prolog;
  prolog.dtd.is_standalone = read_declaration(lexer);
  skip_miscellany(lexer);
  if (lexer.accept("<!DOCTYPE")) {
    read_doctype(lexer, prolog.dtd);
    skip_miscellany(lexer);
  }
  if (!lexer.sees("<") || lexer.sees("<!")) lexer.fail("the root element must start here");
  prolog.root = lexer.at();
  return prolog;
}

}  // namespace

std::optional<Prolog> PrologReader::add(std::string_view bytes, bool is_last) {
  held_ += bytes;
  return is_last || held_.size() >= 2 * last_read_ ? read(is_last) : std::nullopt;
}

std::optional<Prolog> PrologReader::read(bool is_last) try {
  last_read_ = held_.size();
  Prolog prolog = read_up_to_root(held_);
  if (prolog.needs_expanding()) return prolog;
  Outline outline{.cursor = {prolog.root}};
  read_markup({held_}, prolog.rules(true), outline, nullptr);
  prolog.root_end = outline.cursor.at;
  return prolog;
} catch (const Fault& fault) {
  // The text was read as if it were the whole document, so a fault at its very end means only that more must come.
  if (fault.offset == held_.size() && !is_last) return std::nullopt;
  throw source_of(held_).locate(fault);
}

Prolog read_prolog(const Source& source) {
  PrologReader reader;
  std::optional<Prolog> prolog;
  source.read_blocks(0, [&](std::string_view block, bool is_last) {
    prolog = reader.add(block, is_last);
    return !prolog;
  });
  return std::move(prolog).value();
}

}  // namespace breakeven::xml
