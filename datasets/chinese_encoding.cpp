#include "datasets/chinese_encoding.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <bitset>

#include "datasets/encoding.hpp"

namespace breakeven::datasets {
namespace {

template <class Visit>
void for_each_character(const std::string& text, const Visit& visit) {
  for (std::size_t at = 0; at < text.size();) {
    utf8proc_int32_t character = 0;
    at += utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(&text[at]), -1, &character);
    visit(character);
  }
}

/// The 3,755 characters of GB 2312's first level.
const std::bitset<0x10000>& common_characters() {
  static const auto common = [] {
    std::string codes;
    for (int code = 0xb0a1; code <= 0xd7f9; ++code) {
      if (code % 256 >= 0xa1 && code % 256 < 0xff) codes += {static_cast<char>(code / 256), static_cast<char>(code)};
    }
    std::string_view bytes = codes;
    std::string text;
    Converter("GB18030").convert(bytes, text);
    std::bitset<0x10000> set;
    for_each_character(text, [&](int character) { set.set(character); });
    return set;
  }();
  return common;
}

/// How usual a character is in Chinese text, from 0 to 1.
double usualness(int character) {
  const int page = character >> 8;
  if (character < 0x80) return is_plain_ascii(static_cast<char>(character)) ? 0.9 : 0;
  if (character > 0xffff) return 0.6;
  if (page == 0x20 || page == 0x30 || page == 0xff || common_characters()[character]) return 1;
  return page >= 0x4e && page <= 0x9f ? 0.6 : 0.1;
}

/// The mean of that, or zero if the bytes are not in this encoding.
double plausibility(std::string_view bytes, const std::string& encoding, bool is_end) {
  std::string text;
  if (!Converter(encoding).convert(bytes, text) || (is_end && !bytes.empty()) || text.find('\0') != std::string::npos)
    return 0;
  double sum = 0;
  double characters = 0;
  for_each_character(text, [&](int character) { sum += usualness(character), ++characters; });
  return sum / std::max(characters, 1.0);
}

}  // namespace

std::string guess_chinese_encoding(std::string_view sample, bool is_start, bool is_end) {
  if (std::string wide = is_start ? wide_encoding(sample) : ""; !wide.empty()) return wide;
  const Utf8Survey survey = survey_utf8(sample);
  const bool has_zero = sample.find('\0') != std::string::npos;
  const bool is_cut_short = !is_end && survey.first_invalid + 3 >= sample.size() && (sample.back() & 0x80) != 0;
  const bool is_valid = !has_zero && (survey.invalid_bytes == 0 || is_cut_short);
  // Only a few characters of UTF-16 are all ASCII by chance.
  constexpr std::size_t chance_bytes = 32;
  if ((is_valid && (survey.valid_sequences > 0 || sample.size() > chance_bytes)) || sample.starts_with("\xef\xbb\xbf"))
    return "UTF-8";

  std::string best = is_valid ? "UTF-8" : "GB18030";
  double best_score = plausibility(sample, best, is_end);
  // Any two Latin letters spell a Chinese character in UTF-16, so that must be mostly common ones.
  const auto plain = static_cast<std::size_t>(std::count_if(sample.begin(), sample.end(), is_plain_ascii));
  const double least_score = !has_zero && 4 * plain > 3 * sample.size() ? 0.9 : 0.7;
  for (const char* wide : {"UTF-16LE", "UTF-16BE"}) {
    const double score = is_start ? plausibility(sample, wide, is_end) : 0;
    if (score > std::max(best_score, least_score)) best = wide, best_score = score;
  }
  if (is_valid && best == "UTF-8") return best;
  // UTF-8 that is misread gives rare characters.
  if (survey.long_sequence_bytes > 2 * survey.invalid_bytes && best_score < 0.85) return "UTF-8";
  return best_score > 0 ? best : "";
}

std::size_t find_utf8_line(std::string_view bytes) {
  // GBK forms one such character by chance about once in fifty.
  constexpr std::size_t telling_bytes = 12;
  for (std::size_t start = 0, end = 0; start < bytes.size(); start = end + 1) {
    end = std::min(bytes.find('\n', start), bytes.size());
    const std::string_view line = bytes.substr(start, end - start);
    if (line.size() < telling_bytes || survey_utf8(line.substr(0, telling_bytes)).invalid_bytes > 3) continue;
    const Utf8Survey survey = survey_utf8(line);
    if (survey.invalid_bytes == 0 && survey.long_sequence_bytes >= telling_bytes) return start;
  }
  return std::string::npos;
}

}  // namespace breakeven::datasets
