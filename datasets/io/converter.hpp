#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace breakeven::datasets {

struct BrowserEncoding;

/// Converts from one encoding to UTF-8, a part at a time.
class Converter {
 public:
  /// Takes iconv's names, but `gb2312`, `gbk`, `shift_jis`, `big5` and `euc-kr` mean the larger sets that browsers read
  /// under them. Throws an InputError for an unknown name.
  explicit Converter(const std::string& encoding);

  bool is_utf8() const { return handle_ == nullptr; }

  /// Appends to `text` all that precedes the first fault, and takes it off `bytes`. Returns how many bytes the fault
  /// has, or zero if there is none. A character that the end of `bytes` cuts off stays there, and is no fault.
  std::size_t convert(std::string_view& bytes, std::string& text);

  /// The same, but it writes U+FFFD for each fault and goes on. With `is_last`, a character that is cut off is a fault
  /// too. Returns how many bytes it has replaced.
  std::size_t convert_replacing(std::string_view& bytes, std::string& text, bool is_last);

  /// Call it at the end: some encodings hold a letter back, since an accent may follow.
  void flush(std::string& text);

 private:
  /// One call of iconv. Returns its errno.
  int step(std::string_view& bytes, std::string& text);
  std::size_t fault_size(std::string_view bytes);
  bool convert_addition(std::string_view& bytes, std::string& text) const;

  std::unique_ptr<void, int (*)(void*)> handle_;
  const BrowserEncoding* browser_ = nullptr;
  /// The bytes of a code unit: 2 in UTF-16, 4 in UTF-32, and else 1.
  std::size_t unit_ = 1;
  bool extends_ascii_ = false;
  bool holds_letters_back_ = false;
  bool is_windows_949_ = false;
};

/// Whether this names UTF-16, UTF-32 or one of their forerunners.
bool is_wide_encoding(const std::string& encoding);

}  // namespace breakeven::datasets
