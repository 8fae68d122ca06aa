#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "harness/runtime/utf8.hpp"

namespace breakeven::datasets {

inline constexpr std::string_view utf8_byte_order_mark = "\xef\xbb\xbf";

/// What one pass over some text has found.
struct Survey {
  /// Each byte is judged together with this many before it.
  static constexpr std::size_t bytes_behind = 3;

  /// Some byte is not UTF-8. A character that is cut off at the end is no flaw.
  bool has_flaw = false;
  bool has_zero = false;
  bool has_return = false;
  /// A byte order mark follows a line feed.
  bool has_mark = false;
  std::size_t line_feeds = 0;

  void operator+=(const Survey& more) {
    *this = {has_flaw || more.has_flaw, has_zero || more.has_zero, has_return || more.has_return,
             has_mark || more.has_mark, line_feeds + more.line_feeds};
  }
};

/// Looks at the bytes from `first` on, with SIMD.
Survey survey(std::string_view text, std::size_t first = 0);

/// The offset of the first byte that is no part of a whole UTF-8 character, or npos.
std::size_t first_invalid_utf8(std::string_view bytes);

/// The same, a character at a time. It is slower on good text, but its time does not depend on what follows the fault.
std::size_t walk_to_invalid_utf8(std::string_view bytes);

/// Takes the first character off UTF-8 that is valid and not empty.
std::uint32_t take_character(std::string_view& text);

/// The first place from `at` on that does not lie within a character.
std::size_t next_character_start(std::string_view text, std::size_t at);

bool is_ascii(std::string_view bytes);

/// A name with its accents composed (NFC): macOS writes them apart, and editors join them.
std::string composed(std::string_view name);

/// A name in the form in which letter case does not count (NFKC_Casefold).
std::string case_folded(std::string_view name);

}  // namespace breakeven::datasets
