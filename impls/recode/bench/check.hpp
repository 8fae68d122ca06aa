#pragma once

#include "harness/measure/workload.hpp"
#include "impls/recode/column.hpp"

namespace breakeven::recode {

/// Both columns must have the same words, which includes the spare bits of the last.
Check judge(Source actual, Source expected);

/// Makes every bit of the output differ from the expected one.
void poison(Destination output, Source expected);

}  // namespace breakeven::recode
