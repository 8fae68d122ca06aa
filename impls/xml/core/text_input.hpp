#pragma once

#include <memory>
#include <optional>

#include "impls/xml/core/causes.hpp"
#include "impls/xml/source.hpp"

/// Makes a user's text the parser's input. The library reads no files, so the caller hands in the reader: `Text` is
/// datasets::SingleText, and `File` is datasets::RegularFile.
namespace breakeven::xml {

/// Long stretches are read on several threads.
template <class File>
Source file_source(std::shared_ptr<const File> file, int threads) {
  const std::uint64_t size = file->size();
  return {size, [file = std::move(file), threads](std::uint64_t offset, std::span<char> bytes) {
            file->read_at(offset, bytes, threads);
          }};
}

/// The text as a source, if it is a regular file that needs neither decompressing nor converting.
template <class Text>
std::optional<Source> plain_source(Text& text, int threads) try {
  const auto* bytes = text.decoder.unchecked_utf8();
  auto file = bytes == nullptr ? nullptr : bytes->file();
  return file ? std::optional(file_source(std::move(file), threads)) : std::nullopt;
} catch (const typename Text::Error& error) {
  throw SyntaxError({}, error.what());
}

/// It can be run once, while `text` lives. Bytes that are no character throw a SyntaxError.
template <class Text>
Feed feed_of(Text& text) {
  return [&text](const Take& take) {
    Place place;
    try {
      if (auto* bytes = text.decoder.unchecked_utf8()) return bytes->drain(take);
      for (std::string_view part; !(part = text.decoder.next()).empty(); place.advance(part)) take(part);
    } catch (const typename Text::Error& error) {
      throw SyntaxError(place, error.what());
    }
  };
}

/// A fault as the user is told it: with the file, and for bytes that are not UTF-8, with the ways on.
template <class Text>
InputError error_in(const Text& text, const SyntaxError& fault) {
  const std::string message = text.decoder.name() + ": " + fault.what();
  return InputError(message.ends_with(causes::not_utf8) ? message + "; " + text.encoding.ways_on() : message);
}

}  // namespace breakeven::xml
