#pragma once

#include "harness/runtime/phase.hpp"

/// The steps that the published study names.
namespace breakeven::recode::phases {

inline const PhaseLabel copy_map{"recode", "copy map to GPU"};
inline const PhaseLabel stage{"recode", "copy to pinned buffer"};
inline const PhaseLabel upload{"recode", "copy to GPU"};
inline const PhaseLabel process{"recode", "process references"};
inline const PhaseLabel download{"recode", "copy from GPU"};
inline const PhaseLabel unstage{"recode", "copy to target"};

/// The first step of a merge, which only the tool has on the clock.
inline const PhaseLabel intern{"recode", "intern values"};
inline const PhaseLabel sort{"recode", "sort dictionary"};
inline const PhaseLabel merge{"recode", "merge dictionaries"};

}  // namespace breakeven::recode::phases
