#pragma once

#include "harness/sweep/experiment.hpp"
#include "harness/sweep/toml_field.hpp"

namespace breakeven {

/// Checks an experiment file's figure, claims and targets, and stores them with values in base units.
void read_report_spec(const Field& file, Experiment& experiment);

/// Refuses a claim or target that could never be judged.
void require_selected_cases(const Field& file, const std::vector<Experiment>& at_each_scale);

}  // namespace breakeven
