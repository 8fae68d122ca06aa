#pragma once

#include "harness/measure/case.hpp"

namespace breakeven {

/// The whole life of a worker process: it takes one job from the supervisor's channel and reports as it goes.
void serve_job(const Workloads& workloads);

}  // namespace breakeven
