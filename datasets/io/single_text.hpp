#pragma once

#include "datasets/io/decoder.hpp"

namespace breakeven::datasets {

/// The one text that a path stands for, for a parser that checks UTF-8 by itself and counts its own lines.
class SingleText {
 public:
  using Error = EncodingError;

  /// Opens a file, standard input, or a folder or an archive of one file.
  SingleText(const std::string& path, const Encoding& given);
  /// Takes bytes that may be compressed.
  explicit SingleText(Stream bytes, const Encoding& given = {});
  SingleText(const SingleText&) = delete;
  SingleText& operator=(const SingleText&) = delete;

  /// What the user should hear of, once the text has been read.
  Names notes;
  Encoding encoding;
  Decoder decoder;
};

/// Opens a regular file, to be read as it is and at any place. Throws an InputError if it is empty or of another kind.
std::shared_ptr<const RegularFile> open_regular_file(const std::string& path);

}  // namespace breakeven::datasets
