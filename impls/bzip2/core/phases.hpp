#pragma once

#include "harness/runtime/phase.hpp"

namespace breakeven::bzip2::phases {

inline const PhaseLabel upload{"bzip2", "upload"};
inline const PhaseLabel find{"bzip2", "find blocks"};
/// On the CPU, a thread takes a block from its codes to its packed text.
inline const PhaseLabel decode{"bzip2", "decode"};
/// The GPU does that in these three phases, for all blocks at once.
inline const PhaseLabel huffman{"bzip2", "huffman"};
inline const PhaseLabel links{"bzip2", "move to front"};
inline const PhaseLabel walk{"bzip2", "walk"};
/// The runs, and the CRC.
inline const PhaseLabel expand{"bzip2", "expand"};
inline const PhaseLabel download{"bzip2", "download"};

}  // namespace breakeven::bzip2::phases
