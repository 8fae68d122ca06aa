#include "harness/runtime/quantity.hpp"

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

namespace breakeven {

std::optional<double> parse_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<double> parse_quantity(std::string_view text) {
  const auto take_last = [&](char letter) {
    const bool found = !text.empty() && std::tolower(static_cast<unsigned char>(text.back())) == letter;
    if (found) text.remove_suffix(1);
    return found;
  };
  take_last('b');
  const bool binary = take_last('i');
  constexpr std::string_view prefixes = "kmgt";
  double unit = 1;
  for (std::size_t i = 0; i < prefixes.size() && unit == 1; ++i) {
    if (take_last(prefixes[i])) unit = std::pow(binary ? 1024.0 : 1000.0, static_cast<double>(i + 1));
  }
  take_last(' ');
  const auto number = parse_number(text);
  if (!number || (binary && unit == 1)) return std::nullopt;
  return unit == 1 ? *number : std::round(*number * unit);
}

std::string format_number(double value) {
  return value == std::floor(value) && std::abs(value) < 1e18 ? fmt::format("{:.0f}", value) : fmt::format("{}", value);
}

std::string format_exact_bytes(double bytes) {
  constexpr std::array<std::pair<const char*, double>, 8> units{{{"TiB", 0x1p40},
                                                                 {"TB", 1e12},
                                                                 {"GiB", 0x1p30},
                                                                 {"GB", 1e9},
                                                                 {"MiB", 0x1p20},
                                                                 {"MB", 1e6},
                                                                 {"KiB", 0x1p10},
                                                                 {"kB", 1e3}}};
  for (const auto& [name, size] : units) {
    if (bytes > 0 && std::fmod(bytes, size) == 0) return format_number(bytes / size) + name;
  }
  return format_number(bytes);
}

std::string format_bytes(double bytes) {
  if (bytes < 1024) return format_number(std::round(bytes)) + " B";
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB"};
  std::size_t unit = 0;
  for (bytes /= 1024; bytes >= 1024 && unit + 1 < units.size(); bytes /= 1024) ++unit;
  return fmt::format("{:.{}f} {}", bytes, bytes < 10 ? 2 : bytes < 100 ? 1 : 0, units.at(unit));
}

std::string format_seconds(double seconds) {
  if (seconds >= 99.5) return fmt::format("{} min {} s", std::lround(seconds) / 60, std::lround(seconds) % 60);
  if (seconds >= 0.9995) return fmt::format("{:.3g} s", seconds);
  return seconds >= 0.9995e-3 ? fmt::format("{:.3g} ms", seconds * 1e3) : fmt::format("{:.3g} us", seconds * 1e6);
}

}  // namespace breakeven
