#pragma once

#include <map>
#include <unordered_map>

#include "datasets/formats/tables/column.hpp"

namespace breakeven::datasets {

/// The columns of a corpus that could be ids. Links that are meant by those would be misread as row numbers.
class IdColumns {
 public:
  /// Takes the other cells of each document, in order.
  void add(std::uint32_t document, std::span<const NamedCell> cells);

  /// Each distinct name in the links, and the document that it names as a row number, if any.
  using LinkedNames = std::unordered_map<std::string, std::optional<std::uint32_t>>;

  /// A column that has most of these names, and gives them to other documents than the row numbers do.
  std::optional<std::string> rival_of_numbers(const LinkedNames& linked) const;

 private:
  struct Candidate {
    /// By the hash of a cell: the first document that has it.
    std::unordered_map<std::size_t, std::uint32_t> documents;
    std::size_t cells = 0;
    bool is_dropped = false;

    bool is_nearly_distinct() const { return 10 * documents.size() >= 9 * cells; }
  };

  std::map<std::string, Candidate, std::less<>> candidates_;
};

}  // namespace breakeven::datasets
