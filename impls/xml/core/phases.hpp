#pragma once

#include "harness/runtime/phase.hpp"

namespace breakeven::xml::phases {

/// The paper's phases, from its Figures 1 and 11.
inline const PhaseLabel structure{"xml", "structure extracting"};
inline const PhaseLabel merge{"xml", "merge"};
inline const PhaseLabel tasks{"xml", "task management"};
inline const PhaseLabel tags{"xml", "tags parsing"};

/// Its Figure 15: the time from the start until the readers end and until the last worker does, and a worker's mean
/// time at work.
inline const PhaseLabel master_ends{"xml", "master ends"};
inline const PhaseLabel workers_end{"xml", "workers end"};
inline const PhaseLabel worker_is_busy{"xml", "mean time at work"};

inline const PhaseLabel read{"xml", "read"};
inline const PhaseLabel stage{"xml", "stage"};
inline const PhaseLabel upload{"xml", "upload"};
inline const PhaseLabel download{"xml", "download"};
/// Both of the paper's stages at once, as the tuned variants do them.
inline const PhaseLabel parse{"xml", "parse"};
inline const PhaseLabel sections{"xml", "sections"};
inline const PhaseLabel fill{"xml", "fill"};
/// The full check on the GPU. On the CPU it is part of `parse`.
inline const PhaseLabel check{"xml", "check"};
/// Leaving out, on the GPU, the text that a query cannot read.
inline const PhaseLabel thin{"xml", "thin"};

}  // namespace breakeven::xml::phases
