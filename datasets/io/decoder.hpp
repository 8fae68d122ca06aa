#pragma once

#include <optional>

#include "datasets/io/byte_stream.hpp"
#include "datasets/io/converter.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/names.hpp"

namespace breakeven::datasets {

/// What the user has said about the encoding of an input.
struct Encoding {
  /// Empty if they named none.
  std::string name;
  /// Whether bytes that are no character become U+FFFD, and are counted. Otherwise they are an error.
  bool replaces = false;
  /// The flags that a message offers for these two. An input that has no flag for the second leaves it empty.
  std::string_view name_flag = "--encoding";
  std::string_view replace_flag = "--encoding-errors replace";

  /// The end of a message about bytes that are no character.
  std::string ways_on() const;
};

/// Its message gives the cause alone. The caller knows how much text came before, and so adds the place.
class EncodingError : public InputError {
 public:
  using InputError::InputError;
};

/// Turns a stream into UTF-8. Its encoding is that of a byte order mark, else the given one, else that of an XML
/// declaration, else UTF-8. Nothing is guessed. The mark stays in the text, as U+FEFF.
class Decoder {
 public:
  /// `notes` gets the count of replaced bytes, at the stream's end.
  Decoder(Stream bytes, Encoding given, Names& notes);

  const std::string& name() const { return bytes_->name(); }

  /// The next whole characters, or nothing at the end. The view lasts until the next call. All that precedes a fault
  /// is returned before the EncodingError is thrown.
  std::string_view next();

  /// The stream itself, if it needs neither converting nor replacing: for a caller that checks UTF-8 by itself.
  ByteStream* unchecked_utf8();

  /// Where the bytes lie that next() has not returned, if they are meant as UTF-8 and lie in a regular file.
  std::optional<FileExtent> unread_utf8();
  /// Goes on at this offset of that file, where a character starts.
  void seek(std::uint64_t offset);

 private:
  void choose_encoding();
  /// Reads more bytes behind those that are still undecoded. Returns false at the end.
  bool read_more();
  void convert(bool is_last);

  Stream bytes_;
  Encoding given_;
  Names& notes_;
  std::string encoding_;
  bool is_marked_ = false;
  std::optional<Converter> converter_;
  std::string buffer_;
  std::string_view undecoded_;
  std::string text_;
  std::size_t replaced_ = 0;
  bool has_ended_ = false;
  bool has_failed_ = false;
};

}  // namespace breakeven::datasets
