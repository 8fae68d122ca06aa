#pragma once

#include "datasets/io/text_reader.hpp"

/// Running text, which has no records.
namespace breakeven::datasets {

struct TextVisitor {
  /// Called as each file starts. It may be empty.
  std::function<void(const std::string& name)> open;
  /// Takes whole characters. Each file's last line ends with LF.
  std::function<void(std::string_view)> take;
};

/// Streams the files of all paths in order, and returns what the user should be told. The visitor may throw Enough.
Names stream_texts(const Names& paths, const Encoding& encoding, const TextVisitor& visitor);

/// All of them as one string.
std::string read_texts(const Names& paths, const Encoding& encoding, Names& notes);

}  // namespace breakeven::datasets
