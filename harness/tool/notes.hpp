#pragma once

#include "harness/runtime/names.hpp"

namespace breakeven {

/// To standard output. Throws an InputError if that fails, as on a full disk.
void print(std::string_view text);
/// The same, and it flushes the stream.
void print_now(std::string_view text);

/// Prints the first few to standard error.
void tell(const Names& notes);
/// For a command whose workers read one input again and again.
void mute_notes_of_children();

}  // namespace breakeven
