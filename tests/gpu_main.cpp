#include <boost/test/unit_test.hpp>
#include <iostream>
#include <string_view>

#include "harness/runtime/gpu.hpp"

int main(int argc, char** argv) {
  constexpr int skipped = 77;
  const bool only_lists = argc == 2 && std::string_view(argv[1]) == "--list_content";
  if (const std::string obstacle = only_lists ? "" : breakeven::gpu::select(0); !obstacle.empty()) {
    std::cout << "skipped: " << obstacle << '\n';
    return skipped;
  }
  return boost::unit_test::unit_test_main([] { return true; }, argc, argv);
}
