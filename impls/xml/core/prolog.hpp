#pragma once

#include <optional>

#include "impls/xml/core/dtd/dtd.hpp"
#include "impls/xml/source.hpp"

namespace breakeven::xml {

/// All that comes before the root element. It is always checked in full, and so is the root's start tag.
struct Prolog {
  Dtd dtd;
  /// Where the root's start tag lies. Its end is known only if the document needs no expanding.
  std::uint64_t root = 0;
  std::uint64_t root_end = 0;

  bool needs_expanding() const { return dtd.changes_tree; }
  Rules rules(bool checks) const { return {checks, dtd.keeps_unknown_entities()}; }
};

/// Holds the start of a document until it knows the prolog. Its functions throw a SyntaxError.
class PrologReader {
 public:
  /// Takes the next bytes. It starts again from the top only when the text has doubled, so the total time is linear.
  std::optional<Prolog> add(std::string_view bytes, bool is_last);

  /// Reads what it holds now. Returns nothing if that is too little to tell.
  std::optional<Prolog> read(bool is_last);

  std::string_view held() const { return held_; }

 private:
  std::string held_;
  std::size_t last_read_ = 0;
};

Prolog read_prolog(const Source& source);

}  // namespace breakeven::xml
