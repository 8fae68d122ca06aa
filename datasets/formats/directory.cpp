#include "datasets/formats/directory.hpp"

#include <filesystem>

#include "datasets/io/unicode.hpp"

namespace breakeven::datasets {

Directory::Directory(const Names& documents, bool are_paths) {
  for (std::uint32_t document = 0; document < documents.size(); ++document) {
    const auto enter = [&](auto& table, const std::string& name) {
      if (auto& known = table.try_emplace(name, document).first->second; known != document) known = ambiguous;
    };
    enter(exact_, documents[document]);
    const std::filesystem::path path(composed(documents[document]));
    enter(loose_, path);
    if (!are_paths) continue;
    for (const auto& name : {path.filename(), path.parent_path() / path.stem(), path.stem()}) enter(loose_, name);
  }
}

std::optional<std::uint32_t> Directory::find(const std::string& name) const {
  if (const auto found = exact_.find(name); found != exact_.end()) return found->second;
  if (const auto found = loose_.find(composed(name)); found != loose_.end()) return found->second;
  // pandas writes 1 as 1.0 in a column that has a missing value.
  const bool is_whole_number = name.ends_with(".0") && name.find_first_not_of("0123456789") == name.size() - 2;
  return is_whole_number ? find(name.substr(0, name.size() - 2)) : std::nullopt;
}

}  // namespace breakeven::datasets
