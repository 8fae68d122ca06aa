#pragma once

#include "impls/xml/core/scanner.hpp"

/// The plain sequential reader. It is the reference, and it names the fault in whatever a fast scanner rejects, so
/// that all backends give the same message. It throws a Fault.
namespace breakeven::xml {

/// Reads a document's next markup, at the outline's cursor. `tree` may be null.
void read_markup(const Piece& piece, Rules rules, Outline& document, Tree* tree);

/// Reads from the cursor to the piece's end, one construct after the other. `tree` may be null.
void read_sequentially(const Piece& piece, Rules rules, Outline& document, Tree* tree);

/// Throws unless an entity's replacement text is well-formed as an element's content. It may refer to any entity.
void check_entity_content(const Piece& replacement);

/// Throws if the document may not end at its cursor.
void check_complete(const Outline& document);

std::unique_ptr<Scanner> make_reference_scanner();

}  // namespace breakeven::xml
