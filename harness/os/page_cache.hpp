#pragma once

#include <filesystem>
#include <vector>

namespace breakeven {

/// Has these programs read from the disk again, into other pages of physical memory. Where its code lies there can
/// change a tight loop's speed by several percent, and it stays put for as long as the file is cached. Pages that a
/// process has mapped do not move, nor does a file that cannot be read or that lives in memory.
void move_in_memory(const std::vector<std::filesystem::path>& programs);

}  // namespace breakeven
