#pragma once

#include <cstdint>
#include <string>

#include "harness/runtime/error.hpp"

namespace breakeven::xml {

inline constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

/// Both count from 1, and columns count characters. LF, CRLF and CR each end a line.
class Place {
 public:
  Place() = default;
  Place(std::uint64_t line, std::uint64_t column) : line_(line), column_(column) {}

  /// Moves past the next bytes of a UTF-8 document.
  void advance(std::string_view text);

  std::uint64_t line() const { return line_; }
  std::uint64_t column() const { return column_; }

  bool operator<(const Place& other) const {
    return line_ != other.line_ ? line_ < other.line_ : column_ < other.column_;
  }

 private:
  std::uint64_t line_ = 1;
  std::uint64_t column_ = 1;
  bool follows_return_ = false;
};

/// "line L, column C: CAUSE".
class SyntaxError : public InputError {
 public:
  SyntaxError(Place where, const std::string& cause);
  Place place;
};

/// A fault that is known only by its offset. Whoever holds the text before it turns it into a SyntaxError.
class Fault : public InputError {
 public:
  Fault(std::uint64_t at, const std::string& cause) : InputError(cause), offset(at) {}
  std::uint64_t offset;
};

/// Causes that more than one reader gives.
namespace causes {
inline constexpr const char* not_utf8 = "this is not UTF-8";
inline constexpr const char* control_character = "XML does not allow this control character";
std::string undeclared_entity(std::string_view name);
}  // namespace causes

/// A name for a message, cut short if it is long.
std::string shown(std::string_view name);

}  // namespace breakeven::xml
