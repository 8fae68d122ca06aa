#include "datasets/formats/id_columns.hpp"

namespace breakeven::datasets {
namespace {

std::size_t hash_of(std::string_view name) { return std::hash<std::string_view>()(Cell{name}.trimmed().raw); }

}  // namespace

void IdColumns::add(std::uint32_t document, std::span<const NamedCell> cells) {
  // A column that repeats itself this early is not remembered any further.
  constexpr std::size_t telling_cells = 1000;
  for (const NamedCell& cell : cells) {
    auto found = candidates_.find(cell.column);
    if (found == candidates_.end()) found = candidates_.emplace(cell.column, Candidate()).first;
    Candidate& candidate = found->second;
    if (candidate.is_dropped) continue;
    candidate.documents.emplace(hash_of(cell.text), document);
    if (++candidate.cells >= telling_cells && !candidate.is_nearly_distinct()) candidate = {.is_dropped = true};
  }
}

std::optional<std::string> IdColumns::rival_of_numbers(const LinkedNames& linked) const {
  const auto numbered = std::ranges::count_if(linked, [](const auto& name) { return name.second.has_value(); });
  for (const auto& [column, candidate] : candidates_) {
    if (!candidate.is_nearly_distinct()) continue;
    std::ptrdiff_t known = 0;
    bool differs = false;
    for (const auto& [name, by_number] : linked) {
      const auto found = candidate.documents.find(hash_of(name));
      if (found == candidate.documents.end()) continue;
      ++known;
      differs = differs || by_number != found->second;
    }
    // Links often name a few documents that a corpus has lost, so the column need not have all that the numbers have.
    if (differs && 4 * known >= 3 * numbered) return column;
  }
  return std::nullopt;
}

}  // namespace breakeven::datasets
