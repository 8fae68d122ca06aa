#pragma once

#include "harness/measure/description.hpp"

namespace breakeven::recode {

Description describe_study();

}  // namespace breakeven::recode
