#include "datasets/io/converter.hpp"

#include <iconv.h>

#include <array>
#include <cctype>
#include <cerrno>
#include <vector>

#include "datasets/io/unicode.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/names.hpp"

namespace breakeven::datasets {

/// A label that browsers take for more than iconv does (the WHATWG Encoding Standard).
struct BrowserEncoding {
  using Pairs = std::vector<std::pair<std::string_view, std::string_view>>;

  /// As `label_of` writes them.
  Names labels;
  const char* iconv_name;
  /// Bytes that iconv refuses under that name, and their characters.
  Pairs additions;
  /// Characters that iconv gives, and those that browsers give in their place.
  Pairs corrections;
};

namespace {

/// The letters and digits of a name, in lower case: "Shift_JIS" and "shift-jis" are one label.
std::string label_of(std::string_view encoding) {
  std::string label;
  for (const unsigned char byte : encoding) {
    if (std::isalnum(byte) != 0) label += static_cast<char>(std::tolower(byte));
  }
  return label;
}

const BrowserEncoding* find_browser_encoding(const std::string& label) {
  static const std::vector<BrowserEncoding> encodings{
      {{"gb2312", "gbk", "xgbk", "gb18030", "gb231280", "csgb2312", "chinese", "cp936"}, "GB18030", {{"\x80", "€"}}},
      {{"shiftjis", "sjis", "xsjis", "csshiftjis", "mskanji", "ms932", "windows31j"}, "CP932"},
      {{"euckr", "cseuckr", "ksc5601", "ksc56011987", "korean", "windows949", "cp949", "uhc"}, "CP949"},
      {{"latin1"}, "ISO-8859-1"},
      // Browsers read Hong Kong's characters together with the symbols of Windows, and no table of iconv has both.
      {{"big5", "big5hkscs", "cnbig5", "csbig5", "xxbig5"},
       "BIG5-HKSCS",
       {{"\xa1\x5a", "╴"},
        {"\xa1\xc3", "￣"},
        {"\xa1\xc5", "ˍ"},
        {"\xa1\xfe", "／"},
        {"\xa2\x40", "＼"},
        {"\xa2\xcc", "十"},
        {"\xa2\xce", "卅"},
        {"\xa3\xe1", "€"}},
       {{"•", "‧"},
        {"､", "﹑"},
        {"‾", "¯"},
        {"∼", "～"},
        {"♁", "⊕"},
        {"☉", "⊙"},
        {"／", "∕"},
        {"＼", "﹨"},
        {"¥", "￥"},
        {"¢", "￠"},
        {"£", "￡"}}}};
  const auto found = std::ranges::find_if(encodings, [&](const auto& each) { return contains(each.labels, label); });
  return found == encodings.end() ? nullptr : &*found;
}

void append_corrected(std::string_view part, const BrowserEncoding::Pairs& corrections, std::string& text) {
  while (!part.empty()) {
    const std::string_view before = part;
    take_character(part);
    const std::string_view character = before.substr(0, before.size() - part.size());
    const auto found = std::ranges::find(corrections, character, &BrowserEncoding::Pairs::value_type::first);
    text += found == corrections.end() ? character : found->second;
  }
}

/// How many of the first bytes could start a UTF-8 character. Unicode advises to replace that many as one fault.
std::size_t unfinished_utf8(std::string_view bytes) {
  const auto can_be_finished = [&](std::size_t size) {
    // No lead byte refuses both of these as its next.
    return std::ranges::any_of(std::array{'\x80', '\xa0'}, [&](char filler) {
      return walk_to_invalid_utf8(std::string(bytes.substr(0, size)).append(3, filler)) > 0;
    });
  };
  std::size_t size = 0;
  while (size < bytes.size() && can_be_finished(size + 1)) ++size;
  return size;
}

std::size_t copy_utf8(std::string_view& bytes, std::string& text) {
  const std::string_view valid = bytes.substr(0, walk_to_invalid_utf8(bytes));
  text += valid;
  bytes.remove_prefix(valid.size());
  const std::size_t unfinished = unfinished_utf8(bytes);
  return unfinished == bytes.size() ? 0 : std::max<std::size_t>(unfinished, 1);
}

std::size_t unit_of(const std::string& label) {
  if (label.starts_with("utf32") || label.find("ucs4") != std::string::npos) return 4;
  return label.starts_with("utf16") || label.starts_with("unicode") || label.find("ucs2") != std::string::npos ? 2 : 1;
}

}  // namespace

Converter::Converter(const std::string& encoding) : handle_(nullptr, iconv_close) {
  const std::string label = label_of(encoding);
  if (label == "utf8" || label == "utf8sig") return;
  browser_ = find_browser_encoding(label);
  iconv_t handle = iconv_open("UTF-8", browser_ != nullptr ? browser_->iconv_name : encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(handle) != -1) handle_.reset(handle);
  // iconv takes an empty name for the locale's encoding.
  if (!handle_ || label.empty()) throw InputError("unknown encoding '" + encoding + "'; 'iconv --list' has the names");
  unit_ = unit_of(label);
  is_windows_949_ = browser_ != nullptr && browser_->iconv_name == std::string_view("CP949");
  extends_ascii_ = label.starts_with("iso8859") || label.starts_with("latin") || label.ends_with("ascii");
  holds_letters_back_ = label.ends_with("1255") || label.ends_with("1258") || label.starts_with("tcvn");
}

std::size_t Converter::convert(std::string_view& bytes, std::string& text) {
  if (is_utf8()) return copy_utf8(bytes, text);
  while (!bytes.empty()) {
    // DBLP's gigabytes declare ISO-8859-1 and are all ASCII, which is copied many times faster than it is converted.
    constexpr std::size_t stretch_bytes = 256;
    if (const std::string_view stretch = bytes.substr(0, stretch_bytes); extends_ascii_ && is_ascii(stretch)) {
      text += stretch;
      bytes.remove_prefix(stretch.size());
      continue;
    }
    const int cause = step(bytes, text);
    if (cause == 0 || cause == E2BIG || convert_addition(bytes, text)) continue;
    if (cause == EINVAL) return 0;
    if (holds_letters_back_) flush(text);
    return fault_size(bytes);
  }
  return 0;
}

std::size_t Converter::convert_replacing(std::string_view& bytes, std::string& text, bool is_last) {
  for (std::size_t replaced = 0;;) {
    std::size_t fault = convert(bytes, text);
    if (fault == 0 && is_last) fault = bytes.size();
    if (fault == 0) return replaced;
    text += "\ufffd";
    bytes.remove_prefix(fault);
    replaced += fault;
  }
}

int Converter::step(std::string_view& bytes, std::string& text) {
  std::array<char, 65536> block;
  char* input = const_cast<char*>(bytes.data());
  std::size_t input_left = bytes.size();
  char* output = block.data();
  std::size_t room = block.size();
  const int cause = iconv(handle_.get(), &input, &input_left, &output, &room) == SIZE_MAX ? errno : 0;
  // glibc reports this one code of Windows-949 only after it has passed it.
  constexpr std::string_view passed_fault = "\xa2\xe8";
  if (cause == EILSEQ && is_windows_949_ && bytes.substr(0, bytes.size() - input_left).ends_with(passed_fault))
    input_left += passed_fault.size();
  bytes.remove_prefix(bytes.size() - input_left);
  const std::string_view part(block.data(), output);
  if (browser_ != nullptr && !browser_->corrections.empty()) {
    append_corrected(part, browser_->corrections, text);
  } else {
    text += part;
  }
  return cause;
}

bool Converter::convert_addition(std::string_view& bytes, std::string& text) const {
  if (browser_ == nullptr) return false;
  for (const auto& [code, character] : browser_->additions) {
    if (!bytes.starts_with(code)) continue;
    text += character;
    bytes.remove_prefix(code.size());
    return true;
  }
  return false;
}

/// A lead byte takes the next one with it, unless that is ASCII. Left behind, it would pair up with the wrong bytes.
std::size_t Converter::fault_size(std::string_view bytes) {
  if (unit_ > 1 || bytes.size() < 2 || is_ascii(bytes.substr(1, 1))) return std::min(unit_, bytes.size());
  std::string_view first = bytes.substr(0, 1);
  std::string unused;
  return step(first, unused) == EINVAL ? 2 : 1;
}

void Converter::flush(std::string& text) {
  if (is_utf8()) return;
  std::array<char, 64> block{};
  char* output = block.data();
  std::size_t room = block.size();
  iconv(handle_.get(), nullptr, nullptr, &output, &room);
  text.append(block.data(), output);
}

bool is_wide_encoding(const std::string& encoding) { return unit_of(label_of(encoding)) > 1; }

}  // namespace breakeven::datasets
