#include "datasets/formats/tables/value_column.hpp"

#include <fmt/format.h>

#include "datasets/io/head.hpp"

namespace breakeven::datasets {

ValueColumn::ValueColumn(ColumnReader& reader, TextReader text, Names& notes, std::size_t most) {
  const std::string name = text.name();
  std::size_t empty = 0;
  std::size_t padded = 0;
  try {
    reader.read(BlockReader(std::move(text)), [&](const Row& row) {
      if (row.value.find('\n') != std::string::npos)
        throw InputError(
            fmt::format("{}:{}: the value holds a line break, so it cannot be written one a line", name, row.line));
      empty += static_cast<std::size_t>(row.value.empty());
      padded += static_cast<std::size_t>(row.value.starts_with(' ') || row.value.ends_with(' '));
      add(row.value);
      if (values_.size() == most) throw Enough();
    });
  } catch (const Enough&) {
  }
  // These more often come from a stray row or blank than from intent.
  if (empty > 0) notes.push_back(fmt::format("{}: kept empty values: {}", name, empty));
  if (padded > 0) notes.push_back(fmt::format("{}: kept values that start or end with a space: {}", name, padded));
}

void ValueColumn::add(std::string_view value) {
  constexpr std::size_t text_bytes = std::size_t{1} << 20;
  if (texts_.empty() || texts_.back().size() + value.size() > texts_.back().capacity())
    texts_.emplace_back().reserve(std::max(text_bytes, value.size()));
  std::string& text = texts_.back();
  text += value;
  values_.push_back(std::string_view(text).substr(text.size() - value.size()));
}

}  // namespace breakeven::datasets
