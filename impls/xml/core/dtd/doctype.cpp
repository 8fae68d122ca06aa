// Numbers in brackets are those of the productions of XML 1.0, fifth edition.
#include "impls/xml/core/dtd/doctype.hpp"

#include <fmt/format.h>

#include "impls/xml/core/causes.hpp"
#include "impls/xml/core/checks/sequential.hpp"

namespace breakeven::xml {
namespace {

/// PubidLiteral [12].
void read_public_id(PrologLexer& lexer) {
  constexpr std::string_view punctuation = " \r\n-'()+,./:=?;!*#@$_%";
  const Piece id = lexer.literal();
  for (std::size_t at = 0; at < id.text.size(); ++at) {
    const auto byte = static_cast<std::uint8_t>(id.text[at]);
    if (!is_letter(byte) && !is_digit(byte) && punctuation.find(id.text[at]) == std::string_view::npos)
      throw Fault(id.offset + at, "a public identifier cannot hold this character");
  }
}

/// ExternalID [75]. A notation may give a public identifier alone [83].
void read_external_id(PrologLexer& lexer, bool is_notation = false) {
  if (lexer.accept("PUBLIC")) {
    lexer.expect_spaces();
    read_public_id(lexer);
    if (is_notation) {
      if (lexer.accept_spaces() && lexer.sees_quote()) lexer.literal();
      return;
    }
  } else if (!lexer.accept("SYSTEM")) {
    lexer.fail("SYSTEM or PUBLIC must come here");
  }
  lexer.expect_spaces();
  lexer.literal();
}

/// Reads the rest of `(a | b | c)` after its first item. Returns whether there were more.
bool read_alternatives(PrologLexer& lexer, bool are_names) {
  bool has_more = false;
  for (lexer.accept_spaces(); lexer.accept("|"); lexer.accept_spaces()) {
    lexer.accept_spaces();
    are_names ? lexer.name() : lexer.token();
    has_more = true;
  }
  lexer.expect(")");
  return has_more;
}

void accept_repetition(PrologLexer& lexer) {
  if (!lexer.accept("?") && !lexer.accept("*")) lexer.accept("+");
}

/// children [47], from after its first `(`. Groups nest to any depth, so it does not recurse.
void read_children(PrologLexer& lexer) {
  constexpr char undecided = ' ';
  // For each open group: `|` or `,`.
  std::string separators(1, undecided);
  for (;;) {
    for (lexer.accept_spaces(); lexer.accept("("); lexer.accept_spaces()) separators += undecided;
    lexer.name();
    accept_repetition(lexer);
    for (lexer.accept_spaces(); lexer.accept(")"); lexer.accept_spaces()) {
      accept_repetition(lexer);
      separators.pop_back();
      if (separators.empty()) return;
    }
    if (separators.back() == undecided) separators.back() = lexer.sees("|") ? '|' : ',';
    if (!lexer.accept({&separators.back(), 1}))
      lexer.fail(fmt::format("'{}' or ')' must come here", separators.back()));
  }
}

/// elementdecl [45].
void read_element(PrologLexer& lexer) {
  lexer.expect_spaces();
  lexer.name();
  lexer.expect_spaces();
  if (lexer.accept("EMPTY") || lexer.accept("ANY")) return;
  if (!lexer.accept("(")) lexer.fail("EMPTY, ANY or '(' must come here");
  lexer.accept_spaces();
  if (!lexer.accept("#PCDATA")) return read_children(lexer);
  if (read_alternatives(lexer, true)) return lexer.expect("*");
  lexer.accept("*");
}

/// NotationDecl [82].
void read_notation(PrologLexer& lexer) {
  lexer.expect_spaces();
  lexer.name();
  lexer.expect_spaces();
  read_external_id(lexer, true);
}

/// AttType [54]. Returns whether it is other than CDATA.
bool read_attribute_type(PrologLexer& lexer) {
  if (lexer.accept("CDATA")) return false;
  for (const char* type : {"IDREFS", "IDREF", "ID", "ENTITY", "ENTITIES", "NMTOKENS", "NMTOKEN"}) {
    if (lexer.accept(type)) return true;
  }
  const bool is_notation = lexer.accept("NOTATION");
  if (is_notation) lexer.expect_spaces();
  if (!lexer.accept("(")) lexer.fail(is_notation ? "'(' must come here" : "an attribute's type must come here");
  lexer.accept_spaces();
  is_notation ? lexer.name() : lexer.token();
  read_alternatives(lexer, is_notation);
  return true;
}

/// DefaultDecl [60].
std::optional<Piece> read_default(PrologLexer& lexer) {
  if (lexer.accept("#REQUIRED") || lexer.accept("#IMPLIED")) return std::nullopt;
  if (lexer.accept("#FIXED")) lexer.expect_spaces();
  const Piece value = lexer.literal(true);
  if (const std::size_t at = value.text.find('<'); at != std::string_view::npos)
    throw Fault(value.offset + at, "an attribute's value holds '<', or lacks its closing quote");
  return value;
}

class SubsetReader {
 public:
  explicit SubsetReader(Dtd& dtd) : dtd_(dtd) {}

  /// intSubset [28b] up to its `]`, or all of a parameter entity's text.
  void read(PrologLexer& lexer) {
    for (lexer.accept_spaces(); dtd_.is_in_entity() ? !lexer.is_at_end() : !lexer.sees("]"); lexer.accept_spaces()) {
      if (lexer.sees("%")) {
        read_parameter_reference(lexer);
      } else if (!lexer.accept_section()) {
        read_declaration(lexer);
      }
    }
  }

