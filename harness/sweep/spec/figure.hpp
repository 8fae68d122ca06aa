#pragma once

#include "harness/sweep/experiment.hpp"
#include "harness/sweep/toml_field.hpp"

/// The `[figure]` of an experiment file, and the vocabulary that claims share with it.
namespace breakeven {

/// A key that figures and claims have besides those that select cases: the size of a case's whole input. It is known
/// only once that is loaded.
inline constexpr const char* input_size_key = "input_bytes";

/// What can be read from a case. The first is the default.
Names measures_of(const Description& description, bool by_phase);

Names labels_of(const Experiment& experiment);

/// A value of a key, in base units.
Json read_key_value(const Field& field, const Description& description, const std::string& key);

/// A list of the workload's phases.
Json read_phases(const Field& field, const Description& description);

/// Checks the table, and returns it as run.json holds it.
Json read_figure(const Field& table, const Experiment& experiment);

}  // namespace breakeven
