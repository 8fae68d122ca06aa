// Lines, tables, JSON Lines and links, in any encoding and container. The size of a block must change nothing.
#include "datasets/formats/links.hpp"
#include "datasets/io/unicode.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace breakeven::datasets {
namespace {

void require_utf8(const std::string& name, std::string_view text) {
  fuzz::require(first_invalid_utf8(name) == std::string::npos && first_invalid_utf8(text) == std::string::npos,
                "names and values are UTF-8");
}

/// The values of all tables, or one word if they are refused.
Names outcome_of(const Names& tables, const ColumnFormat& format, std::size_t block_bytes) {
  Names outcome;
  Names notes;
  ColumnReader reader(format, 1, notes);
  const auto keep = [&](std::span<const ParsedBlock> blocks) {
    for (const ParsedBlock& block : blocks) {
      for (std::size_t row = 0; row < block.size(); ++row)
        require_utf8(block.ids.empty() ? "" : std::string(block.ids[row]), outcome.emplace_back(block.values[row]));
    }
  };
  try {
    for (const std::string& table : tables) {
      reader.read(BlockReader(TextReader(stream_of(table, "table"), {.replaces = true}, notes), block_bytes), keep);
    }
  } catch (const InputError&) {
    return {"refused"};
  }
  return outcome;
}

}  // namespace
}  // namespace breakeven::datasets

void breakeven::fuzz::try_input(std::string_view input) {
  using namespace datasets;
  const std::array<ColumnFormat, 4> formats{
      {{"2"}, {.column = "text", .lists_others = true}, {"text", "1"}, {.column = "1", .header_line = 2}}};
  const std::array<Encoding, 4> encodings{{{}, {"big5", true}, {"gbk"}, {"cp1258", true}}};
  const std::size_t variant = input.size() / 4 % 4;
  Names notes;
  if (input.size() % 4 == 0) {
    read_documents({scratch_file("lines", input)}, {.lines = true, .encoding = encodings.at(variant)}, 1, require_utf8);
  } else if (input.size() % 4 == 1) {
    const Names names{"a.txt", "b.txt", "c/d.txt", "#e"};
    TextReader text(stream_of(std::string(input), "links"), {}, notes);
    for (const auto& [source, target] : read_links(std::move(text), {names, {}, {}}, notes))
      require(source < names.size() && target < names.size(), "a link joins documents");
  } else {
    const Names tables = parts_of(input, 2);
    const ColumnFormat& format = formats.at(variant);
    require(outcome_of(tables, format, 3) == outcome_of(tables, format, 1 << 20), "blocks of any size give the same");
  }
}
