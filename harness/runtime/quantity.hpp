#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace breakeven {

/// A plain decimal number in any locale, such as 0.8 or 1e6.
std::optional<double> parse_number(std::string_view text);

/// A number with an optional unit in any letter case: k, M, G and T are powers of 1000, Ki to Ti of 1024, and a
/// final B is ignored.
std::optional<double> parse_quantity(std::string_view text);

/// The shortest text that parses back to the same number. Whole numbers have no exponent.
std::string format_number(double value);

/// Parses back to the same size: 64KiB, 4GB or 1001.
std::string format_exact_bytes(double bytes);

/// For people, to about three digits: 1.50 GiB; 12.3 ms; 4 min 10 s.
std::string format_bytes(double bytes);
std::string format_seconds(double seconds);

}  // namespace breakeven
