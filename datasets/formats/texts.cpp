#include "datasets/formats/texts.hpp"

#include "datasets/io/head.hpp"
#include "datasets/io/input.hpp"

namespace breakeven::datasets {

Names stream_texts(const Names& paths, const Encoding& encoding, const TextVisitor& visitor) {
  require_readable(paths);
  Names notes;
  try {
    for (const std::string& path : paths) {
      for (const InputFile& file : list_input(path, encoding, notes)) {
        TextReader reader(file.open(), encoding, notes);
        if (visitor.open) visitor.open(reader.name());
        bool is_line_open = false;
        for (std::string_view text; !(text = reader.next()).empty(); is_line_open = text.back() != '\n')
          visitor.take(text);
        if (is_line_open) visitor.take("\n");
      }
    }
  } catch (const Enough&) {
  }
  return notes;
}

std::string read_texts(const Names& paths, const Encoding& encoding, Names& notes) {
  std::string all;
  const Names told = stream_texts(paths, encoding, {.take = [&](std::string_view text) { all += text; }});
  notes.insert(notes.end(), told.begin(), told.end());
  return all;
}

}  // namespace breakeven::datasets
