#pragma once

#include <filesystem>

#include "harness/runtime/names.hpp"

namespace breakeven {

/// Whether `path` is `root`, or lies below it, once symbolic links are followed.
bool lies_within(const std::filesystem::path& path, const std::filesystem::path& root);

/// Throws an InputError if `output` is one of the inputs, under any name, or lies in one that is a folder.
void refuse_overwriting(const std::filesystem::path& output, const Names& inputs);

}  // namespace breakeven
