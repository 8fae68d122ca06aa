#pragma once

#include <filesystem>

#include "impls/ssi/index.hpp"

namespace breakeven::ssi {

/// What the tool keeps in a model file. docs/ssi.md has the format.
struct StoredModel {
  Index index;
  Names names;
  LinkSplit links;
  std::uint64_t seed = 0;
  /// The words that the documents were cut into, one a line, or nothing. Reading leaves it to the caller to compile
  /// them.
  std::string dictionary;
};

void write_model(const std::filesystem::path& path, const StoredModel& stored);
StoredModel read_model(const std::filesystem::path& path);

}  // namespace breakeven::ssi
