#pragma once

#include <cstdint>

/// What Nsight is told. It costs next to nothing without a tool, and is empty in a build without CUDA.
/// Nothing here reports an error. Workloads use it through phase.hpp.
namespace breakeven::nvtx {

/// A registered string, since Nsight Systems starts a capture on no other kind.
struct Name {
  void* domain = nullptr;
  void* text = nullptr;
};

/// Registers a copy of `text` in the domain of that name. The result lasts as long as the process.
Name register_name(const char* domain, const char* text);

/// Opens a range on this thread, which profiles show with the number `payload`.
void push(const Name& name, std::uint64_t payload);

/// Closes this thread's innermost range in the name's domain.
void pop(const Name& name);

/// Names a thread in profiles. `id` is what gettid() returns on it.
void name_thread(int id, const char* name);

}  // namespace breakeven::nvtx
