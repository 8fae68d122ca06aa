// Numbers are compared digit by digit, since ids and amounts often have more digits than a double.
#include "impls/recode/core/order.hpp"

#include <charconv>
#include <optional>
#include <utility>

namespace breakeven::recode {
namespace {

/// The number sign x 0.DIGITS x 10^magnitude.
struct Decimal {
  int sign = 0;
  std::int64_t magnitude = 0;
  /// From the first that is not zero to the last. A point may lie among them.
  std::string_view digits;
};

std::string_view take_digits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
  return std::exchange(text, text.substr(count)).substr(0, count);
}

bool take_one_of(std::string_view& text, char one, char other) {
  const bool is_there = text.starts_with(one) || text.starts_with(other);
  if (is_there) text.remove_prefix(1);
  return is_there;
}

int take_sign(std::string_view& text) {
  const int sign = text.starts_with('-') ? -1 : 1;
  take_one_of(text, '-', '+');
  return sign;
}

std::optional<Decimal> parse_decimal(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  const int sign = take_sign(text);
  const char* start = text.data();
  const std::size_t whole = take_digits(text).size();
  const std::size_t fraction = take_one_of(text, '.', '.') ? take_digits(text).size() : 0;
  const std::string_view digits(start, text.data());
  std::int32_t exponent = 0;
  if (take_one_of(text, 'e', 'E')) {
    const int exponent_sign = take_sign(text);
    const std::string_view written = take_digits(text);
    if (std::from_chars(written.begin(), written.end(), exponent).ec != std::errc()) return std::nullopt;
    exponent *= exponent_sign;
  }
  if (whole + fraction == 0 || !text.empty()) return std::nullopt;
  const auto is_padding = [&](std::size_t at) { return digits[at] == '0' || digits[at] == '.'; };
  std::size_t first = 0;
  std::size_t end = digits.size();
  while (first < end && is_padding(first)) ++first;
  while (first < end && is_padding(end - 1)) --end;
  if (first == end) return Decimal{};
  const auto leading_zeros = static_cast<std::int64_t>(first > whole ? first - 1 : first);
  return Decimal{sign, static_cast<std::int64_t>(whole) - leading_zeros + exponent, digits.substr(first, end - first)};
}

int compare_sizes(Decimal a, Decimal b) {
  if (a.magnitude != b.magnitude) return a.magnitude < b.magnitude ? -1 : 1;
  for (;; a.digits.remove_prefix(1), b.digits.remove_prefix(1)) {
    take_one_of(a.digits, '.', '.');
    take_one_of(b.digits, '.', '.');
    if (a.digits.empty() || b.digits.empty() || a.digits[0] != b.digits[0])
      return a.digits.substr(0, 1).compare(b.digits.substr(0, 1));
  }
}

}  // namespace

bool is_number_or_empty(std::string_view value) { return value.empty() || parse_decimal(value); }

int compare_as_numbers(std::string_view a, std::string_view b) {
  if (a.empty() || b.empty()) return a.compare(b);
  const std::optional<Decimal> left = parse_decimal(a);
  const std::optional<Decimal> right = parse_decimal(b);
  const int by_value = !left || !right             ? int{!left} - int{!right}
                       : left->sign != right->sign ? left->sign - right->sign
                                                   : left->sign * compare_sizes(*left, *right);
  return by_value != 0 ? by_value : a.compare(b);
}

}  // namespace breakeven::recode
