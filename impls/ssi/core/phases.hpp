#pragma once

#include "harness/runtime/phase.hpp"

/// The steps of the paper's Figures 1 and 3.
namespace breakeven::ssi::phases {

inline const PhaseLabel forward{"ssi", "forward"};
inline const PhaseLabel compare{"ssi", "compare"};
inline const PhaseLabel backward{"ssi", "backward"};
inline const PhaseLabel to_device{"ssi", "CPU to GPU"};
inline const PhaseLabel to_host{"ssi", "GPU to CPU"};

/// Scoring held-out triples after an epoch, which only the tool has on the clock.
inline const PhaseLabel judge{"ssi", "judge"};

}  // namespace breakeven::ssi::phases
