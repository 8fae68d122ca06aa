#include "datasets/encoding.hpp"

#include <fmt/format.h>
#include <iconv.h>
#include <utf8proc.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "harness/runtime/error.hpp"

namespace breakeven::datasets {

using namespace std::string_view_literals;

Converter::Converter(const std::string& encoding) : handle_(nullptr, iconv_close), reads_euro_(encoding == "GB18030") {
  iconv_t handle = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(handle) == -1) throw InputError("unknown encoding '" + encoding + "'");
  handle_.reset(handle);
}

bool Converter::convert(std::string_view& bytes, std::string& text) {
  std::array<char, 65536> block;
  while (!bytes.empty()) {
    char* input = const_cast<char*>(bytes.data());
    std::size_t input_left = bytes.size();
    char* output = block.data();
    std::size_t room = block.size();
    const int cause = iconv(handle_.get(), &input, &input_left, &output, &room) == SIZE_MAX ? errno : 0;
    text.append(block.data(), output);
    bytes.remove_prefix(bytes.size() - input_left);
    if (cause == 0 || cause == E2BIG) continue;
    if (!reads_euro_ || bytes.front() != '\x80') return cause == EINVAL;
    text += "€";
    bytes.remove_prefix(1);
  }
  return true;
}

std::string not_in_encoding(const std::string& encoding) {
  return fmt::format("this is not {}; name the file's encoding with --encoding", encoding);
}

std::string wide_encoding(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe\0\0"sv)) return "UTF-32LE";
  if (bytes.starts_with("\0\0\xfe\xff"sv)) return "UTF-32BE";
  if (bytes.starts_with("\xff\xfe")) return "UTF-16LE";
  if (bytes.starts_with("\xfe\xff")) return "UTF-16BE";
  bytes = bytes.substr(0, 4096);
  std::array<std::size_t, 2> zeros{};
  for (std::size_t i = 0; i < bytes.size(); ++i) zeros.at(i % 2) += static_cast<std::size_t>(bytes[i] == '\0');
  if (4 * zeros[1] > bytes.size() && 8 * zeros[0] < zeros[1]) return "UTF-16LE";
  return 4 * zeros[0] > bytes.size() && 8 * zeros[1] < zeros[0] ? "UTF-16BE" : "";
}

Utf8Survey survey_utf8(std::string_view bytes) {
  Utf8Survey survey;
  const auto* data = reinterpret_cast<const utf8proc_uint8_t*>(bytes.data());
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (std::uint64_t eight = 0; i + 8 <= bytes.size()) {
      std::memcpy(&eight, data + i, 8);
      if ((eight & 0x8080808080808080) == 0) i += 7;
    }
    if (data[i] < 0x80) continue;
    utf8proc_int32_t character = 0;
    const auto length = utf8proc_iterate(data + i, static_cast<utf8proc_ssize_t>(bytes.size() - i), &character);
    if (length > 0) {
      ++survey.valid_sequences;
      if (length > 2) survey.long_sequence_bytes += length;
      i += static_cast<std::size_t>(length) - 1;
    } else {
      ++survey.invalid_bytes;
      survey.first_invalid = std::min(survey.first_invalid, i);
    }
  }
  return survey;
}

std::size_t first_invalid_utf8(std::string_view bytes) {
  constexpr std::size_t edge = 8;
  if (bytes.size() < 2 * edge) return survey_utf8(bytes).first_invalid;
  // Each byte is judged by the three before it, with no branch, so that the compiler uses SIMD.
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  std::uint8_t faults = 0;
  for (std::size_t i = 3; i < bytes.size(); ++i) {
    const std::uint8_t byte = data[i];
    const std::uint8_t last = data[i - 1];
    const bool must_continue = (last >= 0xc0) | (data[i - 2] >= 0xe0) | (data[i - 3] >= 0xf0);
    faults |= (must_continue ^ ((byte & 0xc0) == 0x80)) | ((last & 0xfe) == 0xc0) | (last > 0xf4) |
              ((last == 0xe0) & (byte < 0xa0)) | ((last == 0xed) & (byte >= 0xa0)) | ((last == 0xf0) & (byte < 0x90)) |
              ((last == 0xf4) & (byte >= 0x90));
  }
  if (faults != 0 || survey_utf8(bytes.substr(0, edge)).first_invalid < 3) return survey_utf8(bytes).first_invalid;
  std::size_t last_start = bytes.size() - 1;
  while ((data[last_start] & 0xc0) == 0x80) --last_start;
  return survey_utf8(bytes.substr(last_start)).invalid_bytes > 0 ? last_start : std::string::npos;
}

}  // namespace breakeven::datasets
