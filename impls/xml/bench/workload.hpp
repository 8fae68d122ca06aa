#pragma once

#include "harness/measure/workload.hpp"
#include "impls/xml/cluster.hpp"

namespace breakeven::xml {

std::unique_ptr<Workload> make_workload();
Description describe_study();

}  // namespace breakeven::xml
