#pragma once

#include <string>

#include "harness/runtime/names.hpp"

namespace breakeven::datasets {

/// Turns a text file's bytes into UTF-8 with LF line ends and no byte order mark. With no `encoding` (a name that
/// iconv knows) it recognises UTF-8, UTF-16 and UTF-32, and reads anything else as Windows-1252, with a note.
/// `name` and `first_line` are for messages.
std::string decode_text(std::string bytes, const std::string& name, const std::string& encoding, Names& notes,
                        std::size_t first_line = 1);

}  // namespace breakeven::datasets
