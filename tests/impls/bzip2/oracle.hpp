#pragma once

#include <bzlib.h>

#include <optional>
#include <string>
#include <vector>

#include "harness/os/files.hpp"
#include "impls/bzip2/bench/libbz2.hpp"
#include "impls/bzip2/bzip2.hpp"

/// What libbz2 says of a file, for the tests and the fuzzer.
namespace breakeven::bzip2::oracle {

inline constexpr std::uint64_t block_mark = 0x314159265359;
inline constexpr std::uint64_t end_mark = 0x177245385090;

inline std::uint64_t bits_at(const std::string& file, std::size_t first, int count) {
  std::uint64_t value = 0;
  for (std::size_t bit = first; bit < first + count; ++bit) value = value << 1 | (file[bit / 8] >> (7 - bit % 8) & 1);
  return value;
}

inline void set_bits(std::string& file, std::size_t first, int count, std::uint64_t value) {
  for (std::size_t bit = first; count-- > 0; ++bit) {
    const int mask = 0x80 >> bit % 8;
    file[bit / 8] = static_cast<char>((value >> count & 1) != 0 ? file[bit / 8] | mask : file[bit / 8] & ~mask);
  }
}

/// Gives a stream of one block the CRCs of whatever libbz2 reads from it, so that a changed block is still sound.
inline std::string with_sound_crcs(std::string file) {
  constexpr std::size_t block_crc_bit = 80;
  if (file.size() < 32) return file;
  bz_stream state{};
  BZ2_bzDecompressInit(&state, 0, 0);
  state.next_in = file.data();
  state.avail_in = file.size();
  std::uint32_t crc = ~0U;
  std::string text(1 << 16, '\0');
  for (int status = BZ_OK; status == BZ_OK && state.avail_out == 0;) {
    state.next_out = text.data();
    state.avail_out = text.size();
    status = BZ2_bzDecompress(&state);
    for (const char byte : std::string_view(text).substr(0, text.size() - state.avail_out)) {
      crc ^= std::uint32_t{static_cast<unsigned char>(byte)} << 24;
      for (int bit = 0; bit < 8; ++bit) crc = crc << 1 ^ (crc >> 31) * 0x04c11db7;
    }
  }
  BZ2_bzDecompressEnd(&state);
  set_bits(file, block_crc_bit, 32, ~crc);
  for (std::size_t padding = 0; padding < 8; ++padding) {
    const std::size_t stream_crc_bit = file.size() * 8 - padding - 32;
    if (bits_at(file, stream_crc_bit - 48, 48) == end_mark) set_bits(file, stream_crc_bit, 32, ~crc);
  }
  return file;
}

/// The text, or nothing if libbz2 refuses the file.
inline std::optional<std::string> libbz2_text(const std::string& file) try {
  return libbz2::decompress(bytes_of(file));
} catch (const InputError&) {
  return std::nullopt;
}

/// The text, or else the refusal.
struct Outcome {
  std::optional<std::string> text;
  std::string refusal;

  bool operator==(const Outcome&) const = default;
};

inline Outcome outcome_of(Engine& engine, const std::string& file) try {
  const std::vector<char> exact(file.begin(), file.end());  // so that AddressSanitizer sees any read beyond it
  return {engine.decompress(std::as_bytes(std::span(exact)))};
} catch (const Damage& damage) {
  return {std::nullopt, damage.what()};
}

}  // namespace breakeven::bzip2::oracle
