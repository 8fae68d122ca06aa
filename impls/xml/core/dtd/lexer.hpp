#pragma once

#include "impls/xml/core/outline.hpp"

namespace breakeven::xml {

/// Reads the words of a prolog, or of a parameter entity, from a text that starts at offset 0. Something must always
/// follow what it reads. So if the text ends too soon to tell what comes next, it throws a Fault that lies at that end.
class PrologLexer {
 public:
  explicit PrologLexer(std::string_view text) : piece_{text} {}

  const Piece& piece() const { return piece_; }
  std::size_t at() const { return at_; }
  bool is_at_end() const { return at_ == piece_.text.size(); }

  /// Throws a Fault at the next character.
  [[noreturn]] void fail(const std::string& cause) const;

  char peek() const;
  bool sees(std::string_view word) const;
  bool sees_quote() const { return peek() == '"' || peek() == '\''; }

  /// Moves past `word` if it comes next.
  bool accept(std::string_view word);
  void expect(std::string_view word);

  /// Moves past white space, and returns whether there was any.
  bool accept_spaces();
  void expect_spaces();

  std::string_view name();
  /// As a name, but it may start with any of a name's characters.
  std::string_view token();

  /// What stands between two quotes. If `holds_references`, each `&` must start one.
  Piece literal(bool holds_references = false);

  /// Moves past a comment or a processing instruction if one comes next.
  bool accept_section();

 private:
  std::string_view word_up_to(std::size_t end);

  Piece piece_;
  std::size_t at_ = 0;
};

}  // namespace breakeven::xml
