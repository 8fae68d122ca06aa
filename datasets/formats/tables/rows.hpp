#pragma once

#include "datasets/formats/tables/layout.hpp"

namespace breakeven::datasets {

/// Takes the layout's columns from each row of a block. Throws an InputError at the first row that does not fit.
void parse_rows(const Block& block, const TableLayout& layout, const ColumnFormat& format, ParsedBlock& parsed);

}  // namespace breakeven::datasets