 private:
  void read_declaration(PrologLexer& lexer) {
    if (lexer.accept("<!ELEMENT")) {
      read_element(lexer);
    } else if (lexer.accept("<!ATTLIST")) {
      read_attribute_list(lexer);
    } else if (lexer.accept("<!ENTITY")) {
      read_entity(lexer);
    } else if (lexer.accept("<!NOTATION")) {
      read_notation(lexer);
    } else {
      lexer.fail("a declaration, or the ']' that ends them, must come here");
    }
    lexer.accept_spaces();
    lexer.expect(">");
  }

  /// PEReference [69], between declarations.
  void read_parameter_reference(PrologLexer& lexer) {
    const std::size_t start = lexer.at();
    lexer.expect("%");
    const auto found = parameters_.find(lexer.name());
    lexer.expect(";");
    const std::string_view written = lexer.piece().text.substr(start, lexer.at() - start);
    dtd_.refers_elsewhere = true;
    if (found == parameters_.end() && dtd_.is_standalone)
      throw Fault(start, fmt::format("the entity {} is not declared", abbreviated(written)));
    if (found == parameters_.end() || found->second.kind == Entity::Kind::external) {
      takes_declarations_ = dtd_.is_standalone;
      return;
    }
    dtd_.expand(found->second, written, start, [&](const Piece& text) {
      PrologLexer inner(text.text);
      read(inner);
    });
  }

  /// AttlistDecl [52]. Of two declarations of one attribute, the first counts.
  void read_attribute_list(PrologLexer& lexer) {
    lexer.expect_spaces();
    AttributeList& list = dtd_.attribute_lists[std::string(lexer.name())];
    while (lexer.accept_spaces() && !lexer.sees(">")) {
      const std::string name(lexer.name());
      lexer.expect_spaces();
      const bool is_tokenized = read_attribute_type(lexer);
      lexer.expect_spaces();
      const std::optional<Piece> written = read_default(lexer);
      if (!takes_declarations_) continue;
      dtd_.changes_tree |= is_tokenized || written.has_value();
      std::string value = written ? dtd_.normalized_value(*written, is_tokenized) : "";
      const bool is_first = list.is_tokenized.try_emplace(name, is_tokenized).second;
      if (is_first && written) list.defaults.emplace_back(name, std::move(value));
    }
  }

  /// EntityDecl [70]. Of two declarations of one entity, the first counts.
  void read_entity(PrologLexer& lexer) {
    lexer.expect_spaces();
    const bool is_parameter = lexer.accept("%");
    if (is_parameter) lexer.expect_spaces();
    const std::string name(lexer.name());
    lexer.expect_spaces();
    Entity entity{.is_declared_in_entity = dtd_.is_in_entity()};
    if (lexer.sees_quote()) {
      entity.text = replacement_text(lexer.literal(true));
    } else {
      read_external_id(lexer);
      entity.kind = Entity::Kind::external;
      if (!is_parameter && lexer.accept_spaces() && lexer.accept("NDATA")) {
        lexer.expect_spaces();
        lexer.name();
        entity.kind = Entity::Kind::unparsed;
      }
    }
    const std::string ended = name + ';';
    const bool is_predefined = !is_parameter && predefined_entity(reader_of(Piece{ended}), 0) != '\0';
    if (!takes_declarations_ || is_predefined) return;
    dtd_.changes_tree |= !is_parameter;
    (is_parameter ? parameters_ : dtd_.entities).try_emplace(name, std::move(entity));
  }

  /// The text of an EntityValue [9]. References by number are resolved now, and those by name where the entity is used.
  std::string replacement_text(const Piece& value) const {
    const ByteReader reader = reader_of(value);
    std::string text;
    for (std::size_t at = 0; at < value.text.size();) {
      const char byte = value.text[at];
      if (byte == '%') throw Fault(value.offset + at, "an entity's value cannot hold '%' here; write &#37;");
      if (matches_at(reader, at, "&#")) {
        const Reference reference = read_reference(reader, at);
        append_character(reference.code, "", text);
        at = reference.end;
      } else if (byte == '\r' && !dtd_.is_in_entity()) {
        text += '\n';
        at += matches_at(reader, at, "\r\n") ? 2 : 1;
      } else {
        text += byte;
        ++at;
      }
    }
    return text;
  }

  Dtd& dtd_;
  std::map<std::string, Entity, std::less<>> parameters_;
  /// A parameter entity that is not read might declare what later declarations do, and would then overrule them.
  /// Section 5.1 says to leave those unused.
  bool takes_declarations_ = true;
};

}  // namespace

void read_doctype(PrologLexer& lexer, Dtd& dtd) {
  lexer.expect_spaces();
  lexer.name();
  if (lexer.accept_spaces() && !lexer.sees("[") && !lexer.sees(">")) {
    read_external_id(lexer);
    dtd.refers_elsewhere = true;
    lexer.accept_spaces();
  }
  if (lexer.accept("[")) {
    dtd.is_being_read = true;
    SubsetReader(dtd).read(lexer);
    dtd.is_being_read = false;
    if (dtd.pending_fault && !dtd.keeps_unknown_entities()) throw Fault(*dtd.pending_fault);
    lexer.expect("]");
    lexer.accept_spaces();
  }
  lexer.expect(">");
}

}  // namespace breakeven::xml
