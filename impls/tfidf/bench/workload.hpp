#pragma once

#include "harness/measure/workload.hpp"

namespace breakeven::tfidf {

std::unique_ptr<Workload> make_workload();
Description describe_study();

}  // namespace breakeven::tfidf
