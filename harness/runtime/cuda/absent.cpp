// Stands in for gpu.cu and nvtx.cpp in a build without the CUDA toolkit.
#include "harness/runtime/error.hpp"
#include "harness/runtime/gpu.hpp"
#include "harness/runtime/nvtx.hpp"

namespace breakeven {

namespace nvtx {

Name register_name(const char* /*domain*/, const char* /*text*/) { return {}; }
void push(const Name& /*name*/, std::uint64_t /*payload*/) {}
void pop(const Name& /*name*/) {}
void name_thread(int /*id*/, const char* /*name*/) {}

}  // namespace nvtx

namespace gpu {

bool built() { return false; }
int count() { return 0; }
std::string select(int /*device*/) { return "this build has no CUDA"; }
int current() { throw InputError(select(0)); }
Properties properties() { throw InputError(select(0)); }
void synchronize() { throw InputError(select(0)); }
std::shared_ptr<char> allocate(std::size_t /*bytes*/) { throw InputError(select(0)); }
std::string fetch(std::span<const char> /*bytes*/) { throw InputError(select(0)); }
void pin(void* /*data*/, std::size_t /*bytes*/) { throw InputError(select(0)); }
void unpin(void* /*data*/) noexcept {}

}  // namespace gpu
}  // namespace breakeven
