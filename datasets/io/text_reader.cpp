#include "datasets/io/text_reader.hpp"

#include <fmt/format.h>

#include <cstring>

#include "datasets/io/unicode.hpp"
#include "harness/runtime/host/counting.hpp"
#include "harness/runtime/parallel.hpp"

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

/// Copies `text` without the byte order marks that start a line. Joining files leaves each one's there, where it would
/// change the first value.
std::string copy_without_marks(std::string_view text, bool starts_line) {
  std::string copy;
  for (std::size_t mark = 0; (mark = text.find(utf8_byte_order_mark)) != std::string::npos;) {
    copy += text.substr(0, mark);
    if (!(copy.empty() ? starts_line : copy.back() == '\n')) copy += utf8_byte_order_mark;
    text.remove_prefix(mark + utf8_byte_order_mark.size());
  }
  return copy += text;
}

/// What a thread reads at a time. It is still in that core's cache when it is checked.
constexpr std::size_t checked_piece_bytes = std::size_t{256} << 10;

Survey read_and_survey(const FileExtent& extent, std::span<char> bytes, int threads) {
  const std::string_view text(bytes.data(), bytes.size());
  std::vector<Survey> pieces(divide_up(bytes.size(), checked_piece_bytes));
  const auto read_piece = [&](std::size_t first, std::size_t count) {
    extent.file->read_at(extent.first + first, bytes.subspan(first, count));
    pieces[first / checked_piece_bytes] = survey(text.substr(first, count), Survey::bytes_behind);
  };
  parallel_for(bytes.size(), checked_piece_bytes, read_piece, threads);
  // A piece's first bytes can be judged only once the piece before it is there.
  Survey whole;
  for (std::size_t first = 0; first < bytes.size(); first += checked_piece_bytes) {
    whole += pieces[first / checked_piece_bytes];
    whole += survey(text.substr(0, first + Survey::bytes_behind), first);
  }
  return whole;
}

/// Takes the CRs and the marks out of whole lines, in place, and returns their new size.
std::size_t tidy_lines(std::span<char> lines, bool starts_line, int threads) {
  const std::string_view text(lines.data(), lines.size());
  std::vector<std::size_t> starts{0};
  while (starts.back() < text.size())
    starts.push_back(text.find('\n', std::min(starts.back() + checked_piece_bytes, text.size() - 1)) + 1);
  std::vector<std::size_t> sizes(starts.size() - 1);
  const auto tidy_piece = [&](std::size_t piece, std::size_t) {
    std::string copy;
    copy.reserve(starts[piece + 1] - starts[piece]);
    append_without_returns(text.substr(starts[piece], starts[piece + 1] - starts[piece]), copy);
    if (copy.starts_with(utf8_byte_order_mark) || survey(copy).has_mark)
      copy = copy_without_marks(copy, starts_line || piece > 0);
    sizes[piece] = copy.copy(&lines[starts[piece]], copy.size());
  };
  parallel_for(sizes.size(), 1, tidy_piece, threads);
  std::size_t size = 0;
  for (std::size_t piece = 0; piece < sizes.size(); size += sizes[piece++])
    std::memmove(&lines[size], &lines[starts[piece]], sizes[piece]);
  return size;
}

}  // namespace

void TextReader::start_at(LinePlace place) {
  start_ = place;
  if (place.offset == 0) return;
  decoder_.seek(place.offset);
  lines_ = place.lines_before;
  line_end_ = LineEnd::line_feed;
}

bool TextReader::append_lines(HostArray<char>& text, std::size_t bytes, int threads) {
  if (line_end_ != LineEnd::line_feed || !held_.empty() || has_ended_) return false;
  const std::optional<FileExtent> rest = decoder_.unread_utf8();
  if (!rest || rest->first < slow_until_ || rest->first == rest->end) return false;
  const std::size_t before = text.size();
  bytes = std::min<std::uint64_t>(bytes, rest->end - rest->first);
  text.resize(before + bytes);
  const std::span<char> room(text.data() + before, bytes);
  text.resize(before);
  const Survey found = read_and_survey(*rest, room, threads);
  if (found.has_flaw || found.has_zero || found.line_feeds == 0) {
    slow_until_ = rest->first + bytes;
    return false;
  }
  const std::span<char> lines(room.data(), static_cast<char*>(memrchr(room.data(), '\n', bytes)) + 1);
  decoder_.seek(rest->first + lines.size());
  const bool is_tidy = !found.has_return && !found.has_mark &&
                       !std::string_view(lines.data(), lines.size()).starts_with(utf8_byte_order_mark);
  text.resize(before + (is_tidy ? lines.size() : tidy_lines(lines, is_at_line_start_, threads)));
  lines_ += found.line_feeds;
  is_at_line_start_ = true;
  return true;
}

std::string_view TextReader::next() {
  while (!has_ended_) {
    std::string_view text = decode();
    const bool is_last = text.empty();
    has_ended_ = is_last;
    if (const std::size_t zero = text.find('\0'); zero != std::string::npos) {
      text = text.substr(0, zero);
      stop(fmt::format("a zero byte: the file is damaged or no text, or it is UTF-16 or UTF-32 that needs {}",
                       encoding_flag_));
    }
    text = without_marks(with_line_feeds(text, has_ended_));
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

/// It also counts the lines, which takes the same pass.
std::string_view TextReader::without_marks(std::string_view text) {
  const Survey found = survey(text);
  lines_ += found.line_feeds;
  if (found.has_mark || text.starts_with(utf8_byte_order_mark))
    text = text_ = copy_without_marks(text, is_at_line_start_);
  if (!text.empty()) is_at_line_start_ = text.back() == '\n';
  return text;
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
