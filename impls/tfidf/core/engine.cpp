#include "impls/tfidf/tfidf.hpp"

#include <fmt/format.h>

#include <limits>

#include "harness/runtime/parallel.hpp"
#include "impls/tfidf/core/alphabet.hpp"
#include "impls/tfidf/core/backends.hpp"

namespace breakeven::tfidf {
namespace {

void check_bounds(Corpus corpus, std::size_t documents_before, const Options& options) {
  const auto check = [&](std::size_t first, std::size_t count) {
    for (std::size_t d = first; d < first + count; ++d) {
      const std::uint64_t begin = corpus.offsets[d];
      const std::uint64_t end = corpus.offsets[d + 1];
      if (begin > end || end > corpus.offsets[corpus.documents] ||
          (begin < end && !ends_document(corpus.text[end - 1]))) {
        throw DocumentError(documents_before + d, bad_bounds);
      }
      if (options.dictionary && begin < end && !segment::is_space(corpus.text[end - 1]))
        throw DocumentError(documents_before + d, "with a dictionary, its last byte must be white space");
    }
  };
  constexpr std::size_t documents_a_task = 4096;
  parallel_for(corpus.documents, documents_a_task, check, options.threads);
}

/// Checks the options, and returns them with the number of threads filled in.
Options resolved(Options options) {
  const bool for_gpu = options.method == Method::paper_atomic || options.method == Method::paper_nonatomic;
  if (options.backend == Backend::mpi ||
      (options.method != Method::tuned && for_gpu != (options.backend == Backend::cuda))) {
    throw InputError(
        fmt::format("tfidf has no variant {} on {}: seq and omp have paper and tuned, and cuda has "
                    "paper-atomic, paper-nonatomic and tuned",
                    method_names.at(static_cast<std::size_t>(options.method)), name_of(options.backend)));
  }
  if (!(options.pruning.max_df > 0 && options.pruning.max_df <= 1)) {
    throw InputError("max_df is a share of the documents, above 0 and at most 1");
  }
  if (options.paper.key_bits < 1 || options.paper.key_bits > 64) throw InputError("a key has 1 to 64 bits");
  options.threads = threads_of(options);
  return options;
}

}  // namespace

int threads_of(const Options& options) {
  if (options.backend == Backend::seq) return 1;
  return options.threads > 0 ? options.threads : usable_threads();
}

std::size_t batch_of(const Options& options) {
  constexpr std::size_t papers_batch = 64;
  if (options.paper.batch > 0) return options.paper.batch;
  return papers_batch * (options.backend == Backend::omp ? threads_of(options) : 1);
}

DocumentError::DocumentError(std::size_t number, std::string why)
    : InputError(fmt::format("document {}, counting from 0: {}", number, why)),
      document(number),
      cause(std::move(why)) {}

Engine::Engine(Options options) : options_(std::move(options)) {
  if (!options_.dictionary) return;
  spacer_.emplace(
      *options_.dictionary,
      segment::Options{.backend = options_.backend, .method = segment::Method::tuned, .threads = options_.threads});
}

bool Engine::wants_counts() const {
  const Pruning& pruning = options_.pruning;
  return options_.weighting != Weighting::paper || pruning.min_df > 1 || pruning.max_df < 1 || pruning.max_features > 0;
}

void Engine::add(Corpus documents) {
  if (!std::exchange(open_, false)) {
    documents_ = 0;
    start();
  }
  if (documents_ + documents.documents >= std::numeric_limits<std::uint32_t>::max()) {
    throw InputError("a corpus holds fewer than 2^32 documents");
  }
  check_bounds(documents, documents_, options_);
  if (documents.documents > 0 && spacer_) {
    const auto& [text, offsets] = spacer_->space_out(documents.text, {documents.offsets, documents.documents + 1});
    take({text.data(), offsets.data(), documents.documents});
  } else if (documents.documents > 0) {
    take(documents);
  }
  documents_ += documents.documents;
  open_ = true;
}

Matrix& Engine::finish() {
  if (!open_) add({});
  open_ = false;
  complete();
  if (wants_counts() && !has_weighed_counts()) reweigh(matrix_, options_);
  return matrix_;
}

std::unique_ptr<Engine> make_engine(const Options& options) {
  const bool tuned = options.method == Method::tuned;
  if (options.backend != Backend::cuda) return (tuned ? make_cpu_tuned : make_cpu_paper)(resolved(options));
  return tuned ? make_device_engine(options) : make_cuda_paper(resolved(options));
}

std::unique_ptr<DeviceEngine> make_device_engine(const Options& options) {
  if (options.method != Method::tuned) throw InputError("only the tuned variant takes a corpus in GPU memory");
  Options on_gpu = options;
  on_gpu.backend = Backend::cuda;
  return make_cuda_tuned(resolved(on_gpu));
}

}  // namespace breakeven::tfidf
