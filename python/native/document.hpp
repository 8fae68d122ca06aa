#pragma once

#include <optional>

#include "datasets/io/single_text.hpp"
#include "impls/xml/source.hpp"
#include "python/native/calls.hpp"

namespace breakeven::python {

/// An XML document as Python names it, to be read once. It may be compressed, and in any encoding that it declares.
/// Make and destroy it with the GIL, and use it without.
class Document {
 public:
  static Document of_path(const nb::bytes& path, std::string encoding);
  static Document of_bytes(Input<std::uint8_t> bytes, std::string encoding);
  /// `read(size)` returns the next bytes, as a binary file's method does. It may be called on any thread.
  static Document of_reader(nb::callable read, std::string name, std::string encoding);

  /// Call this before the functions below. The threads decompress.
  void open(int threads);

  /// Returns the text if it lies in memory, and needs neither decompressing nor converting.
  std::optional<std::string_view> text_in_place();

  /// These last as long as the document. There is a source only for a plain file.
  std::optional<xml::Source> source(int threads);
  xml::Feed feed();

  /// Calls `work`, and names the document in a SyntaxError that it throws.
  void naming_faults(const std::function<void()>& work) const;

 private:
  Document(std::string name, std::string encoding);

  std::string name_;
  datasets::Encoding encoding_;
  Input<std::uint8_t> bytes_;
  nb::object read_;
  const datasets::ByteStream* stream_of_bytes_ = nullptr;
  std::shared_ptr<datasets::SingleText> text_;
};

}  // namespace breakeven::python
