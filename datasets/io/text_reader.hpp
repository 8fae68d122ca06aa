#pragma once

#include <exception>

#include "datasets/io/decoder.hpp"
#include "harness/runtime/host_array.hpp"

namespace breakeven::datasets {

/// Where a line of a file starts, and how many stand before it.
struct LinePlace {
  std::uint64_t offset;
  std::size_t lines_before;
};

/// A stream as text: UTF-8 with LF line ends, no zero byte, and no byte order mark at the start of a line.
///
/// A line ends with LF or CRLF. In a file that has no LF it ends with CR; elsewhere a CR is a character like any other.
/// Throws an InputError with the file, the line and the cause, once all the text before the fault has been returned.
class TextReader {
 public:
  TextReader(Stream bytes, const Encoding& encoding, Names& notes)
      : decoder_(std::move(bytes), encoding, notes), encoding_flag_(encoding.name_flag) {}

  const std::string& name() const { return decoder_.name(); }

  /// Makes this a reader of some of a file's lines, from there to the stream's end. The file must be plain UTF-8 with
  /// LF, and nothing may have been read.
  void start_at(LinePlace place);
  /// Nothing if it reads a whole file.
  const std::optional<LinePlace>& start() const { return start_; }

  /// The next whole characters, or nothing at the end. The view lasts until the next call.
  std::string_view next();

  std::string read_all();

  /// The quick way through a regular file in UTF-8. Threads read up to `bytes` straight into the end of `text`, and
  /// check them there. It keeps whole lines only. Returns false, and keeps nothing, if next() must take the text that
  /// comes now: that of a pipe, a very long line, or text with a fault.
  bool append_lines(HostArray<char>& text, std::size_t bytes, int threads);

 private:
  enum class LineEnd { unknown, line_feed, carriage_return };

  /// Returns nothing at the end and at a fault, which it keeps for `next` to throw.
  std::string_view decode();
  std::string_view with_line_feeds(std::string_view text, bool is_last);
  std::string_view without_marks(std::string_view text);
  void stop(std::string cause);

  Decoder decoder_;
  std::string_view encoding_flag_;
  std::optional<LinePlace> start_;
  LineEnd line_end_ = LineEnd::unknown;
  /// From a CR whose meaning depends on what follows it.
  std::string held_;
  std::string text_;
  std::size_t lines_ = 0;
  bool is_at_line_start_ = true;
  /// append_lines() has failed on the file's bytes before this offset, and does not try them again.
  std::uint64_t slow_until_ = 0;
  bool has_ended_ = false;
  /// A fault of the text, which needs its line, or one of the stream below.
  std::string fault_;
  std::exception_ptr failure_;
};

/// Takes the first line off `text`, and returns it without its LF.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

std::size_t count_line_feeds(std::string_view text);

}  // namespace breakeven::datasets
