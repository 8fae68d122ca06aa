#pragma once

#include <span>

#include "datasets/catalogue/fetch.hpp"

namespace breakeven::datasets {

/// A file of English Wikipedia's newest dump. Dumps are replaced every month, so Wikimedia's SHA-1 stands in for a
/// checksum of ours, and is kept beside the file.
struct WikipediaDump {
  std::string name;
  std::string source;
  /// A regular expression for the file's name, after "enwiki-DATE-".
  std::string pattern;

  void fetch(const FetchOptions& options) const;

  /// Returns the dump's file in the set's folder. Throws unless it has its SHA-1.
  static std::filesystem::path verify(const std::filesystem::path& folder);
};

std::span<const WikipediaDump> wikipedia_dumps();

}  // namespace breakeven::datasets
