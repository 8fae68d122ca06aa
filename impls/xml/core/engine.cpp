#include "impls/xml/xml.hpp"

#include "impls/xml/core/dtd/expander.hpp"

namespace breakeven::xml {
namespace {

/// What the Expander writes starts at the root, needs no second check, and may still refer to entities.
Document expanded_document() { return {0, {.checks = false, .keeps_unknown_entities = true}}; }

}  // namespace

Parser::Parser(const Options& options) : Parser(make_scanner(options), options.checks) {}
Parser::Parser(std::unique_ptr<Scanner> scanner, bool checks) : scanner_(std::move(scanner)), checks_(checks) {}
Parser::Parser(Parser&& other) noexcept = default;
Parser& Parser::operator=(Parser&& other) noexcept = default;
Parser::~Parser() = default;

Tree& Parser::parse(std::string_view text) {
  const Prolog prolog = read_prolog(source_of(text));
  const bool expands = prolog.needs_expanding();
  tree_.expanded = expands ? expand(source_of(text).as_feed()) : "";
  if (expands) text = tree_.expanded;
  tree_.restart();
  try {
    Document document = expands ? expanded_document() : Document(prolog.root, prolog.rules(checks_));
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
  if (prolog.needs_expanding()) return parse(source.read_range(0, source.size));
  tree_.expanded.clear();
  DocumentStream body(*scanner_, buffers_, tree_, {prolog.root, prolog.rules(checks_)}, nullptr);
  body.pieces.add(source, source.size);
  tree_.summary = body.finish();
  return tree_;
} catch (const Fault& fault) {
  throw source.locate(fault);
}

Summary Parser::stream(const Source& source, const Visit& visit) try {
  const Prolog prolog = read_prolog(source);
  if (prolog.needs_expanding()) return stream(source.as_feed(), visit);
  DocumentStream body(*scanner_, buffers_, tree_, {prolog.root, prolog.rules(checks_)}, &visit);
  body.pieces.add(source, source.size);
  return body.finish();
} catch (const Fault& fault) {
  throw source.locate(fault);
}

Summary Parser::stream(const Feed& feed, const Visit& visit) {
  std::optional<DocumentStream> body;
  std::optional<Expander> expander;
  const auto open = [&](Prolog prolog, Place place) -> DocumentStream& {
    if (!prolog.needs_expanding())
      return body.emplace(*scanner_, buffers_, tree_, Document(prolog.root, prolog.rules(checks_)), &visit, place);
    body.emplace(*scanner_, buffers_, tree_, expanded_document(), &visit, Place());
    return expander.emplace(std::move(prolog), place, [&](std::string_view text) { body->pieces.add(text); }).input();
  };
  try {
    const Summary as_written = stream_feed(feed, open);
    if (!expander) return as_written;
  } catch (const InputError&) {
    if (expander) body->flush();
    throw;
  }
  Summary summary = body->finish();
  summary.was_expanded = true;
  return summary;
}

}  // namespace breakeven::xml
