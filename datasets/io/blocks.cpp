#include "datasets/io/blocks.hpp"

#include "datasets/io/unicode.hpp"

namespace breakeven::datasets {

/// Joining files leaves each one's byte order mark at the start of a line, where it would change the first value.
void BlockReader::hold(std::string_view text) {
  for (std::size_t mark = 0; (mark = text.find(utf8_byte_order_mark)) != std::string::npos;) {
    held_ += text.substr(0, mark);
    if (!held_.empty() && held_.back() != '\n') held_ += utf8_byte_order_mark;
    text.remove_prefix(mark + utf8_byte_order_mark.size());
  }
  held_ += text;
}

BlockReader::Sample BlockReader::peek(std::size_t bytes) {
  while (held_.size() <= bytes && !has_ended_) {
    const std::string_view more = text_.next();
    hold(more);
    has_ended_ = more.empty();
  }
  if (held_.size() <= bytes) return {held_, true};
  const std::string_view start = std::string_view(held_).substr(0, bytes);
  return {start.substr(0, start.rfind('\n') + 1), false};
}

void BlockReader::blank_out(std::size_t last_line, const std::function<bool(std::size_t)>& is_dropped) {
  std::string kept;
  std::string_view rest = held_;
  for (std::size_t number = first_line_; number <= last_line && !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    kept.append(is_dropped(number) ? "" : line).push_back('\n');
  }
  held_.replace(0, held_.size() - rest.size(), kept);
}

std::optional<Block> BlockReader::next(const LastRecordEnd& last_record_end) {
  // Doubling keeps the time linear in the length of a long record.
  for (std::size_t bytes = block_bytes_;; bytes *= 2) {
    const auto [lines, is_all] = peek(bytes);
    if (is_all && lines.empty()) return std::nullopt;
    const std::size_t end = is_all || !last_record_end ? lines.size() : last_record_end(lines);
    if (end == 0) continue;
    Block block{std::exchange(held_, held_.substr(end)), first_line_};
    block.text.resize(end);
    held_.reserve(is_all ? 0 : 2 * block_bytes_);
    first_line_ += count_line_feeds(block.text);
    return block;
  }
}

}  // namespace breakeven::datasets
