#include "impls/xml/tool/input.hpp"

#include "datasets/io/decompress.hpp"
#include "datasets/io/input.hpp"

namespace breakeven::xml {
namespace {

Source source_of_file(std::shared_ptr<const datasets::RegularFile> file, int threads) {
  const std::uint64_t size = file->size();
  return {size, [file = std::move(file), threads](std::uint64_t offset, std::span<char> bytes) {
            file->read_at(offset, bytes, threads);
          }};
}

}  // namespace

Source file_source(const std::string& path, int threads) {
  auto file = datasets::open_bytes(path)->file();
  if (!file) throw InputError(path + ": it is empty, or no regular file");
  return source_of_file(std::move(file), threads);
}

DocumentInput::DocumentInput(const std::string& path, const datasets::Encoding& encoding)
    : encoding_(encoding), decoder_(datasets::open_input(path, encoding, notes_), encoding, notes_) {}

DocumentInput::DocumentInput(datasets::Stream bytes) : decoder_(datasets::decompressed(std::move(bytes)), {}, notes_) {}

InputError DocumentInput::error_for(const SyntaxError& fault) const {
  const std::string message = decoder_.name() + ": " + fault.what();
  return InputError(message.ends_with(causes::not_utf8) ? message + "; " + encoding_.ways_on() : message);
}

std::optional<Source> DocumentInput::source(int threads) try {
  const datasets::ByteStream* bytes = decoder_.unchecked_utf8();
  auto file = bytes == nullptr ? nullptr : bytes->file();
  return file ? std::optional(source_of_file(std::move(file), threads)) : std::nullopt;
} catch (const datasets::EncodingError& error) {
  throw SyntaxError({}, error.what());
}

Feed DocumentInput::feed() {
  return [this](const Take& take) {
    Place place;
    try {
      if (datasets::ByteStream* bytes = decoder_.unchecked_utf8()) return bytes->drain(take);
      for (std::string_view text; !(text = decoder_.next()).empty(); place.advance(text)) take(text);
    } catch (const datasets::EncodingError& error) {
      throw SyntaxError(place, error.what());
    }
  };
}

}  // namespace breakeven::xml
