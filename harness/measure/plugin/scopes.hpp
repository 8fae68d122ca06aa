#pragma once

#include "harness/measure/description.hpp"

/// The lists of scopes that variants commonly offer.
namespace breakeven::scope_lists {

inline const std::vector<Scope> every_scope{Scope::resident, Scope::end_to_end, Scope::files, Scope::cold};
/// Those, and the whole command.
inline const std::vector<Scope> up_to_command{Scope::resident, Scope::end_to_end, Scope::files, Scope::cold,
                                              Scope::command};
/// For a GPU variant that takes its input from the host only.
inline const std::vector<Scope> from_host{Scope::end_to_end, Scope::files, Scope::cold};
/// For a variant that reads no files.
inline const std::vector<Scope> in_memory{Scope::resident, Scope::end_to_end};

}  // namespace breakeven::scope_lists
