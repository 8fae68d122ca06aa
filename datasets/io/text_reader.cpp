#include "datasets/io/text_reader.hpp"

#include <fmt/format.h>

#include "datasets/io/unicode.hpp"
#include "harness/runtime/host/counting.hpp"

namespace breakeven::datasets {
namespace {

/// How far beyond the first CR an LF is waited for, before CR is taken for the file's line end.
constexpr std::size_t line_feed_reach = std::size_t{16} << 20;

/// Copies `text` without the CRs that stand right before an LF.
void append_without_returns(std::string_view text, std::string& copy) {
  for (std::size_t end = 0; (end = text.find('\n')) != std::string::npos; text.remove_prefix(end + 1)) {
    const std::string_view line = text.substr(0, end);
    copy.append(line.substr(0, line.find_last_not_of('\r') + 1)).push_back('\n');
  }
  copy += text;
}

}  // namespace

std::string_view TextReader::next() {
  while (!has_ended_) {
    std::string_view text = decode();
    const bool is_last = text.empty();
    has_ended_ = is_last;
    // Each program that a file has passed through may have added a mark.
    while (!has_started_ && text.starts_with(utf8_byte_order_mark)) text.remove_prefix(utf8_byte_order_mark.size());
    has_started_ = has_started_ || !text.empty();
    if (const std::size_t zero = text.find('\0'); zero != std::string::npos) {
      text = text.substr(0, zero);
      stop(fmt::format("a zero byte: the file is damaged or no text, or it is UTF-16 or UTF-32 that needs {}",
                       encoding_flag_));
    }
    text = with_line_feeds(text, has_ended_);
    lines_ += count_line_feeds(text);
    if (!text.empty()) return text;
  }
  if (failure_) std::rethrow_exception(failure_);
  if (!fault_.empty()) throw InputError(fmt::format("{}:{}: {}", name(), lines_ + 1, fault_));
  return {};
}

std::string TextReader::read_all() {
  std::string all;
  for (std::string_view text; !(text = next()).empty();) all += text;
  return all;
}

std::string_view TextReader::decode() {
  try {
    return decoder_.next();
  } catch (const EncodingError& error) {
    stop(error.what());
  } catch (const InputError&) {
    failure_ = std::current_exception();
  }
  return {};
}

void TextReader::stop(std::string cause) {
  fault_ = std::move(cause);
  has_ended_ = true;
}

std::string_view TextReader::with_line_feeds(std::string_view text, bool is_last) {
  if (line_end_ == LineEnd::unknown) {
    const std::size_t first_return = held_.empty() ? text.find('\r') : 0;
    const std::size_t line_feed = text.find('\n');
    const std::size_t distance = held_.size() + std::min(line_feed, text.size());
    const bool is_out_of_reach = first_return != std::string::npos && distance > first_return + line_feed_reach;
    if (line_feed == std::string::npos && !is_last && !is_out_of_reach) {
      held_ += text.substr(std::min(first_return, text.size()));
      return text.substr(0, first_return);
    }
    line_end_ = line_feed != std::string::npos && !is_out_of_reach ? LineEnd::line_feed : LineEnd::carriage_return;
  }
  if (line_end_ == LineEnd::carriage_return) {
    const std::size_t line_feed = text.find('\n');
    if (line_feed != std::string::npos) stop("this line ends with LF, but the 16 MiB before it have only CR; use one");
    text_ = std::exchange(held_, {}).append(text.substr(0, line_feed));
    std::ranges::replace(text_, '\r', '\n');
    return text_;
  }
  if (held_.empty() && text.find('\r') == std::string::npos) return text;
  // CRs at the end wait for what follows them. At the file's end they are dropped.
  const std::size_t settled = text.find_last_not_of('\r') + 1;
  text_.clear();
  if (settled > 0 || is_last) append_without_returns(std::exchange(held_, {}).append(text.substr(0, settled)), text_);
  held_ += text.substr(settled);
  if (is_last) text_.erase(text_.find_last_not_of('\r') + 1);
  return text_;
}

std::size_t count_line_feeds(std::string_view text) {
  return count_places(0, text.size(), [text](std::size_t at) { return text[at] == '\n'; });
}

}  // namespace breakeven::datasets
