#pragma once

#include <atomic>
#include <cstdint>

namespace breakeven {

/// The bytes that this process has read from a user's files and pipes, as they are stored. Progress is shown from it.
inline std::atomic<std::uint64_t> input_bytes_read{0};

}  // namespace breakeven
