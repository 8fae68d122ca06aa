#include "harness/measure/timing/stops.hpp"

#include <atomic>
#include <csignal>

namespace breakeven {
namespace {

std::atomic<unsigned> stops{0};
std::atomic<void (*)()> further_handler{nullptr};

}  // namespace

void count_stops(void (*also)()) {
  further_handler = also;
  std::signal(SIGCONT, [](int) {
    ++stops;
    if (const auto handler = further_handler.load()) handler();
  });
}

unsigned stops_so_far() { return stops; }

}  // namespace breakeven
