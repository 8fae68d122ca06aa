#pragma once

#include <functional>

#include "impls/xml/core/outline.hpp"
#include "impls/xml/core/syntax/grammar.hpp"

/// The full check of one construct at a time, for the plain readers of a document and of its prolog. Each function
/// throws a Fault that names the cause. Positions count within the piece. If the last piece ends in the middle of a
/// construct, the fault lies at its end.
namespace breakeven::xml {

/// Returns where the next character starts.
std::size_t check_character(const Piece& piece, std::size_t at);

/// Of a tag's or an attribute's name, which goes on to the first byte that ends_name. Returns that position.
std::size_t check_name(const Piece& piece, std::size_t at);

/// Returns a character or an entity.
Reference check_reference(const Piece& piece, std::size_t start, bool keeps_unknown_entities);

/// The name between the `&` at `start` and the reference's `;`.
std::string_view entity_name(const Piece& piece, std::size_t start, const Reference& reference);

/// Of the processing instruction whose `<` is at `start`.
void check_target(const Piece& piece, std::size_t start);

/// Moves the cursor to the next `<` in content, to the closer of the section that it is in, or to the piece's end.
void check_text(const Piece& piece, bool keeps_unknown_entities, Cursor& cursor);

using TakeAttribute = std::function<void(const AttributeBounds<std::uint64_t>&)>;

/// Reads a tag as read_tag does, and checks names, values and duplicates as it meets them. It
/// leaves a flaw of the tag's own grammar to the caller.
Tag<std::uint64_t> check_tag(const Piece& piece, std::size_t start, bool keeps_unknown_entities,
                             const TakeAttribute& take);

}  // namespace breakeven::xml
