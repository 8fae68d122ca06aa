#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "harness/os/files.hpp"
#include "harness/runtime/host/background.hpp"

namespace breakeven {

/// Text that threads format side by side, in parts. One more thread writes the parts in order, while the next ones are
/// formatted. What a write throws comes out of a later call.
class TextOutput {
 public:
  using Write = std::function<void(std::string_view)>;
  /// Replaces the contents of `text`, which are an earlier part's.
  using Format = std::function<void(std::size_t part, std::string& text)>;

  TextOutput(Write write, int threads) : write_(std::move(write)), threads_(threads), writer_(threads) {}

  /// Formats the next `count` parts, and returns them. The caller may change them, and then calls send().
  std::span<std::string> format(std::size_t count, const Format& format_part);

  /// Starts to write the next `count` of those parts.
  void send(std::size_t count);

  /// Waits until all that was sent is written, and then writes `text`.
  void write(std::string_view text);

  /// Waits until all that was sent is written.
  void finish() { writer_.wait(); }

 private:
  Write write_;
  int threads_;
  std::array<std::vector<std::string>, 2> parts_;
  std::size_t turn_ = 0;
  std::size_t sent_ = 0;
  Background writer_;
};

/// Appends the text of the items from `first` to `end`.
using FormatItems = std::function<void(std::size_t first, std::size_t end, std::string& text)>;

/// Writes the text of `count` items, each about a line long.
void write_items(const TextOutput::Write& write, std::size_t count, int threads, const FormatItems& format);
void write_items(AtomicFile& file, std::size_t count, int threads, const FormatItems& format);

}  // namespace breakeven
