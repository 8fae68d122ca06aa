// A user's own kernel, launched through the installed headers. They need C++20, which the package has to pass to nvcc.
#include <cstdio>

#include "harness/runtime/device_array.hpp"
#include "harness/runtime/gpu.hpp"
#include "harness/runtime/kernel.cuh"

using namespace breakeven;

__global__ void write_answer(int* answer) { *answer = 42; }

int main() {
  if (const std::string obstacle = gpu::select(0); !obstacle.empty()) {
    std::printf("The kernel was built, but not run: %s\n", obstacle.c_str());
    return 0;
  }
  const Stream stream;
  DeviceArray<int> on_gpu;
  launch("write_answer", write_answer, Grid{1, 1}, stream.get(), on_gpu.reserve(1));
  int answer = 0;
  copy_async(&answer, on_gpu.data(), sizeof answer, stream.get());
  synchronize(stream.get());
  return answer == 42 ? 0 : 1;
}
