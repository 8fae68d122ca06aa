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
        pieces(parser.buffer_, *parser.scanner_, document_.outline.cursor,
               [this](const Piece& piece) { take(piece); }) {
    parser_.tree_.restart();
  }

  Summary finish() {
    pieces.finish();
    return summary_;
  }

 private:
  void take(const Piece& piece) try {
    Tree& tree = parser_.tree_;
    if (visit_ != nullptr) tree.restart(document_.outline.elements, document_.outline.attributes);
    document_.add(piece, *parser_.scanner_, tree);
    if (piece.is_last) summary_ = document_.finish();
    if (visit_ != nullptr && *visit_) (*visit_)({piece, tree, prolog_.has_unread_declarations});
    if (place_) place_->advance(piece.text);
  } catch (const Fault& fault) {
    if (!place_) throw;
    place_->advance(piece.text.substr(0, fault.offset - piece.offset));
    throw SyntaxError(*place_, fault.what());
  }

  Parser& parser_;
  Prolog prolog_;
  const Visit* visit_;
  std::optional<Place> place_;
  Document document_;
  Summary summary_;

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
  feed([&](std::string_view bytes) { take(bytes, false); });
  take({}, true);
  Summary summary = body.value().finish();
  summary.was_expanded = expander.has_value();
  return summary;
}

}  // namespace breakeven::xml
