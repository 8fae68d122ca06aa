#pragma once

#include "harness/runtime/backend.hpp"

namespace breakeven::xml {

/// `paper` parses in the paper's two stages, and `tuned` as fast as we can. Both give the same tree.
enum class Method { paper, tuned };
inline constexpr std::array<std::string_view, 2> method_names{"paper", "tuned"};

/// How to parse. Only `checks` can change the outcome.
struct Options {
  /// seq, omp or cuda. A Cluster, in cluster.hpp, spreads any of them over MPI ranks.
  Backend backend = Backend::seq;
  Method method = Method::tuned;
  /// Zero means all that the process may use.
  int threads = 0;
  /// The text that a thread or the GPU takes at a time. Zero lets the backend choose.
  std::size_t chunk_bytes = 0;
  /// The text that is held at a time when the input streams. Zero lets the backend choose.
  std::size_t piece_bytes = 0;
  /// For the paper's method: the tags in one task, and the GPU threads that parse a task. Both must be positive.
  std::size_t task_tags = 1024;
  unsigned gpu_threads = 1024;
  /// Rejects whatever is not well-formed. Without it, a parse does not look into names, values and text.
  bool checks = true;

  /// The number of threads that these options come to: one for seq.
  int thread_count() const;
};

}  // namespace breakeven::xml
