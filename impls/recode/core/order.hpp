#pragma once

#include "impls/recode/merge.hpp"

namespace breakeven::recode {

/// Returns a number below zero if `a` comes first, and zero only for equal bytes.
int compare_as_numbers(std::string_view a, std::string_view b);

inline int compare(std::string_view a, std::string_view b, Order order) {
  return order == Order::bytes ? a.compare(b) : compare_as_numbers(a, b);
}

}  // namespace breakeven::recode
