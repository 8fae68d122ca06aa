#include "impls/xml/tool/input.hpp"

#include <fmt/format.h>

#include "datasets/formats/batches.hpp"
#include "datasets/io/decompress.hpp"
#include "harness/runtime/gpu.hpp"
#include "harness/tool/flags.hpp"
#include "impls/xml/core/backends.hpp"
#include "impls/xml/core/prolog.hpp"
#include "impls/xml/core/text_input.hpp"

namespace breakeven::xml {
namespace {

/// Lets the feed run on, to decompress or convert, while another thread parses what it has given so far.
Feed read_ahead(Feed feed, const Options& options) {
  const int threads = options.thread_count();
  if (threads == 1) return feed;
  const int gpu = options.backend == Backend::cuda ? gpu::current() : -1;
  return [feed = std::move(feed), threads, gpu](const Take& take) {
    Background parser(threads);
    if (gpu >= 0) parser.start([gpu] { use_gpu(gpu); });
    datasets::Batches batches(parser, {.most = std::size_t{4} << 20},
                              [&](datasets::Batch& batch) { take(batch.view()); });
    try {
      feed([&](std::string_view bytes) { batches.append_bytes(bytes); });
    } catch (const InputError&) {
      batches.drain();
      throw;
    }
    batches.drain();
  };
}

/// Whether a text that starts so goes to the parser as it is.
bool is_plain_utf8(std::string head, const datasets::Encoding& encoding) try {
  datasets::SingleText text(datasets::stream_of(std::move(head), ""), encoding);
  return text.decoder.unchecked_utf8() != nullptr && text.notes.empty();
} catch (const InputError&) {
  return false;
}

/// Returns a bzip2 file's text on the GPU that decodes it, or nothing if that must be converted or no GPU may take it.
DeviceFeed decoded_on_gpu(const std::string& path, const datasets::Encoding& encoding, const Options& options) {
  const datasets::GpuText text = options.method == Method::tuned ? datasets::decompressed_on_gpu(path) : nullptr;
  if (!text) return nullptr;
  constexpr std::size_t head_bytes = std::size_t{64} << 10;
  std::span<const char> first = text();
  if (first.size() < head_bytes || !is_plain_utf8(gpu::fetch(first.first(head_bytes)), encoding)) return nullptr;
  return [text, first]() mutable { return first.empty() ? text() : std::exchange(first, {}); };
}

/// Ends a feed that has given nothing.
struct LeftToHost {};

}  // namespace

std::optional<Summary> count_where_decoded(const std::string& path, const datasets::Encoding& encoding,
                                           const Options& options) {
  const DeviceFeed text = decoded_on_gpu(path, encoding, options);
  return text ? count_on_gpu(text, options) : std::nullopt;
}

std::optional<Summary> query_where_decoded(const std::string& path, const datasets::Encoding& encoding,
                                           const Options& options, const Names& wanted, const Visit& visit) {
  // Without the check, a query may meet a fault that a second reading would not.
  if (!options.checks || contains(wanted, "*")) return std::nullopt;
  Options on_host = options;
  on_host.backend = Backend::omp;
  try {
    const DeviceFeed text = decoded_on_gpu(path, encoding, options);
    if (!text) return std::nullopt;
    const Feed thinned = [&](const Take& take) {
      if (!thin_on_gpu(text, options, wanted, take)) throw LeftToHost();
    };
    return Parser(on_host).stream(read_ahead(thinned, on_host), visit);
  } catch (const LeftToHost&) {
    return std::nullopt;
  } catch (const SyntaxError& in_thinned_text) {
    // The thinned text has lost lines, so only the whole tells where the fault is.
    datasets::SingleText whole(path, encoding);
    try {
      Parser parser(on_host);
      stream_text(parser, on_host, whole, {});
    } catch (const SyntaxError& fault) {
      throw error_in(whole, fault);
    }
    throw InputError(fmt::format("{}: counted without the text that is not printed, {}", path, in_thinned_text.what()));
  }
}

Summary stream_text(Parser& parser, const Options& options, datasets::SingleText& text, const Visit& visit) {
  if (const auto source = plain_source(text, options.thread_count())) return parser.stream(*source, visit);
  return parser.stream(read_ahead(feed_of(text), options), visit);
}

std::uint64_t size_to_share(datasets::SingleText& text, const std::string& path) {
  const std::optional<Source> source = text.decoder.name() == path ? plain_source(text, 1) : std::nullopt;
  return source && !read_prolog(*source).needs_expanding() ? source->size : 0;
}

Source open_shared(const std::string& path, std::uint64_t size, int threads) {
  Source source = file_source(datasets::open_regular_file(path), threads);
  if (source.size != size)
    throw InputError(fmt::format("{}: it has {} bytes here and {} for rank 0", path, source.size, size));
  return source;
}

}  // namespace breakeven::xml
