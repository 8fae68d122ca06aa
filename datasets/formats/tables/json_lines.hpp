#pragma once

#include "datasets/formats/tables/column.hpp"

namespace breakeven::datasets {

/// Takes the format's fields from the object on each line. `a.b` is the field of that name, or else `b` within `a`. It
/// also reads what Python writes and JSON forbids: NaN and Infinity are null, and half a surrogate pair is U+FFFD.
void parse_json_lines(const Block& block, const std::string& file, const ColumnFormat& format, ParsedBlock& parsed);

}  // namespace breakeven::datasets
