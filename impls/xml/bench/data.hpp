#pragma once

#include "harness/measure/workload.hpp"
#include "harness/runtime/host_buffer.hpp"

namespace breakeven::xml {

std::vector<Dataset> data_sets();

/// In UTF-8, and expanded if it needs that. Repeats are of what the root holds.
HostBuffer load_document(const Case& c, const Context& context);

struct Forecast {
  double text_bytes;
  /// The tree's size over the text's.
  double density;
};

/// Roughly, without loading anything.
Forecast forecast(const Case& c, const Context& context);

}  // namespace breakeven::xml
