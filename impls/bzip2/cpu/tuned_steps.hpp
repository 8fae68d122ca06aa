#pragma once

#include <array>
#include <vector>

#include "impls/bzip2/core/block.hpp"

/// The steps that one thread takes a block through. core/block.hpp explains them.
namespace breakeven::bzip2 {

/// The links that a block's steps may touch: a group of symbols is written before its size is checked.
inline constexpr std::size_t link_capacity = most_packed_bytes + 1024;

/// For each byte, the first row that starts with it.
using FirstRows = std::array<std::uint32_t, 256>;

/// Decodes the symbols of the block at `first_bit` straight into links, which count the next row from the first that
/// starts with their byte. It fills in all of the block but its text's size.
void read_links(Window window, std::uint64_t first_bit, Block& block, std::uint32_t* links, FirstRows& first_rows);

/// The scratch bytes that follow_links needs.
std::size_t trail_capacity();

/// Writes the block's packed text.
void follow_links(const Block& block, std::uint32_t* links, const FirstRows& first_rows, std::uint8_t* trails,
                  std::uint8_t* packed);

/// The bytes that find_runs may read beyond the packed text.
inline constexpr std::size_t run_search_slack = 128;

/// Lists where the counts of the packed text's runs are, and sets the size of the block's text, or its fault.
void find_runs(const std::uint8_t* packed, Block& block, std::vector<std::uint32_t>& counts);

}  // namespace breakeven::bzip2
