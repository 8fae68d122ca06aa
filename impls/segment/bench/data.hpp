#pragma once

#include "datasets/formats/dictionary.hpp"
#include "harness/measure/workload.hpp"
#include "harness/runtime/host_buffer.hpp"
#include "impls/segment/segment.hpp"

namespace breakeven::segment {

struct TextData {
  /// The word lists are kept as they were read, so that loading them can be timed.
  std::vector<datasets::WordList> lists;
  Dictionary dictionary;
  HostBuffer text;
  std::vector<std::uint64_t> ends;
  /// How often the same texts follow each other.
  std::size_t repeats;

  /// Returns the first `count` texts.
  Texts first(std::size_t count) const {
    return {{text.as<const char>().data(), ends[count - 1]}, {ends.data(), count}};
  }
};

TextData load_texts(const Case& c, const Context& context);

/// Returns why the case's dictionary cannot be read here, or nothing if it can.
std::string dictionary_obstacle(const Case& c);

/// Estimates the size of the texts, without loading anything.
double forecast_bytes(const Case& c, const Context& context);

}  // namespace breakeven::segment
