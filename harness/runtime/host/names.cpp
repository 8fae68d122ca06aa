#include "harness/runtime/names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <charconv>
#include <numeric>
#include <utility>

#include "harness/runtime/error.hpp"

namespace breakeven {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(b[j - 1]));
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (same ? 0 : 1)}));
    }
  }
  return row.back();
}

/// The backend that people mean by a word that is not spelt like it.
std::string_view meant_by(std::string_view name, const Names& valid) {
  const std::string_view backend = name == "gpu" ? "cuda" : name == "cpu" ? "omp" : name;
  return std::ranges::find(valid, backend) != valid.end() ? backend : name;
}

}  // namespace

Names split(std::string_view text, char separator) {
  Names parts;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(std::min(text.size(), end + 1))) {
    end = text.find(separator);
    parts.emplace_back(text.substr(0, end));
  }
  return parts;
}

std::string join(const Names& names, std::string_view separator) {
  return fmt::format("{}", fmt::join(names, separator));
}

std::string unknown_name(std::string_view what, std::string_view name, const Names& valid) {
  constexpr std::size_t longest_name = 200;
  constexpr std::size_t longest_list = 40;
  name = name.substr(0, longest_name);
  if (valid.empty()) return fmt::format("unknown {} '{}': there is none", what, name);
  const std::string_view meant = meant_by(name, valid);
  const auto nearest = std::min_element(valid.begin(), valid.end(), [&](const auto& a, const auto& b) {
    return std::pair(a.empty(), edit_distance(meant, a)) < std::pair(b.empty(), edit_distance(meant, b));
  });
  const std::string list = valid.size() <= longest_list ? fmt::format(" (valid: {})", join(valid)) : "";
  const std::size_t dashes = std::min(name.find_first_not_of('-'), name.size());
  const bool is_far = 3 * edit_distance(meant, *nearest) > 2 * (std::max(name.size(), nearest->size()) - dashes);
  if (is_far && valid.size() > 1 && !list.empty()) return fmt::format("unknown {} '{}'{}", what, name, list);
  return fmt::format("unknown {} '{}'; did you mean '{}'?{}", what, name, *nearest, list);
}

std::size_t index_of(std::string_view what, std::string_view name, const Names& valid) {
  const auto found = std::find(valid.begin(), valid.end(), name);
  if (found == valid.end()) throw InputError(unknown_name(what, name, valid));
  return static_cast<std::size_t>(found - valid.begin());
}

std::string slug_of(std::string_view text) {
  constexpr std::size_t longest = 80;
  std::string slug;
  for (const char letter : text.substr(0, longest)) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0) {
      slug += static_cast<char>(std::tolower(letter));
    } else if (!slug.empty() && !slug.ends_with('-')) {
      slug += '-';
    }
  }
  if (slug.ends_with('-')) slug.pop_back();
  return slug.empty() ? "unnamed" : slug;
}

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const unsigned char byte : text) {
    const bool plain = std::isalnum(byte) != 0 || byte == '.' || byte == '_' || byte == '-';
    encoded += plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

std::string percent_decode(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<unsigned char>(text[i]);
    if (byte == '%' && i + 3 <= text.size()) {
      const char* digits = &text[i + 1];
      unsigned char value = 0;
      if (std::from_chars(digits, digits + 2, value, 16).ptr == digits + 2) {
        byte = value;
        i += 2;
      }
    }
    decoded += static_cast<char>(byte);
  }
  return decoded;
}

}  // namespace breakeven
