#include "impls/xml/xml.hpp"

#include "impls/xml/document.hpp"
#include "impls/xml/expander.hpp"
#include "impls/xml/pieces.hpp"
#include "impls/xml/prolog.hpp"

namespace breakeven::xml {

/// A document from its root on, piece by piece.
class Parser::Stream {
 public:
  /// Without `visit`, the tree is kept. With `place`, which starts at the root, faults become SyntaxErrors.
  Stream(Parser& parser, const Prolog& prolog, const Visit* visit, std::optional<Place> place = {})
      : parser_(parser),
        prolog_(prolog),
        visit_(visit),
        place_(place),
        document_(prolog.root),
        pieces(parser.buffers_, *parser.scanner_, document_.outline.cursor,
               [this](const Piece& piece) { take(piece); }) {
    parser_.tree_.restart();
  }

  Summary finish() {
    pieces.finish();
    return summary_;
  }

  /// The text has broken off: shows what is held of it. Returns a fault that lies before the break.
  std::optional<SyntaxError> flush() {
    try {
      if (!has_failed_) pieces.finish(false);
    } catch (const SyntaxError& error) {
      if (!is_fault_at_end_) return error;
    }
    return std::nullopt;
  }

 private:
  void take(const Piece& piece) try {
    if (piece.text.empty() && !piece.is_last) return;
    has_failed_ = true;
    if (visit_ != nullptr) parser_.tree_.restart(document_.outline.elements, document_.outline.attributes);
    parse(piece);
    show(piece);
    if (place_) place_->advance(piece.text);
    has_failed_ = false;
  } catch (const Fault& fault) {
    if (!place_) throw;
    is_fault_at_end_ = fault.offset == piece.end();
    place_->advance(piece.text.substr(0, fault.offset - piece.offset));
    throw SyntaxError(*place_, fault.what());
  }

  void parse(const Piece& piece) try {
    document_.add(piece, *parser_.scanner_, parser_.tree_);
    if (piece.is_last) summary_ = document_.finish();
  } catch (const Fault& fault) {
    // What precedes a fault is shown, so that the start of a file is of some use.
    const std::uint64_t end = std::min(fault.offset, document_.outline.cursor.at);
    HostArray<Element>& elements = parser_.tree_.elements;
    while (elements.size() > 0 && elements[elements.size() - 1].offset >= end) elements.resize(elements.size() - 1);
    try {
      show({piece.text.substr(0, end - piece.offset), piece.offset});
    } catch (const Fault&) {
      // It may be no more than a character or a reference that the first fault cuts short.
    }
    throw;
  }

  void show(const Piece& piece) const {
    if (visit_ != nullptr && *visit_) (*visit_)({piece, parser_.tree_, prolog_.has_unread_declarations});
  }

  Parser& parser_;
  Prolog prolog_;
  const Visit* visit_;
  std::optional<Place> place_;
  Document document_;
  Summary summary_;
  bool has_failed_ = false;
  bool is_fault_at_end_ = false;

 public:
  Pieces pieces;
};

namespace {

/// What the Expander writes starts at the root, and may still refer to entities.
constexpr Prolog expanded_prolog{.has_unread_declarations = true};

}  // namespace

Tree& Parser::parse(std::string_view text) {
  Prolog prolog = read_prolog(source_of(text));
  const bool expands = prolog.needs_expanding;
  tree_.expanded = expands ? expand(source_of(text).as_feed()) : "";
  if (expands) std::tie(text, prolog) = std::pair<std::string_view, Prolog>(tree_.expanded, expanded_prolog);
  tree_.restart();
  try {
    Document document(prolog.root);
    document.add({text}, *scanner_, tree_);
    tree_.summary = document.finish();
  } catch (const Fault& fault) {
    throw source_of(text).locate(fault);
  }
  tree_.summary.was_expanded = expands;
  return tree_;
}

Tree& Parser::parse(const Source& source) try {
  const Prolog prolog = read_prolog(source);
  if (prolog.needs_expanding) return parse(source.read_range(0, source.size));
  tree_.expanded.clear();
  Stream stream(*this, prolog, nullptr);
  stream.pieces.add(source, source.size);
  tree_.summary = stream.finish();
  return tree_;
} catch (const Fault& fault) {
  throw source.locate(fault);
}

Summary Parser::stream(const Source& source, const Visit& visit) try {
  const Prolog prolog = read_prolog(source);
  if (prolog.needs_expanding) return stream(source.as_feed(), visit);
  Stream body(*this, prolog, &visit);
  body.pieces.add(source, source.size);
  return body.finish();
} catch (const Fault& fault) {
  throw source.locate(fault);
}

Summary Parser::stream(const Feed& feed, const Visit& visit) {
  PrologReader reader;
  std::string head;
  std::optional<Stream> body;
  std::optional<Expander> expander;
  const auto take = [&](std::string_view bytes, bool is_last) {
    if (expander) return expander->add(bytes, is_last);
    if (body) return body->pieces.add(bytes);
    head += bytes;
    reader.add(bytes, is_last);
    if (!reader.prolog) return;
    if (reader.prolog->needs_expanding) {
      body.emplace(*this, expanded_prolog, &visit, Place());
      expander.emplace([&](std::string_view text) { body->pieces.add(text); }).add(head, is_last);
    } else {
      Place place;
      place.advance(std::string_view(head).substr(0, reader.prolog->root));
      body.emplace(*this, *reader.prolog, &visit, place).pieces.add(std::string_view(head).substr(reader.prolog->root));
    }
  };
  try {
    feed([&](std::string_view bytes) { take(bytes, false); });
    take({}, true);
  } catch (const InputError& error) {
    if (expander) expander->flush();
    const auto own = body ? body->flush() : std::nullopt;
    const auto* other = dynamic_cast<const SyntaxError*>(&error);
    // Where both have seen the same fault, this parser's message says more than expat's.
    if (own && other != nullptr && !expander && !(other->place < own->place)) throw SyntaxError(*own);
    throw;
  }
  Summary summary = body.value().finish();
  summary.was_expanded = expander.has_value();
  return summary;
}

}  // namespace breakeven::xml
