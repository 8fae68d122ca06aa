#pragma once

#include "datasets/generate/topics.hpp"

namespace breakeven::datasets {

/// The documents of Topics as a MediaWiki export. Without its markup, article d has the words and the links of document
/// d. About half of it is templates, references, tables and the export's own tags, and a third of the links go through
/// a redirect.
struct WikiExport {
  static const std::string_view opening;
  static const std::string_view closing;

  /// Appends the article's page, and that of a redirect to it.
  void append(std::uint64_t document, std::string& xml) const;

  const Topics& topics;
  CounterRandom random;
};

}  // namespace breakeven::datasets
