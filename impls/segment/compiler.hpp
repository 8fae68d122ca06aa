#pragma once

#include <optional>

#include "impls/segment/segment.hpp"

namespace breakeven::segment {

/// Compiles a dictionary ahead of time, into bytes that load ten times as fast as they were made.
///
///     const std::string bytes = segment::Compiler().compile({"研究", "生命"});
///     const auto engine = segment::make_engine(segment::Compiler::load(bytes), {});
struct Compiler {
  /// The tuned engines with these rules use the compiled tables. Any other builds its own.
  Rules rules;

  /// Returns the word that an entry of a word list stands for: the entry without the white space around it, which may
  /// be empty. Returns nothing if it has white space inside, since no word can match it. Throws an InputError if it is
  /// too long. The entry must be UTF-8.
  static std::optional<std::string_view> word_of_entry(std::string_view entry);

  /// Throws as the constructor of Dictionary does.
  std::string compile(const std::vector<std::string_view>& words) const;

  /// Returns a text that differs for any two compilers whose bytes differ.
  std::string key() const;

  /// Returns a dictionary that owns a copy of the tables. The bytes are not checked, and are no format for storing:
  /// they must be what this very build has compiled.
  static Dictionary load(std::string_view bytes);
};

}  // namespace breakeven::segment
