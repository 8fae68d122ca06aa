#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/os/files.hpp"

namespace breakeven::datasets {

struct NumpyArray {
  std::string name;
  /// As NumPy writes them: "<f4", and "(3,)" or "()".
  std::string type;
  std::string shape;
  std::span<const std::byte> bytes;
};

/// Writes what numpy.savez does. The same arrays give the same bytes.
void write_npz(AtomicFile& file, const std::vector<NumpyArray>& arrays, int threads);

}  // namespace breakeven::datasets
