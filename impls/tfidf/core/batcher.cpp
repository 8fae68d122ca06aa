#include "impls/tfidf/batcher.hpp"

#include "harness/runtime/error.hpp"

namespace breakeven::tfidf {
namespace {

constexpr std::size_t batcher_bytes = std::size_t{16} << 20;

InputError named_error(const DocumentError& error, const Names& names) {
  return InputError("document " + names.at(error.document) + ": " + error.cause);
}

}  // namespace

void Batcher::add(std::string_view document) try {
  batch_.add(document);
  if (batch_.view().bytes() >= batcher_bytes) flush();
} catch (const DocumentError& error) {
  throw named_error(error, names_);
}

Matrix& Batcher::finish() try {
  flush();
  return engine_.finish();
} catch (const DocumentError& error) {
  throw named_error(error, names_);
}

void Batcher::flush() {
  engine_.add(batch_.view());
  batch_.clear();
}

}  // namespace breakeven::tfidf
