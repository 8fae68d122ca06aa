#pragma once

#include "harness/runtime/phase.hpp"

namespace breakeven::segment::phases {

/// The paper's steps, from its Figures 1, 3 and 5 and its Table 1.
inline const PhaseLabel filter{"segment", "text filter"};
inline const PhaseLabel transfer{"segment", "IO"};
inline const PhaseLabel segmentation{"segment", "segmentation"};
inline const PhaseLabel statistics{"segment", "statistics"};
inline const PhaseLabel combined{"segment", "combined"};

/// Turns what a kernel left into the library's result.
inline const PhaseLabel collect{"segment", "collect"};
inline const PhaseLabel stage{"segment", "stage"};
inline const PhaseLabel seams{"segment", "seams"};
inline const PhaseLabel strays{"segment", "strays"};

/// This step is timed only in a fresh process.
inline const PhaseLabel load{"segment", "load dictionary"};

}  // namespace breakeven::segment::phases
