#pragma once

#include "harness/measure/workload.hpp"
#include "harness/runtime/host_buffer.hpp"

namespace breakeven::xml {

std::vector<Dataset> data_sets();

/// Returns the document in UTF-8, expanded if its DTD calls for that. A repeated set repeats what the root holds.
HostBuffer load_document(const Case& c, const Context& context);

struct Forecast {
  double text_bytes;
  /// The size of the tree, divided by the size of the text.
  double density;
};

/// Estimates the document's sizes, without loading anything.
Forecast forecast(const Case& c, const Context& context);

}  // namespace breakeven::xml
