#pragma once

#include <memory>

#include "impls/xml/options.hpp"
#include "impls/xml/piece.hpp"
#include "impls/xml/source.hpp"

/// XML parsing: a document in UTF-8 goes in, and its element tree comes out as flat arrays of offsets into the text.
///
///     xml::Parser parser({.backend = Backend::omp});
///     const std::string_view text = "<a><b id='1'/></a>";
///     const xml::Tree& tree = parser.parse(text);
///     const xml::Element& b = tree.elements[1];   // its parent is 0
///     text.substr(b.offset + 1, b.name_size);     // "b"
///     const xml::Attribute& id = tree.attributes_of(b)[0];
///     text.substr(id.value, id.value_size);       // "1"
///
/// A parse rejects whatever is not well-formed XML 1.0, fifth edition. docs/xml.md has the rules.
namespace breakeven::xml {

class Scanner;

/// A piece of a streaming document, with the elements that start in it. The first piece starts at the root. The text
/// and the tree last only until the Visit that is given them returns.
struct Part {
  Piece piece;
  const Tree& tree;
  /// The document has declarations that were not read, so an unknown entity is no fault. A Decoder needs to know.
  bool keeps_unknown_entities;
};

/// Is called for each part of a document, in order, on the caller's thread. A document that is not well-formed is shown
/// up to its fault. If it throws a Fault, the parse ends with a SyntaxError for that place.
using Visit = std::function<void(const Part&)>;

/// Parses documents in host memory, one at a time. It keeps its buffers from one to the next, and with the cuda backend
/// the GPU that was selected when it was made.
///
/// Each function throws a SyntaxError for a document that is not well-formed, and passes on whatever a Source, a Feed
/// or a Visit throws. The parser can be used again afterwards.
class Parser {
 public:
  /// Throws an InputError if the options are invalid, or ask for CUDA in a build without it.
  explicit Parser(const Options& options = {});
  /// For the project's own backends and tests: see core/scanner.hpp.
  explicit Parser(std::unique_ptr<Scanner> scanner, bool checks = true);
  Parser(Parser&& other) noexcept;
  Parser& operator=(Parser&& other) noexcept;
  ~Parser();

  /// Parses a whole document. The tree belongs to the parser, and lasts until the next call of any of these functions;
  /// move it out to keep it. It holds offsets into `text`, and no pointers.
  Tree& parse(std::string_view text);

  /// As above, but it holds only a piece of the text at a time, unless the document must be expanded.
  Tree& parse(const Source& source);

  /// Shows the document to `visit` part by part, and returns its counts. It holds only one part at a time, so the
  /// document may be larger than memory. `visit` may be empty.
  Summary stream(const Source& source, const Visit& visit);
  Summary stream(const Feed& feed, const Visit& visit);

 private:
  std::unique_ptr<Scanner> scanner_;
  bool checks_;
  std::array<HostArray<char>, 2> buffers_;
  Tree tree_;
};

/// A Tree whose two arrays lie in GPU memory. It owns nothing.
struct DeviceTree {
  std::span<Element> elements;
  std::span<Attribute> attributes;
  Summary summary;
  /// As in a Tree. This text lies in host memory.
  std::string_view expanded;
};

/// The tuned GPU parser, for text that is on the GPU already.
class DeviceParser {
 public:
  virtual ~DeviceParser() = default;

  /// Parses `text`, which lies in GPU memory, on `stream`, and waits for the stream. The tree belongs to the parser,
  /// and lasts until the next call. Throws a SyntaxError for a document that is not well-formed.
  ///
  /// The host reads what stands before and after the root, and all of a document that has a fault or must be expanded.
  virtual DeviceTree parse(std::span<const char> text, StreamHandle stream) = 0;
};

/// Makes a parser that keeps the GPU which is selected now. Of the options, only `checks` counts. Throws an InputError
/// in a build without CUDA.
std::unique_ptr<DeviceParser> make_device_parser(const Options& options = {});

/// Copies a tree to the host on `stream`, and waits for the stream. The caller owns the copy.
Tree download(const DeviceTree& tree, StreamHandle stream);

}  // namespace breakeven::xml
