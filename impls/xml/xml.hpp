#pragma once

#include "impls/xml/scanner.hpp"
#include "impls/xml/source.hpp"

/// XML parsing: a document in UTF-8 goes in, and its element tree comes out as flat arrays of spans. A parse rejects
/// whatever is not well-formed XML 1.0, fifth edition, with a SyntaxError. One with `checks` off is quicker, and does
/// not look into names, values and text. docs/xml.md has the rules.
namespace breakeven::xml {

/// A piece of a streaming document, with the elements that start in it. The first piece starts at the root.
struct Part {
  Piece piece;
  const Tree& tree;
  /// The document has declarations that were not read, so an unknown entity is no fault.
  bool keeps_unknown_entities;
};

/// It may throw a Fault, which becomes a SyntaxError. A flawed document is shown up to its fault.
using Visit = std::function<void(const Part&)>;

/// Owns its buffers and its result, which lasts until the next call.
class Parser {
 public:
  explicit Parser(const Options& options = {}) : Parser(make_scanner(options), options.checks) {}
  explicit Parser(std::unique_ptr<Scanner> scanner, bool checks = true)
      : scanner_(std::move(scanner)), checks_(checks) {}

  Tree& parse(std::string_view text);

  /// Holds the whole tree, but only a piece of the text at a time.
  Tree& parse(const Source& source);

  /// Holds neither. `visit` may be empty.
  Summary stream(const Source& source, const Visit& visit);
  Summary stream(const Feed& feed, const Visit& visit);

 private:
  std::unique_ptr<Scanner> scanner_;
  bool checks_;
  PieceBuffers buffers_;
  Tree tree_;
};

struct DeviceTree {
  std::span<Element> elements;
  std::span<Attribute> attributes;
  Summary summary;
  /// As in a Tree.
  std::string_view expanded;
};

/// The tuned GPU parser, for text that is on the GPU already.
class DeviceParser {
 public:
  virtual ~DeviceParser() = default;

  /// Waits for `stream`. The host reads the prolog and the epilog, and all of a document that is flawed or expanded.
  virtual DeviceTree parse(std::span<const char> text, StreamHandle stream) = 0;
};

/// Of the options, only `checks` counts.
std::unique_ptr<DeviceParser> make_device_parser(const Options& options = {});
Tree download(const DeviceTree& tree, StreamHandle stream);

}  // namespace breakeven::xml
