#pragma once

#include "harness/runtime/host_array.hpp"
#include "harness/tool/output_folder.hpp"
#include "impls/recode/merge.hpp"

/// The folder that a merge writes, and that a later one takes as its MAIN. docs/recode.md has its format.
namespace breakeven::recode {

/// A dictionary-encoded column that owns its values.
struct StoredColumn {
  HostArray<char> text;
  /// Views of `text`.
  Dictionary dictionary;
  /// Each is a place in `dictionary`, or in `map` if there is one, which then gives that place.
  HostArray<std::uint32_t> references;
  std::vector<std::uint32_t> map;
};

/// How a folder keeps its column.
struct Storage {
  Order order = Order::bytes;
  bool is_binary = false;
  /// The --column that its values came from, if any.
  std::string column;
  /// How many commands have added to it.
  std::size_t merges = 1;
};

OutputRules merge_rules();

/// Nothing unless the path is a folder that a merge has written. Throws an InputError for a newer format.
std::optional<Storage> storage_of(const std::filesystem::path& folder);

/// Reads such a folder's column as it is stored. Throws an InputError if its files do not fit each other.
StoredColumn read_merged(const std::filesystem::path& folder, int threads);

/// Writes the drafts of a merge's files. The column's references are those of `main` and then those of `delta`.
void write_merged(OutputFolder& folder, const Storage& storage, const MergedDictionary& merged,
                  std::span<const std::uint32_t> main, std::span<const std::uint32_t> delta, int threads);

}  // namespace breakeven::recode
