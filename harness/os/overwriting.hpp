#pragma once

#include <filesystem>

#include "harness/runtime/names.hpp"

namespace breakeven {

/// Whether `path` is `root`, or lies below it, once symbolic links are followed.
bool lies_within(const std::filesystem::path& path, const std::filesystem::path& root);

/// Throws an InputError if `output` is one of the inputs, under any name. An input of "-" is standard input.
void refuse_overwriting(const std::filesystem::path& output, const Names& inputs);

/// The same where inputs may be folders, in which `output` must not lie.
void refuse_joining(const std::filesystem::path& output, const Names& inputs);

/// Whether standard output goes to this file, as it does to /dev/stdout. Messages must then stay out of it.
bool is_standard_output(const std::filesystem::path& path);

/// Whether this is a regular file that standard output or standard error is redirected to.
bool is_own_output(const std::filesystem::path& path);

}  // namespace breakeven
