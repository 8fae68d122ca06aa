#pragma once

#include <string>

#include "impls/segment/boundaries.hpp"

namespace breakeven::segment {

/// Compares words with those of a text that people segmented. A word is right if it starts and ends where one of theirs
/// does. White space does not count toward a word's place, so the two may break their lines differently.
class Scorer {
 public:
  /// `gold` has white space between its words.
  Scorer(std::string name, std::string_view gold);

  /// Takes a text's chunks in order. Throws an InputError where its characters are not the gold text's.
  void add(std::string_view chunk, const Boundaries& boundaries);

  /// The gold text without the white space within its lines.
  std::string unsegmented() const;

  bool has_text() const { return matched_ > 0; }

  /// Lines of a name, a tab and a value.
  std::string report() const;

 private:
  [[noreturn]] void fail(const std::string& cause) const;

  std::string name_;
  std::string characters_;
  /// By byte of those, with one more at the end.
  std::vector<bool> starts_;
  std::vector<std::size_t> line_ends_;
  std::size_t matched_ = 0;
  std::uint64_t gold_words_ = 0;
  std::uint64_t words_ = 0;
  std::uint64_t right_ = 0;
};

}  // namespace breakeven::segment
