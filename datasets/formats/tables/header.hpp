#pragma once

#include <optional>
#include <span>

#include "datasets/formats/tables/records.hpp"
#include "harness/runtime/names.hpp"

/// Telling a table's header from the comments and titles above it, and from its data.
namespace breakeven::datasets {

/// Whether a row could be a comment.
bool starts_with_hash(const Record& row);

Names names_in(const Record& header);

/// The columns of exactly this name or, failing that, of it in another letter case. The first may have `#` in front.
std::vector<std::size_t> positions_of(const Names& names, const std::string& wanted);

/// R writes a name in front of each row, and no cell for it in the header. It puts quotes around both.
bool has_row_names(const Record& header, std::span<const Record> rows);

/// Of a table without a header: how many of its first rows look like a title, which a spreadsheet pads with empty
/// cells.
std::size_t count_padded_titles(std::span<const Record> rows);

struct HeaderSearch {
  /// The header's place among the rows.
  std::optional<std::size_t> found;
  /// Failing that: a row that has the names, under rows that may as well be data.
  std::optional<std::size_t> doubted;
};

/// Looks among a table's first rows, none of them empty, for a header that has all of `wanted`.
HeaderSearch find_header(std::span<const Record> rows, const Names& wanted);

}  // namespace breakeven::datasets
