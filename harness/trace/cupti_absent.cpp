// Stands in for cupti.cpp in a build without CUPTI's headers.
#include <stdexcept>

#include "harness/trace/device_log.hpp"

namespace breakeven {

std::unique_ptr<DeviceLog> make_device_log(Calls /*calls*/) {
  throw std::runtime_error("this build has no CUPTI; install the CUDA toolkit's, and configure again");
}

}  // namespace breakeven
