#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace breakeven {

/// Reads a finite decimal number such as 0.8 or 1e6, whatever the locale. Returns nothing for any other text.
std::optional<double> parse_number(std::string_view text);

/// Reads a number with an optional unit in any letter case: k, M, G and T are powers of 1000, Ki to Ti of 1024, and a
/// final B is ignored. Returns nothing for any other text.
std::optional<double> parse_quantity(std::string_view text);

/// Returns the shortest text that parses back to the same number. Whole numbers have no exponent.
std::string format_number(double value);

/// Returns a text that parses back to the same size, such as 64KiB, 4GB or 1001.
std::string format_exact_bytes(double bytes);

/// These round to about three digits for people to read, as in "1.50 GiB", "12.3 ms" and "4 min 10 s".
std::string format_bytes(double bytes);
std::string format_seconds(double seconds);

}  // namespace breakeven
