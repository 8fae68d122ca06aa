#pragma once

#include <functional>
#include <vector>

#include "impls/recode/recode.hpp"

/// What every engine must do, checked against a bit-by-bit oracle that shares no code with the library.
namespace breakeven::recode::properties {

using Words = std::vector<std::uint32_t>;

/// Recodes `source` into `destination`, which lie inside `memory`, by whatever route is under test.
using Recoder = std::function<void(Map map, Source source, Destination destination, Words& memory)>;

Recoder on_host(Engine& engine);

struct Problem {
  std::uint64_t seed;
  std::size_t size;
  std::size_t entries;
  int bits = 32;
  int out_bits = 32;
  bool in_place = false;
  /// Both columns then start on a 64-byte line, and otherwise at random words.
  bool aligned = false;
};

/// The output is right, and nothing around it is touched.
void check_problem(const Recoder& recoder, const Problem& problem);

/// Of two planted faults, the error names the first.
void check_fault(const Recoder& recoder, const Problem& problem);

/// Both checks on awkward sizes, alignments and maps.
void check_unpacked(const Recoder& recoder);
void check_packed(const Recoder& recoder);
void check_every_pair_of_widths(const Recoder& recoder);

}  // namespace breakeven::recode::properties
