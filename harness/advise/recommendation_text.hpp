#pragma once

#include "harness/advise/recommendation.hpp"
#include "harness/measure/json.hpp"

namespace breakeven {

/// One sentence that says which side to use and why, and then the job, each side's time and cost, and the price at
/// which the GPU breaks even.
std::string recommendation_text(const Recommendation& job, const Description& workload, bool is_gpu_estimated);
Json recommendation_json(const Recommendation& job);

}  // namespace breakeven
