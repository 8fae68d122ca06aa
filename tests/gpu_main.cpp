#include <boost/test/unit_test.hpp>
#include <iostream>

#include "harness/runtime/gpu.hpp"

int main(int argc, char** argv) {
  constexpr int skipped = 77;
  if (const std::string obstacle = breakeven::gpu::select(0); !obstacle.empty()) {
    std::cout << "skipped: " << obstacle << '\n';
    return skipped;
  }
  return boost::unit_test::unit_test_main([] { return true; }, argc, argv);
}
