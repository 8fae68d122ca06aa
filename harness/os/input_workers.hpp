#pragma once

namespace breakeven {

/// What may decompress a user's input, where its format lets the work be shared.
struct InputWorkers {
  /// Zero means all that the process may use.
  int threads = 0;
  /// The number of a GPU that may be used, or -1.
  int gpu = -1;
  /// The user has not asked for that GPU. So it may be missing or full, and a file must make up for starting it.
  bool gpu_is_unasked = false;
};

/// It applies to the input that this thread opens.
inline thread_local InputWorkers input_workers;

}  // namespace breakeven
