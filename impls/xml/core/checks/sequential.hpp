#pragma once

#include <functional>

#include "impls/xml/core/outline.hpp"
#include "impls/xml/core/syntax/grammar.hpp"

/// The full check of one construct at a time, for the sequential readers of a document and its prolog. Each function
/// throws a Fault that names the cause. Positions count within the piece. If the last piece ends in the middle of a
/// construct, the fault lies at its end.
namespace breakeven::xml {

/// Checks one character, and returns where the next starts.
std::size_t check_character(const Piece& piece, std::size_t at);

/// Checks a tag's or an attribute's name, which goes on to the first byte for which ends_name holds. Returns that
/// place.
std::size_t check_name(const Piece& piece, std::size_t at);

/// Checks the reference whose `&` is at `start`. The result is of the kind `character` or `entity`.
Reference check_reference(const Piece& piece, std::size_t start, bool keeps_unknown_entities);

/// The name between the `&` at `start` and the reference's `;`.
std::string_view entity_name(const Piece& piece, std::size_t start, const Reference& reference);

/// Checks the name of the processing instruction whose `<` is at `start`.
void check_target(const Piece& piece, std::size_t start);

/// Moves the cursor to the next `<` in content, to the closer of the section that it is in, or to the piece's end.
void check_text(const Piece& piece, bool keeps_unknown_entities, Cursor& cursor);

using TakeAttribute = std::function<void(const AttributeBounds<std::uint64_t>&)>;

/// Reads a tag as read_tag does, and checks names, values and duplicates as it meets them. It
/// leaves a flaw of the tag's own grammar to the caller.
Tag<std::uint64_t> check_tag(const Piece& piece, std::size_t start, bool keeps_unknown_entities,
                             const TakeAttribute& take);

}  // namespace breakeven::xml
