#pragma once

#include <optional>

#include "datasets/io/text_reader.hpp"

namespace breakeven::datasets {

/// Whole records of a text. It needs nothing of the blocks before it, so threads can work on blocks side by side.
struct Block {
  std::string_view text;
  /// From 1.
  std::size_t first_line = 1;
};

/// Takes whole lines that start with a record, and returns where their last whole record ends, or zero.
using LastRecordEnd = std::function<std::size_t(std::string_view lines)>;

/// Cuts a text into blocks. A record that is longer than a block makes that block as long as it needs.
class BlockReader {
 public:
  /// How much of a text's start is looked at to work out its format.
  static constexpr std::size_t sample_bytes = std::size_t{1} << 20;
  static constexpr std::size_t usual_block_bytes = std::size_t{256} << 10;

  explicit BlockReader(TextReader text, std::size_t block_bytes = usual_block_bytes)
      : text_(std::move(text)),
        block_bytes_(block_bytes),
        first_line_(text_.start() ? text_.start()->lines_before + 1 : 1) {}

  const std::string& name() const { return text_.name(); }
  bool is_whole_file() const { return !text_.start(); }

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

  /// Returns the next blocks, enough for `threads`, or none at the end. They last until the next call. Without
  /// `last_record_end`, each line is a record. A fault in the text is thrown once the records before it are returned.
  std::vector<Block> next(int threads = 1, const LastRecordEnd& last_record_end = {});

 private:
  std::string_view unread() const { return {held_.data() + taken_, held_.size() - taken_}; }
  /// Reads until more than `bytes` are unread, or to the text's end or its first fault.
  void hold(std::size_t bytes, int threads);
  Sample sample(std::size_t bytes) const;
  std::size_t next_block_size(const LastRecordEnd& last_record_end) const;

  TextReader text_;
  std::size_t block_bytes_;
  std::size_t blocks_a_round_ = 1;
  HostArray<char> held_;
  std::size_t taken_ = 0;
  std::size_t first_line_;
  bool has_ended_ = false;
  std::exception_ptr failure_;
};

}  // namespace breakeven::datasets
