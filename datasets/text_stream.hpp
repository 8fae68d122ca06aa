#pragma once

#include <functional>
#include <optional>

#include "datasets/encoding.hpp"
#include "harness/runtime/names.hpp"

/// Text of any size, decoded as it arrives. Unlike `decode_text`, it expects Chinese where a file is not Unicode.
namespace breakeven::datasets {

using TakeText = std::function<void(std::string_view)>;

struct Encoding {
  /// As iconv knows it. Without one, UTF-8, UTF-16, UTF-32 and GB18030, of which GBK is a part, are recognised.
  std::string name;
  /// Taken in place of a guess, for a file that is neither UTF-8 nor marked as Unicode.
  std::string otherwise;
  /// What messages tell the user to give.
  std::string flag = "--encoding";
};

/// Hands over UTF-8 in whole characters. Each line ends with LF, the last one too; a CR before that, and a byte order
/// mark, stay.
class TextStream {
 public:
  TextStream(std::string name, Encoding encoding, Names& notes, TakeText take);

  void add(std::string_view bytes);
  void finish();

 private:
  bool settle_encoding(bool is_all);
  void convert(bool is_all);
  void hand_over(std::string_view text, bool is_all);
  [[noreturn]] void fail(std::string_view good_text, std::string cause) const;

  std::string name_;
  Encoding given_;
  std::string encoding_;
  Names& notes_;
  TakeText take_;
  std::optional<Converter> converter_;
  std::string held_;
  std::string text_;
  bool has_started_ = false;
  std::size_t lines_ = 0;
  bool is_line_open_ = false;
  /// CR ends lines in a file whose first line it ends. Until that is known, CRs at the end wait.
  std::optional<bool> do_returns_end_lines_;
  std::size_t waiting_returns_ = 0;
};

struct TextVisitor {
  std::function<void(const std::string& name)> open;
  TakeText take;
  /// Standard input has nothing more for now.
  std::function<void()> pause;
};

/// Reads files, compressed or not, and the files of folders and archives in the order of their names. "-" is standard
/// input. Returns what the user should be told. The visitor may throw Enough.
Names stream_texts(const Names& paths, const Encoding& encoding, const TextVisitor& visitor);

}  // namespace breakeven::datasets
