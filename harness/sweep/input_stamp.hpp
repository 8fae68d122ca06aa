#pragma once

#include "harness/measure/workload.hpp"

namespace breakeven {

/// A checksum of the user's files that these cases read: --input, and whatever an axis such as a dictionary names. A
/// folder counts with the names and contents of its files, but for hidden ones. Empty if they read none.
std::string input_stamp(const std::vector<std::vector<Case>>& groups, const Context& context);

}  // namespace breakeven
