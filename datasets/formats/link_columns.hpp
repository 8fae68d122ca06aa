#pragma once

#include <array>
#include <span>

#include "datasets/formats/directory.hpp"

/// Which two columns of a list of links are their ends.
namespace breakeven::datasets {

/// Of the source and of the target.
using LinkColumns = std::array<std::size_t, 2>;

/// Those that a header calls so, as in `source,target`, `FromNodeId ToNodeId` or `src_id,dst_id`.
std::optional<LinkColumns> named_link_columns(const Names& header);

/// Those that the user gives: two numbers from 1 or names, with a comma or a colon between. Throws an InputError if one
/// is unknown.
LinkColumns given_link_columns(const std::string& given, const Names& header);

/// Those that the first links leave, once weights and an index are ruled out. Nothing if other than two are left.
/// `header` is empty if there is none.
std::optional<LinkColumns> likely_link_columns(const Names& header, std::span<const Names> rows,
                                               const Directory& directory);

}  // namespace breakeven::datasets
