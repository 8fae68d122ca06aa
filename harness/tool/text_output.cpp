#include "harness/tool/text_output.hpp"

#include "harness/runtime/host/tool_phases.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven {

std::span<std::string> TextOutput::format(std::size_t count, const Format& format_part) {
  // The writer may still have the parts that were sent last.
  if (std::exchange(sent_, 0) > 0) turn_ = 1 - turn_;
  std::vector<std::string>& parts = parts_.at(turn_);
  parts.resize(std::max(parts.size(), count));
  const auto format_one = [&](std::size_t part, std::size_t) {
    // Neighbouring strings share a cache line, so each is worked on where only this thread sees it.
    std::string text = std::move(parts[part]);
    format_part(part, text);
    parts[part] = std::move(text);
  };
  const Phase phase(tool_phases::format);
  parallel_for(count, 1, format_one, threads_);
  return std::span(parts).first(count);
}

void TextOutput::send(std::size_t count) {
  if (count == 0) return;
  const std::span<const std::string> parts = std::span(parts_.at(turn_)).subspan(sent_, count);
  sent_ += count;
  writer_.start([this, parts] {
    for (const std::string& part : parts) {
      if (!part.empty()) write_(part);
    }
  });
}

void TextOutput::write(std::string_view text) {
  finish();
  if (!text.empty()) write_(text);
}

void write_items(const TextOutput::Write& write, std::size_t count, int threads, const FormatItems& format) {
  constexpr std::size_t items_a_part = std::size_t{1} << 15;
  const std::size_t items_a_round = 4 * items_a_part * std::min(threads, 64);
  TextOutput output(write, count > items_a_part ? threads : 1);
  for (std::size_t done = 0; done < count; done += items_a_round) {
    const std::size_t parts = divide_up(std::min(count - done, items_a_round), items_a_part);
    output.format(parts, [&](std::size_t part, std::string& text) {
      const std::size_t first = done + part * items_a_part;
      text.clear();
      format(first, std::min(first + items_a_part, count), text);
    });
    output.send(parts);
  }
  output.finish();
}

void write_items(AtomicFile& file, std::size_t count, int threads, const FormatItems& format) {
  write_items([&](std::string_view text) { file.write(bytes_of(text)); }, count, threads, format);
}

}  // namespace breakeven
