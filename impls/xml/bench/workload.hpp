#pragma once

#include "harness/measure/workload.hpp"
#include "impls/xml/cluster.hpp"

namespace breakeven::xml {

std::unique_ptr<Workload> make_workload();
Description describe_study();

/// If `work` throws, says so and ends the whole job, so that no rank waits for this one.
void run_or_abort(const World& world, const std::function<void()>& work);

}  // namespace breakeven::xml
