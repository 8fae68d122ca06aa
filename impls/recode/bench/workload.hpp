#pragma once

#include "harness/measure/workload.hpp"

namespace breakeven::recode {

std::unique_ptr<Workload> make_workload();
Description describe_study();

}  // namespace breakeven::recode
