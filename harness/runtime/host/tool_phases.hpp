#pragma once

#include "harness/runtime/phase.hpp"

/// The steps that a command takes around its engine. Most run side by side with the engine and with each other.
namespace breakeven::tool_phases {

inline const PhaseLabel create_context{"tool", "create context"};
inline const PhaseLabel load_dictionary{"tool", "load dictionary"};
/// Reading includes decompressing, converting and validating.
inline const PhaseLabel read{"tool", "read input"};
inline const PhaseLabel split{"tool", "split input"};
inline const PhaseLabel format{"tool", "format output"};
inline const PhaseLabel write{"tool", "write output"};
inline const PhaseLabel sync{"tool", "sync output"};

}  // namespace breakeven::tool_phases
