#pragma once

#include <functional>

namespace breakeven {

/// Runs the whole program, and returns its exit code. However it ends, it leaves no draft behind, and no failure has
/// the exit code of a slowdown: an exception becomes a message and a code, and so does a library's own exit(1).
int run_to_exit_code(const std::function<int()>& program);

}  // namespace breakeven
