#include "datasets/formats/raw_words.hpp"

#include <fmt/format.h>

#include <bit>

#include "datasets/io/input.hpp"

namespace breakeven::datasets {

static_assert(std::endian::native == std::endian::little, "raw arrays are read as they are");

RawWords::RawWords(const std::string& path, Names& notes) {
  bytes_ = open_binary_input(path, notes);
  if (const auto file = bytes_->file()) require_whole_words(file->size());
}

std::optional<std::uint64_t> RawWords::size() const {
  const auto file = bytes_->file();
  return file ? std::optional(file->size() / sizeof(std::uint32_t)) : std::nullopt;
}

std::size_t RawWords::read(std::span<std::uint32_t> words, int threads) {
  const std::span room(reinterpret_cast<char*>(words.data()), words.size_bytes());
  std::size_t count = 0;
  if (const auto file = bytes_->file()) {
    count = std::min<std::uint64_t>(room.size(), file->size() - offset_);
    file->read_at(offset_, room.first(count), threads);
  } else {
    count = bytes_->fill(room);
  }
  require_whole_words(offset_ += count);
  return count / sizeof(std::uint32_t);
}

std::vector<std::uint32_t> RawWords::read_up_to(std::size_t most) {
  constexpr std::size_t words_at_a_time = std::size_t{1} << 18;
  std::vector<std::uint32_t> words;
  words.reserve(std::min<std::uint64_t>(most, size().value_or(0)) + words_at_a_time);
  for (std::size_t count = 1; count > 0 && words.size() < most;) {
    const std::size_t before = words.size();
    words.resize(std::min(most, before + words_at_a_time));
    count = read(std::span(words).subspan(before), 1);
    words.resize(before + count);
  }
  return words;
}

void RawWords::require_whole_words(std::uint64_t bytes) const {
  if (bytes % sizeof(std::uint32_t) == 0) return;
  throw InputError(fmt::format("{}: its {} bytes are not a whole number of 32-bit words; the last starts at offset {}",
                               name(), bytes, bytes - bytes % sizeof(std::uint32_t)));
}

}  // namespace breakeven::datasets
