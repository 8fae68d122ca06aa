#pragma once

#include <functional>

#include "impls/segment/boundaries.hpp"

namespace breakeven::segment {

/// Spells out a text's chunks as lines of words with one space between them.
class LineWriter {
 public:
  LineWriter(int threads, std::function<void(std::string_view)> write) : threads_(threads), write_(std::move(write)) {}

  void add(std::string_view chunk, const Boundaries& boundaries);

 private:
  int threads_;
  std::function<void(std::string_view)> write_;
  std::vector<std::string> parts_;
  bool has_word_on_line_ = false;
};

}  // namespace breakeven::segment
