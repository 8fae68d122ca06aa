#pragma once

#include "harness/runtime/phase.hpp"

/// The modules of the paper's Figure 7, and the ordering that a matrix needs besides.
namespace breakeven::tfidf::phases {

inline const PhaseLabel read{"tfidf", "disk IO"};
inline const PhaseLabel dma{"tfidf", "DMA"};
inline const PhaseLabel tokenize{"tfidf", "tokenize"};
inline const PhaseLabel strip_affixes{"tfidf", "strip affixes"};
inline const PhaseLabel document_hash{"tfidf", "doc hash"};
inline const PhaseLabel occurrence_table{"tfidf", "occ table"};
inline const PhaseLabel weigh{"tfidf", "tfidf"};
inline const PhaseLabel order{"tfidf", "order"};

/// The first four modules in one pass, as the tuned CPU code does them.
inline const PhaseLabel fused{"tfidf", "tokenize to occ table"};
inline const PhaseLabel similarity{"tfidf", "similarity"};

/// The alphabet and the stop words, which are on the clock only in a fresh process.
inline const PhaseLabel set_up{"tfidf", "set up"};
/// On ranks: their vocabularies become one.
inline const PhaseLabel merge{"tfidf", "merge vocabularies"};

}  // namespace breakeven::tfidf::phases
