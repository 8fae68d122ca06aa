#include "harness/runtime/error.hpp"
#include "harness/runtime/system.hpp"
#include "impls/xml/core/backends.hpp"

namespace breakeven::xml {

int Options::thread_count() const { return backend == Backend::seq ? 1 : threads > 0 ? threads : usable_threads(); }

std::unique_ptr<Scanner> make_scanner(const Options& options) {
  if (options.backend == Backend::mpi)
    throw InputError("a Cluster parses on MPI ranks, each with one of the other backends");
  if (options.task_tags == 0 || options.gpu_threads == 0)
    throw InputError("task_tags and gpu_threads must be positive");
  auto scanner = options.method == Method::paper    ? make_paper_scanner(options)
                 : options.backend == Backend::cuda ? make_cuda_scanner(options)
                 : options.backend == Backend::omp  ? make_omp_scanner(options)
                                                    : make_seq_scanner();
  if (options.piece_bytes > 0) scanner->piece_bytes = options.piece_bytes;
  return scanner;
}

}  // namespace breakeven::xml
