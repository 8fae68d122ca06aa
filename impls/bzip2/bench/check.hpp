#pragma once

#include "impls/bzip2/bench/data.hpp"

namespace breakeven::bzip2 {

/// Compares an output with the reference's text, byte for byte.
Check judge(std::span<const char> output, const Compressed& data);

}  // namespace breakeven::bzip2
