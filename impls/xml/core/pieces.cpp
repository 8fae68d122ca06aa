#include "impls/xml/core/pieces.hpp"

#include <cstring>

#include "impls/xml/core/phases.hpp"
#include "impls/xml/core/syntax/grammar.hpp"

namespace breakeven::xml {
namespace {

bool splits_something(std::string_view text, std::size_t cut) {
  const char last = text[cut - 1];
  const char next = text[cut];
  if (is_continuation(next)) return cut < 3 || !std::ranges::all_of(text.substr(cut - 3, 3), is_continuation);
  // A comment's first `--` must be seen. A longer run of hyphens may be cut after that.
  if (last == '-' && next == '-' && (cut < 2 || text[cut - 2] != '-')) return true;
  if (last == '-' || last == ']') return next == '>' || (next == last && text[cut + 1] == '>');
  return (last == '?' && next == '>') || (last == '\r' && next == '\n');
}

/// Moves `cut` back to the `&` of a reference that it would split, if there is one after `floor`.
std::size_t before_reference(std::string_view text, std::size_t floor, std::size_t cut) {
  for (std::size_t at = cut; at > floor && cut - at < longest_reference; --at) {
    const char byte = text[at - 1];
    if (byte == '&') return at - 1;
    if (ends_reference(byte)) break;
  }
  return cut;
}

}  // namespace

std::size_t safe_cut(std::string_view text, Inside inside) {
  const auto* found = static_cast<const char*>(memrchr(text.data(), '<', text.size()));
  const std::size_t last = found == nullptr ? 0 : found - text.data();
  // Whether the last `<` lies in a section is not known yet, so whatever it may open stays whole.
  std::size_t floor = 0;
  if (found != nullptr) floor = last + opener_size(Inside::cdata);
  if (const ByteReader reader{text.data(), text.size()}; found != nullptr && (last > 0 || inside == Inside::content)) {
    const std::uint8_t second = reader.byte(last + 1);
    // A processing instruction's name stays whole, with the `?>` that may follow it.
    if (second == '?') floor = std::max(floor, reader.name_end(last + 2) + 2);
    if (!may_open_section(second)) floor = read_tag(reader, last, IgnoreAttribute{}).end + 1;
  }
  if (floor + 2 >= text.size()) return last;
  std::size_t cut = text.size() - 2;
  while (cut > floor && splits_something(text, cut)) --cut;
  cut = before_reference(text, floor > 0 ? last : 0, cut);
  return cut > floor ? cut : last;
}

Pieces::Pieces(PieceBuffers& buffers, Scanner& scanner, const Cursor& cursor, TakePiece take)
    : buffer_(buffers[0]),
      spare_(buffers[1]),
      scanner_(scanner),
      cursor_(cursor),
      take_(std::move(take)),
      offset_(cursor.at) {
  resize(scanner.piece_bytes);
}

void Pieces::resize(std::size_t size) {
  buffer_.resize(size);
  if (scanner_.sends_pieces) buffer_.pin();
}

std::span<char> Pieces::room(std::uint64_t wanted) {
  if (held_ == buffer_.size()) {
    const std::size_t cut = safe_cut({buffer_.data(), held_}, cursor_.inside);
    if (cut > 0) take_({{buffer_.data(), cut}, offset_, false});
    std::memmove(buffer_.data(), buffer_.data() + cut, held_ -= cut);
    offset_ += cut;
    if (cut == 0) resize(held_ + held_ / 2 + 1);
  }
  const std::span<char> free(buffer_.data() + held_, std::min(wanted, buffer_.size() - held_));
  held_ += free.size();
  return free;
}

void Pieces::add(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::span<char> free = room(bytes.size());
    bytes.remove_prefix(bytes.copy(free.data(), free.size()));
  }
}

void Pieces::read(const Source& source, std::uint64_t end) {
  const std::uint64_t at = offset_ + held_;
  const std::span<char> free = room(end - at);
  const Phase phase(phases::read);
  source.read(at, free);
}

/// Sends a piece to the GPU while it reads the next. Returns false, and does nothing, unless a full buffer holds a
/// piece.
bool Pieces::read_while_sending(const Source& source, std::uint64_t end) {
  const std::string_view held(buffer_.data(), held_);
  const std::size_t cut = held_ == buffer_.size() ? safe_cut(held, cursor_.inside) : 0;
  if (cut == 0) return false;
  const Piece piece{held.substr(0, cut), offset_, false};
  std::swap(buffer_, spare_);
  resize(held.size());
  held_ = held.copy(buffer_.data(), held.size(), cut);
  offset_ += cut;
  scanner_.while_sending(piece, [&] {
    read(source, end);
    take_(piece);
  });
  return true;
}

void Pieces::add(const Source& source, std::uint64_t end) {
  while (offset_ + held_ < end) {
    if (!scanner_.sends_pieces || !read_while_sending(source, end)) read(source, end);
  }
}

void Pieces::finish(bool is_last) { take_({{buffer_.data(), held_}, offset_, is_last}); }

}  // namespace breakeven::xml
