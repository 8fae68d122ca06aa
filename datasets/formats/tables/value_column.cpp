#include "datasets/formats/tables/value_column.hpp"

#include <fmt/format.h>

#include "datasets/io/head.hpp"
#include "harness/runtime/host/tool_phases.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven::datasets {
namespace {

struct ValueFindings {
  std::size_t empty = 0;
  std::size_t padded = 0;
  /// Of the first value that is refused: its line, and the cause.
  std::string refusal;
};

ValueFindings judge_values(const ParsedBlock& block, const ValueRule& rule) {
  ValueFindings found;
  for (std::size_t row = 0; row < block.size(); ++row) {
    const std::string_view value = block.values[row];
    const char* cause = value.find('\n') != std::string::npos
                            ? "the value holds a line break, so it cannot be written one a line"
                        : rule ? rule(value)
                               : nullptr;
    if (cause != nullptr) return {.refusal = fmt::format("{}: {}", block.lines[row], cause)};
    found.empty += static_cast<std::size_t>(value.empty());
    found.padded += static_cast<std::size_t>(value.starts_with(' ') || value.ends_with(' '));
  }
  return found;
}

}  // namespace

void read_values(ColumnReader& reader, TextReader text, Names& notes, const RowVisitor& visit, const ValueRule& rule) {
  const std::string name = text.name();
  ValueFindings all;
  const auto judge = [&](std::span<const ParsedBlock> blocks) {
    const Phase phase(tool_phases::split);
    std::vector<ValueFindings> found(blocks.size());
    parallel_for(
        blocks.size(), 1, [&](std::size_t i, std::size_t) { found[i] = judge_values(blocks[i], rule); },
        reader.threads());
    for (const ValueFindings& each : found) {
      if (!each.refusal.empty()) throw InputError(name + ":" + each.refusal);
      all.empty += each.empty;
      all.padded += each.padded;
    }
  };
  try {
    reader.read(BlockReader(std::move(text)), [&](std::span<const ParsedBlock> blocks) {
      judge(blocks);
      visit(blocks);
    });
  } catch (const Enough&) {
  }
  // These more often come from a stray row or blank than from intent.
  if (all.empty > 0) notes.push_back(fmt::format("{}: kept empty values: {}", name, all.empty));
  if (all.padded > 0)
    notes.push_back(fmt::format("{}: kept values that start or end with a space: {}", name, all.padded));
}

}  // namespace breakeven::datasets
