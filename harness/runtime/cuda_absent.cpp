// Stands in for gpu.cu and nvtx.cpp in a build without the CUDA toolkit.
#include "harness/runtime/error.hpp"
#include "harness/runtime/gpu.hpp"
#include "harness/runtime/phase.hpp"

namespace breakeven {

PhaseLabel::PhaseLabel(const char* /*domain*/, const char* name) : name_(name) {}
void PhaseLabel::push(std::uint64_t /*payload*/) const {}
void PhaseLabel::pop() const {}

namespace gpu {

bool built() { return false; }
int count() { return 0; }
std::string select(int /*device*/) { return "this build has no CUDA"; }
Properties properties() { throw InputError(select(0)); }
void synchronize() { throw InputError(select(0)); }
void pin(void* /*data*/, std::size_t /*bytes*/) { throw InputError(select(0)); }
void unpin(void* /*data*/) noexcept {}

}  // namespace gpu
}  // namespace breakeven
