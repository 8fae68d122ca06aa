#include "impls/segment/tool/lines.hpp"

#include <cstring>

#include "harness/runtime/parallel.hpp"

namespace breakeven::segment {
namespace {

constexpr std::size_t part_bytes = std::size_t{128} << 10;
/// Most words are shorter, and a copy of a fixed size needs no branch.
constexpr std::size_t short_copy = 16;

/// The words that start from `from` to `to`. Each but a line's first has a space before it, and so has the very first.
[[gnu::flatten]] void spell(std::string_view chunk, const Boundaries& boundaries, std::size_t from, std::size_t to,
                            std::string& text) {
  char* out = text.data();
  const char* limit = out + text.size();
  const auto make_room = [&](std::size_t bytes) {
    if (bytes <= static_cast<std::size_t>(limit - out)) [[likely]]
      return;
    const std::size_t size = out - text.data();
    text.resize(size + bytes + part_bytes / 8);
    out = text.data() + size;
    limit = text.data() + text.size();
  };
  const auto next_line_end = [&](std::size_t at) { return chunk.substr(0, to).find('\n', at); };
  std::size_t line_end = next_line_end(from);
  const auto end_lines_before = [&](std::size_t place) {
    const bool any = line_end < place;
    for (; line_end < place; line_end = next_line_end(line_end + 1)) {
      make_room(1);
      *out++ = '\n';
    }
    return any;
  };
  for_each_word(boundaries, chunk, from, to, [&](Span span) {
    const bool starts_line = end_lines_before(span.start);
    make_room(span.bytes + short_copy + 1);
    if (!starts_line) *out++ = ' ';
    const bool is_short = span.bytes <= short_copy && span.start + short_copy <= chunk.size();
    is_short ? std::memcpy(out, &chunk[span.start], short_copy) : std::memcpy(out, &chunk[span.start], span.bytes);
    out += span.bytes;
  });
  end_lines_before(to);
  text.resize(out - text.data());
}

}  // namespace

void LineWriter::add(std::string_view chunk, const Boundaries& boundaries) {
  parts_.resize(divide_up(chunk.size(), part_bytes));
  const auto spell_part = [&](std::size_t first, std::size_t count) {
    spell(chunk, boundaries, first, first + count, parts_[first / part_bytes]);
  };
  parallel_for(chunk.size(), part_bytes, spell_part, threads_);
  for (std::string_view part : parts_) {
    if (part.empty()) continue;
    if (part.front() == ' ' && !has_word_on_line_) part.remove_prefix(1);
    has_word_on_line_ = part.back() != '\n';
    write_(part);
  }
}

}  // namespace breakeven::segment
