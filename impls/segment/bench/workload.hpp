#pragma once

#include "harness/measure/workload.hpp"

namespace breakeven::segment {

std::unique_ptr<Workload> make_workload();
Description describe_study();

}  // namespace breakeven::segment
