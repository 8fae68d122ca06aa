#pragma once

#include <array>
#include <string_view>

/// Marks logic that kernels share with the host, so that a machine without a GPU tests it too.
#ifdef __CUDACC__
#define BREAKEVEN_HOST_DEVICE __host__ __device__
#else
#define BREAKEVEN_HOST_DEVICE
#endif

/// Stands before a loop that a GPU should not unroll. A long kernel that each warp runs only once waits mostly for its
/// own instructions.
#ifdef __CUDA_ARCH__
#define BREAKEVEN_ROLLED _Pragma("unroll 1")
#else
#define BREAKEVEN_ROLLED
#endif

struct CUstream_st;

namespace breakeven {

/// Where work runs: on one thread, on OpenMP's threads, on a GPU, or on MPI ranks.
enum class Backend { seq, omp, cuda, mpi };
inline constexpr std::array<std::string_view, 4> backend_names{"seq", "omp", "cuda", "mpi"};

/// Returns the name that commands and results use. It lasts as long as the program.
constexpr std::string_view name_of(Backend backend) { return backend_names.at(static_cast<std::size_t>(backend)); }

/// The same type as cudaStream_t, for headers that must compile without the CUDA toolkit.
using StreamHandle = CUstream_st*;

}  // namespace breakeven
