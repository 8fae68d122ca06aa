#pragma once

#include "harness/measure/workload.hpp"

namespace breakeven::bzip2 {

Description describe_study();
std::unique_ptr<Workload> make_workload();

}  // namespace breakeven::bzip2
