#pragma once

#include "harness/runtime/names.hpp"
#include "impls/xml/core/scanner.hpp"
#include "impls/xml/source.hpp"

namespace breakeven::xml {

std::unique_ptr<Scanner> make_paper_scanner(const Options& options);
std::unique_ptr<Scanner> make_seq_scanner();
std::unique_ptr<Scanner> make_omp_scanner(const Options& options);
std::unique_ptr<Scanner> make_cuda_scanner(const Options& options);

/// Returns the next block of a UTF-8 text in GPU memory, which lasts until the next call, or nothing at the end.
using DeviceFeed = std::function<std::span<const char>()>;

/// Returns a document's counts without bringing its text to the host. It returns nothing, as soon as it can tell, for a
/// document that has a fault, must be expanded or has an extreme shape. A Parser must then read that from its start.
std::optional<Summary> count_on_gpu(const DeviceFeed& feed, const Options& options);

/// Gives `take` a document without some of the text outside the `wanted` elements, as core/thinning.hpp describes. From
/// a fault or an extreme shape on, it gives all. Returns false, with nothing given, if that or a DTD comes early.
bool thin_on_gpu(const DeviceFeed& feed, const Options& options, const Names& wanted, const Take& take);

}  // namespace breakeven::xml
