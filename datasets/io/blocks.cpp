#include "datasets/io/blocks.hpp"

#include "harness/runtime/host/tool_phases.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven::datasets {

void BlockReader::hold(std::size_t bytes, int threads) try {
  if (unread().size() > bytes) return;
  const Phase phase(tool_phases::read);
  if (taken_ > 0) std::copy(held_.begin() + taken_, held_.end(), held_.begin());
  held_.resize(held_.size() - std::exchange(taken_, 0));
  while (held_.size() <= bytes && !has_ended_ && !failure_) {
    if (text_.append_lines(held_, bytes - held_.size() + block_bytes_, threads)) continue;
    const std::string_view more = text_.next();
    held_.append(more);
    has_ended_ = more.empty();
  }
} catch (const InputError&) {
  failure_ = std::current_exception();
}

BlockReader::Sample BlockReader::sample(std::size_t bytes) const {
  if (has_ended_ && unread().size() <= bytes) return {unread(), true};
  const std::string_view start = unread().substr(0, bytes);
  return {start.substr(0, start.rfind('\n') + 1), false};
}

BlockReader::Sample BlockReader::peek(std::size_t bytes) {
  hold(bytes, 1);
  if (failure_ && unread().size() <= bytes) std::rethrow_exception(failure_);
  return sample(bytes);
}

void BlockReader::blank_out(std::size_t last_line, const std::function<bool(std::size_t)>& is_dropped) {
  std::string kept;
  std::string_view rest = unread();
  for (std::size_t number = first_line_; number <= last_line && !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    kept.append(is_dropped(number) ? "" : line).push_back('\n');
  }
  kept += rest;
  held_.resize(taken_ = 0);
  held_.append(kept);
}

/// Returns zero if no whole record is held.
std::size_t BlockReader::next_block_size(const LastRecordEnd& last_record_end) const {
  // Doubling keeps the time linear in the length of a long record.
  for (std::size_t bytes = block_bytes_;; bytes *= 2) {
    const auto [lines, is_all] = sample(bytes);
    const std::size_t end = is_all || !last_record_end ? lines.size() : last_record_end(lines);
    if (end > 0 || bytes >= unread().size()) return end;
  }
}

std::vector<Block> BlockReader::next(int threads, const LastRecordEnd& last_record_end) {
  // Rounds start small, since the caller may want only the first rows. Several blocks for each thread even out the
  // work.
  constexpr std::size_t most_blocks_a_thread = 6;
  const std::size_t wanted = blocks_a_round_;
  blocks_a_round_ = std::min(4 * wanted, most_blocks_a_thread * std::min(threads, 64));
  std::vector<Block> blocks;
  for (std::size_t bytes = wanted * block_bytes_; blocks.empty(); bytes *= 2) {
    hold(bytes, threads);
    const Phase phase(tool_phases::split);
    for (std::size_t size = 0; blocks.size() < wanted && (size = next_block_size(last_record_end)) > 0; taken_ += size)
      blocks.push_back({unread().substr(0, size)});
    if (blocks.empty() && failure_) std::rethrow_exception(failure_);
    if (has_ended_) break;
  }
  const Phase phase(tool_phases::split);
  const auto count = [&](std::size_t i, std::size_t) { blocks[i].first_line = count_line_feeds(blocks[i].text); };
  parallel_for(blocks.size(), 1, count, threads);
  for (Block& block : blocks) first_line_ += std::exchange(block.first_line, first_line_);
  return blocks;
}

}  // namespace breakeven::datasets
