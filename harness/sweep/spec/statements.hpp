#pragma once

#include "harness/sweep/experiment.hpp"
#include "harness/sweep/toml_field.hpp"

/// The claims and targets of an experiment file. The report judges them.
namespace breakeven {

/// Checks them, and stores them with values in base units. The experiment's figure must have been read.
void read_statements(const Field& file, Experiment& experiment);

/// Refuses a claim or target that could never be judged.
void require_selected_cases(const Field& file, const std::vector<Experiment>& at_each_scale);

/// Whether a claim or target may rest on this case of the series with this label. Only the report knows for sure, since
/// a selector can ask for the size of the input.
bool may_rest_on(const Json& statement, const std::string& label, const Case& c);

}  // namespace breakeven
