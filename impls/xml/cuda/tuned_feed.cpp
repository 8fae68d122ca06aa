// A document that arrives in GPU memory, block by block. To count its elements, the host fetches only a few bytes
// of each. For a query, it fetches the thinned text.
#include "harness/runtime/cuda/scopes.hpp"
#include "impls/xml/core/backends.hpp"
#include "impls/xml/core/document.hpp"
#include "impls/xml/core/prolog.hpp"
#include "impls/xml/cuda/tuned_pieces.hpp"
#include "impls/xml/cuda/tuned_thin.hpp"

namespace breakeven::xml {
namespace {

/// The elements of a piece are held on the GPU, and may take ten times its bytes.
constexpr std::size_t usual_counted_piece_bytes = std::size_t{256} << 20;

/// Past these, the host would fetch much of the text: the bytes behind a piece's last `<`, and its unresolved tags.
constexpr std::size_t most_bytes_without_a_tag = std::size_t{16} << 20;
constexpr std::size_t most_unresolved_tags = 1000;

class FeedParser {
 public:
  /// Gets each piece that is well-formed, and the elements that are open where it starts. The piece wants no names.
  using OnPiece = std::function<void(Thinning, std::span<const UnresolvedTag> open)>;

  FeedParser(const Options& options, cudaStream_t stream, OnPiece on_piece = {})
      : checks_(options.checks),
        piece_bytes_(options.piece_bytes > 0 ? options.piece_bytes : usual_counted_piece_bytes),
        stream_(stream),
        on_piece_(std::move(on_piece)) {}

  /// Returns false if the host must take over.
  bool read(const DeviceFeed& feed) {
    const DrainOnException drain(std::array{stream_});
    while (!(block_ = feed()).empty()) {
      while (!block_.empty()) {
        const std::size_t size = std::min(block_.size(), piece_bytes_);
        append(block_.first(size));
        block_ = block_.subspan(size);
        if (const std::size_t cut = last_opening_bracket(); cut > 0 && !advance(cut, false)) return false;
        if (held_.size() > most_bytes_without_a_tag) return false;
      }
    }
    has_ended_ = true;
    return advance(held_.size(), true) && document_;
  }

  /// Follows a read() that has returned true. Throws a Fault if the document is cut short.
  Summary finish() { return document_->finish(); }

  /// What has come from the feed, but has been in no piece. The feed may have more, unless it has ended.
  std::array<std::span<const char>, 2> unparsed() const { return {held_, block_}; }
  bool has_ended() const { return has_ended_; }

 private:
  /// Puts what is still held, and then `bytes`, into the other buffer.
  void append(std::span<const char> bytes) {
    std::swap(buffers_.front(), buffers_.back());
    char* const text = buffers_.front().reserve(held_.size() + bytes.size());
    if (!held_.empty()) copy_async(text, held_.data(), held_.size(), stream_);
    copy_async(text + held_.size(), bytes.data(), bytes.size(), stream_);
    synchronize(stream_);
    held_ = {text, held_.size() + bytes.size()};
  }

  Source held_text() const { return source_on_gpu(held_, stream_); }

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
    const Source source = source_on_gpu(held_.first(end), stream_);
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
  bool advance(std::size_t end, bool is_last) {
    Thinning piece{.text = held_.data(), .size = end, .offset = offset_};
    std::vector<UnresolvedTag> open_before;
    try {
      if (!document_ && !open(end)) return true;
      const Outline& outline = document_->outline;
      if (on_piece_) open_before = outline.starts;
      piece.first_element = outline.elements;
      piece.first_attribute = outline.attributes;
      if (!parse(end, is_last)) return false;
      piece.element_count = outline.elements - piece.first_element;
    } catch (const Fault&) {
      return false;
    }
    piece.elements = arrays_.elements.data();
    piece.attributes = arrays_.attributes.data();
    held_ = held_.subspan(end);
    offset_ += end;
    if (on_piece_) on_piece_(piece, open_before);
    return true;
  }

  bool parse(std::size_t end, bool is_last) {
    Outline& outline = document_->outline;
    if (const std::size_t first = outline.cursor.at - offset_; !outline.starts.empty() && first < end) {
      auto next = parser_.parse(held_.subspan(first, end - first), document_->rules, outline, Tree(), arrays_, stream_);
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
  cudaStream_t stream_;
  OnPiece on_piece_;
  std::span<const char> block_;  ///< what is left of the feed's last block
  bool has_ended_ = false;
  std::array<DeviceArray<char>, 2> buffers_;
  /// The text that has not been parsed, and where it starts in the document.
  std::span<const char> held_;
  std::uint64_t offset_ = 0;
  std::optional<Document> document_;
  PieceParser parser_;
  DeviceArrays arrays_;
};

}  // namespace

std::optional<Summary> count_on_gpu(const DeviceFeed& feed, const Options& options) try {
  const Stream stream;
  FeedParser parser(options, stream.get());
  return parser.read(feed) ? std::optional(parser.finish()) : std::nullopt;
} catch (const Fault&) {
  return std::nullopt;
}

bool thin_on_gpu(const DeviceFeed& feed, const Options& options, const Names& wanted, const Take& take) {
  const Stream stream;
  bool has_given = false;
  HostArray<char> staged;
  const auto give = [&](std::span<const char> text) {
    has_given = true;
    constexpr std::size_t most_staged_bytes = std::size_t{16} << 20;
    for (std::size_t size = 0; (size = std::min(text.size(), most_staged_bytes)) > 0; text = text.subspan(size)) {
      copy_async(resize_pinned(staged, size), text.data(), size, stream.get());
      synchronize(stream.get());
      take({staged.data(), size});
    }
  };

  std::string names;
  for (const std::string& name : wanted) names += name + ' ';
  DeviceArray<char> device_names;
  device_names.assign(names.data(), names.size(), stream.get());
  Thinner thinner;
  FeedParser parser(options, stream.get(), [&](Thinning piece, std::span<const UnresolvedTag> open) {
    piece.wanted = device_names.data();
    piece.wanted_bytes = static_cast<std::uint32_t>(names.size());
    piece.starts_within_wanted = std::ranges::any_of(open, [&](const auto& tag) { return contains(wanted, tag.name); });
    give(thinner.thin(piece, stream.get()));
  });
  const auto give_unparsed = [&] {
    for (const std::span<const char> text : parser.unparsed()) give(text);
  };
  const bool is_done = parser.read([&] {
    try {
      return feed();
    } catch (const InputError&) {
      if (has_given) give_unparsed();  // the text before damage in a file is sound
      throw;
    }
  });
  if (is_done || !has_given) return has_given;
  give_unparsed();
  if (parser.has_ended()) return true;
  for (std::span<const char> block; !(block = feed()).empty();) give(block);
  return true;
}

}  // namespace breakeven::xml
