#pragma once

#include "harness/measure/workload.hpp"
#include "harness/runtime/host_buffer.hpp"
#include "impls/recode/column.hpp"

namespace breakeven::recode {

/// A group's map and column, and the reference's output for them.
struct ColumnData {
  std::size_t size;
  int bits;
  int out_bits;
  HostBuffer map;
  HostBuffer source;
  HostBuffer expected;
};

/// Whether the user's input is a column of references, and not a table of values.
bool is_raw(const Context& context);

ColumnData load_column(const Case& c, const Context& context);

/// Holds a column's sizes, as far as they can be told without loading it.
struct ColumnForecast {
  double references;
  double map_bytes;
  double parse_bytes;
};
ColumnForecast forecast_column(const Case& c, const Context& context);

int bits_of(const Case& c);
int out_bits_of(const Case& c);

}  // namespace breakeven::recode
