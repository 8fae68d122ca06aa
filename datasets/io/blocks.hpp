#pragma once

#include <optional>

#include "datasets/io/text_reader.hpp"

namespace breakeven::datasets {

/// Whole records of a text. It needs nothing of the blocks before it, so threads can work on blocks side by side.
struct Block {
  std::string text;
  /// From 1.
  std::size_t first_line = 1;
};

/// Takes whole lines that start with a record, and returns where their last whole record ends, or zero.
using LastRecordEnd = std::function<std::size_t(std::string_view lines)>;

/// Cuts a text into blocks. A record that is longer than a block makes that block as long as it needs.
class BlockReader {
 public:
  static constexpr std::size_t usual_block_bytes = std::size_t{1} << 20;

  explicit BlockReader(TextReader text, std::size_t block_bytes = usual_block_bytes)
      : text_(std::move(text)), block_bytes_(block_bytes) {}

  const std::string& name() const { return text_.name(); }

  /// The text's start, for working out its format.
  struct Sample {
    /// It lasts until the next call.
    std::string_view lines;
    bool is_all;
  };

  /// The lines that end within the next `bytes`, which stay unread.
  Sample peek(std::size_t bytes);

  /// Empties those peeked lines for which `is_dropped` holds, by their numbers, up to `last_line`.
  void blank_out(std::size_t last_line, const std::function<bool(std::size_t line)>& is_dropped);

  /// Nothing at the end. Without `last_record_end`, each line is a record.
  std::optional<Block> next(const LastRecordEnd& last_record_end = {});

 private:
  void hold(std::string_view text);

  TextReader text_;
  std::size_t block_bytes_;
  std::string held_;
  std::size_t first_line_ = 1;
  bool has_ended_ = false;
};

}  // namespace breakeven::datasets
