// A document that arrives in GPU memory, block by block. The host fetches only a few bytes of each.
#include "harness/runtime/cuda/scopes.hpp"
#include "impls/xml/core/backends.hpp"
#include "impls/xml/core/document.hpp"
#include "impls/xml/core/prolog.hpp"
#include "impls/xml/cuda/tuned_pieces.hpp"

namespace breakeven::xml {
namespace {

/// The elements of a piece are held on the GPU, and may take ten times its bytes.
constexpr std::size_t usual_counted_piece_bytes = std::size_t{256} << 20;

/// Past these, the host would fetch much of the text: the bytes behind a piece's last `<`, and its unresolved tags.
constexpr std::size_t most_bytes_without_a_tag = std::size_t{16} << 20;
constexpr std::size_t most_unresolved_tags = 1000;

class Counter {
 public:
  explicit Counter(const Options& options)
      : checks_(options.checks),
        piece_bytes_(options.piece_bytes > 0 ? options.piece_bytes : usual_counted_piece_bytes) {}

  std::optional<Summary> count(const DeviceFeed& feed) try {
    const DrainOnException drain(std::array{stream_.get()});
    for (std::span<const char> block; !(block = feed()).empty();) {
      while (!block.empty()) {
        const std::size_t size = std::min(block.size(), piece_bytes_);
        append(block.first(size));
        block = block.subspan(size);
        if (const std::size_t cut = last_opening_bracket(); cut > 0 && !parse(cut, false)) return std::nullopt;
        if (held_.size() > most_bytes_without_a_tag) return std::nullopt;
      }
    }
    if (!parse(held_.size(), true) || !document_) return std::nullopt;
    return document_->finish();
  } catch (const Fault&) {
    return std::nullopt;
  }

 private:
  /// Puts what is still held, and then `bytes`, into the other buffer.
  void append(std::span<const char> bytes) {
    std::swap(buffers_.front(), buffers_.back());
    char* const text = buffers_.front().reserve(held_.size() + bytes.size());
    if (!held_.empty()) copy_async(text, held_.data(), held_.size(), stream_.get());
    copy_async(text + held_.size(), bytes.data(), bytes.size(), stream_.get());
    synchronize(stream_.get());
    held_ = {text, held_.size() + bytes.size()};
  }

  Source held_text() const { return source_on_gpu(held_, stream_.get()); }

  /// Returns where the last `<` is held, before which a piece may always end, or else zero.
  std::size_t last_opening_bracket() const {
    constexpr std::size_t first_try_bytes = 4096;
    for (std::size_t end = held_.size(), size = first_try_bytes; end > 0; size *= 2) {
      const std::size_t first = end - std::min(end, size);
      if (const std::size_t at = held_text().read_range(first, end).rfind('<'); at != std::string::npos)
        return first + at;
      end = first;
    }
    return 0;
  }

  /// Returns false unless the prolog is among the first `end` bytes, and the document needs no expanding.
  bool open(std::size_t end) try {
    const Source source = source_on_gpu(held_.first(end), stream_.get());
    const Prolog prolog = read_prolog(source);
    if (prolog.needs_expanding()) return false;
    Tree root;
    document_.emplace(prolog.root, prolog.rules(checks_));
    document_->open({source.read_range(prolog.root, prolog.root_end), prolog.root}, root);
    return true;
  } catch (const SyntaxError&) {
    return false;
  }

  /// Parses the first `end` bytes that are held, and lets go of them once the prolog is known. Returns false if the
  /// host must take over.
  bool parse(std::size_t end, bool is_last) {
    if (!document_ && !open(end)) return true;
    Outline& outline = document_->outline;
    if (const std::size_t first = outline.cursor.at - offset_; !outline.starts.empty() && first < end) {
      auto next =
          parser_.parse(held_.subspan(first, end - first), document_->rules, outline, Tree(), arrays_, stream_.get());
      if (!next || next->starts.size() + next->ends.size() > most_unresolved_tags) return false;
      for (UnresolvedTag& tag : next->ends) tag.name = name_from(tag.offset + 2 - offset_);
      for (UnresolvedTag& tag : next->starts) tag.name = name_from(tag.offset + 1 - offset_);
      if (!outline.append(*next)) return false;
    }
    if (outline.starts.empty() || outline.emptied_at) {
      document_->rewind_to_epilog();
      const std::uint64_t first = outline.cursor.at;
      document_->add_epilog({held_text().read_range(first - offset_, end), first, is_last});
    }
    held_ = held_.subspan(end);
    offset_ += end;
    return true;
  }

  std::string name_from(std::size_t first) const {
    constexpr std::size_t first_try_bytes = 64;
    for (std::size_t size = first_try_bytes;; size *= 2) {
      const std::string bytes = held_text().read_range(first, std::min(first + size, held_.size()));
      if (const std::string_view name = name_at({bytes}, 0); name.size() < size) return std::string(name);
    }
  }

  bool checks_;
  std::size_t piece_bytes_;
  Stream stream_;
  std::array<DeviceArray<char>, 2> buffers_;
  /// The text that has not been parsed, and where it starts in the document.
  std::span<const char> held_;
  std::uint64_t offset_ = 0;
  std::optional<Document> document_;
  PieceParser parser_;
  DeviceArrays arrays_;
};

}  // namespace

std::optional<Summary> count_on_gpu(const DeviceFeed& feed, const Options& options) {
  return Counter(options).count(feed);
}

}  // namespace breakeven::xml
