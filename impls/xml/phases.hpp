#pragma once

#include "harness/runtime/phase.hpp"

namespace breakeven::xml::phases {

/// The paper's, from its Figures 1 and 11.
inline const PhaseLabel structure{"xml", "structure extracting"};
inline const PhaseLabel merge{"xml", "merge"};
inline const PhaseLabel tasks{"xml", "task management"};
inline const PhaseLabel tags{"xml", "tags parsing"};

inline const PhaseLabel read{"xml", "read"};
inline const PhaseLabel stage{"xml", "stage"};
inline const PhaseLabel upload{"xml", "upload"};
inline const PhaseLabel download{"xml", "download"};
/// Both of the paper's stages at once, as the tuned variants do them.
inline const PhaseLabel parse{"xml", "parse"};
inline const PhaseLabel sections{"xml", "sections"};
inline const PhaseLabel fill{"xml", "fill"};

}  // namespace breakeven::xml::phases
