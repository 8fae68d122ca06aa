#pragma once

#include "harness/measure/workload.hpp"
#include "harness/runtime/host_buffer.hpp"

namespace breakeven::bzip2 {

std::vector<Dataset> data_sets();

struct Compressed {
  HostBuffer file;
  /// The text of one repeat: what libbz2 has compressed, or has read from a file that came compressed.
  std::string text;
  std::size_t repeats;

  std::size_t text_bytes() const { return text.size() * repeats; }
};

/// A repeated set is its file again and again, as further streams.
Compressed load_compressed(const Case& c, const Context& context);

/// Estimates the size of the text, without loading anything.
double forecast_text_bytes(const Case& c, const Context& context);

}  // namespace breakeven::bzip2
