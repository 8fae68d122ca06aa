#include "impls/segment/tool/lines.hpp"

#include "harness/runtime/parallel.hpp"
#include "impls/segment/core/spelling.hpp"

namespace breakeven::segment {

LineWriter::LineWriter(int threads, TextOutput::Write write)
    : output_(
          [this, write = std::move(write)](std::string_view part) {
            const bool has_stray_space = part.front() == ' ' && !has_word_on_line_;
            has_word_on_line_ = part.back() != '\n';
            write(part.substr(has_stray_space ? 1 : 0));
          },
          threads) {}

void LineWriter::add(std::string_view chunk, const Boundaries& boundaries) {
  constexpr std::size_t part_bytes = std::size_t{128} << 10;
  const std::size_t parts = divide_up(chunk.size(), part_bytes);
  output_.format(parts, [&](std::size_t part, std::string& text) {
    spell(chunk, boundaries, part * part_bytes, std::min((part + 1) * part_bytes, chunk.size()), text);
  });
  output_.send(parts);
}

}  // namespace breakeven::segment
