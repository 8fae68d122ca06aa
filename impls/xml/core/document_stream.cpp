#include "impls/xml/core/document_stream.hpp"

namespace breakeven::xml {

DocumentStream::DocumentStream(Scanner& scanner, PieceBuffers& buffers, Tree& tree, Document document,
                               const Visit* visit, std::optional<Place> place)
    : scanner_(scanner),
      tree_(tree),
      visit_(visit),
      place_(place),
      document_(std::move(document)),
      pieces(buffers, scanner, document_.outline.cursor, [this](const Piece& piece) { take(piece); }) {
  tree_.restart();
}

Summary DocumentStream::finish() {
  pieces.finish();
  return summary_;
}

std::optional<SyntaxError> DocumentStream::flush() {
  try {
    if (!has_failed_) pieces.finish(false);
  } catch (const SyntaxError& error) {
    if (!is_fault_at_end_) return error;
  }
  return std::nullopt;
}

void DocumentStream::take(const Piece& piece) try {
  if (piece.text.empty() && !piece.is_last) return;
  has_failed_ = true;
  if (visit_ != nullptr) tree_.restart(document_.outline.elements, document_.outline.attributes);
  parse(piece);
  show(piece);
  if (place_) place_->advance(piece.text);
  has_failed_ = false;
} catch (const Fault& fault) {
  if (!place_) throw;
  // A Visit may find a fault in text that it has kept from earlier pieces, whose lines are forgotten.
  if (fault.offset < piece.offset)
    throw SyntaxError(*place_, std::string("shortly before this place, ") + fault.what());
  is_fault_at_end_ = fault.offset == piece.end();
  place_->advance(piece.text.substr(0, fault.offset - piece.offset));
  throw SyntaxError(*place_, fault.what());
}

void DocumentStream::parse(const Piece& piece) try {
  document_.add(piece, scanner_, tree_);
  if (piece.is_last) summary_ = document_.finish();
} catch (const Fault& fault) {
  // What precedes a fault is shown, so that the start of a file is of some use.
  const std::uint64_t end = std::min(fault.offset, document_.outline.cursor.at);
  HostArray<Element>& elements = tree_.elements;
  while (elements.size() > 0 && elements[elements.size() - 1].offset >= end) elements.resize(elements.size() - 1);
  try {
    show({piece.text.substr(0, end - piece.offset), piece.offset});
  } catch (const Fault&) {
    // In unchecked text, this second fault may be only a character or a reference that the first one cuts short.
    if (document_.rules.checks) throw;
  }
  throw;
}

void DocumentStream::show(const Piece& piece) const {
  if (visit_ != nullptr && *visit_) (*visit_)({piece, tree_, document_.rules.keeps_unknown_entities});
}

Summary stream_feed(const Feed& feed, const OpenStream& open) {
  PrologReader reader;
  DocumentStream* body = nullptr;
  const auto start = [&](std::optional<Prolog> prolog) {
    if (!prolog) return;
    const std::size_t root = prolog->root;
    Place place;
    place.advance(reader.held().substr(0, root));
    body = &open(std::move(*prolog), place);
    body->pieces.add(reader.held().substr(root));
    reader = {};
  };
  try {
    feed([&](std::string_view bytes) { body != nullptr ? body->pieces.add(bytes) : start(reader.add(bytes, false)); });
  } catch (const InputError& error) {
    std::optional<SyntaxError> own;
    try {
      if (body == nullptr) start(reader.read(false));
      if (body != nullptr) own = body->flush();
    } catch (const SyntaxError& earlier) {
      own = earlier;
    }
    // If both the XML and its encoding have a fault, the earlier is reported. Any other error of the feed, such as a
    // damaged archive, comes before both, because it may be their cause.
    const auto* other = dynamic_cast<const SyntaxError*>(&error);
    if (own && other != nullptr && !(other->place < own->place)) throw SyntaxError(*own);
    throw;
  }
  if (body == nullptr) start(reader.read(true));
  return body->finish();
}

UnexpandedStream::UnexpandedStream(std::uint64_t root, Place place, Visit visit)
    : visit_(std::move(visit)),
      stream(*scanner_, buffers_, tree_, Document(root, {.checks = true, .keeps_unknown_entities = true}), &visit_,
             place) {}

}  // namespace breakeven::xml
