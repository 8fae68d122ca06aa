#pragma once

#include "harness/tool/text_output.hpp"
#include "impls/segment/boundaries.hpp"

namespace breakeven::segment {

/// Spells out a text's chunks as lines of words with one space between them.
class LineWriter {
 public:
  LineWriter(int threads, TextOutput::Write write);

  /// Its lines may still be on their way when it returns.
  void add(std::string_view chunk, const Boundaries& boundaries);
  void finish() { output_.finish(); }

 private:
  bool has_word_on_line_ = false;
  TextOutput output_;
};

}  // namespace breakeven::segment
