#pragma once

#include "harness/runtime/phase.hpp"

/// The steps of the paper's Figure 1.
namespace breakeven::ssi::phases {

inline const PhaseLabel forward{"ssi", "forward"};
inline const PhaseLabel backward{"ssi", "backward"};

}  // namespace breakeven::ssi::phases
