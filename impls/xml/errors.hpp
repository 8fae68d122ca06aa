#pragma once

#include <cstdint>
#include <string>

#include "harness/runtime/error.hpp"

namespace breakeven::xml {

/// A line and a column of a document. Both count from 1, and columns count characters. LF, CRLF and CR each end a line.
class Place {
 public:
  Place() = default;
  Place(std::uint64_t line, std::uint64_t column) : line_(line), column_(column) {}

  /// Moves past the next bytes of a UTF-8 document.
  void advance(std::string_view text);

  std::uint64_t line() const { return line_; }
  std::uint64_t column() const { return column_; }

  /// Whether this place comes earlier in the document.
  bool operator<(const Place& other) const {
    return line_ != other.line_ ? line_ < other.line_ : column_ < other.column_;
  }

 private:
  std::uint64_t line_ = 1;
  std::uint64_t column_ = 1;
  bool follows_return_ = false;
};

/// A document is not well-formed. The message reads "line L, column C: CAUSE".
class SyntaxError : public InputError {
 public:
  SyntaxError(Place where, const std::string& cause);
  Place place;
};

/// A fault that is known only by its offset in the document. A Parser turns one that a Visit throws into a SyntaxError,
/// and so does Source::locate.
class Fault : public InputError {
 public:
  Fault(std::uint64_t at, const std::string& cause) : InputError(cause), offset(at) {}
  std::uint64_t offset;
};

}  // namespace breakeven::xml
