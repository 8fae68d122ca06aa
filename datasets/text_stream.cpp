#include "datasets/text_stream.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

#include "datasets/archive.hpp"
#include "datasets/chinese_encoding.hpp"
#include "datasets/folders.hpp"
#include "datasets/head.hpp"
#include "harness/runtime/error.hpp"

namespace breakeven::datasets {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t least_sample_bytes = 4096;
constexpr std::size_t most_sample_bytes = std::size_t{1} << 16;

/// gzip, xz, zstd and zip.
bool is_packed(std::string_view bytes) {
  constexpr std::array marks{"\x1f\x8b\x08", "\xfd\x37zXZ", "\x28\xb5\x2f\xfd", "PK\x03\x04"};
  return std::any_of(marks.begin(), marks.end(), [&](const char* mark) { return bytes.starts_with(mark); });
}

void read_standard_input(TextStream& stream, const std::function<void()>& pause) {
  constexpr int patience_ms = 20;
  std::string block(std::size_t{1} << 20, '\0');
  while (true) {
    if (pollfd input{STDIN_FILENO, POLLIN, 0}; pause && poll(&input, 1, patience_ms) == 0) pause();
    const ssize_t size = read(STDIN_FILENO, block.data(), block.size());
    if (size == 0) return;
    if (size < 0 && errno != EINTR) throw_file_error("standard input", "read");
    if (size > 0) stream.add({block.data(), static_cast<std::size_t>(size)});
  }
}

}  // namespace

TextStream::TextStream(std::string name, Encoding encoding, Names& notes, TakeText take)
    : name_(std::move(name)), given_(std::move(encoding)), notes_(notes), take_(std::move(take)) {
  if (!given_.name.empty()) converter_.emplace(encoding_ = given_.name);
}

void TextStream::add(std::string_view bytes) {
  held_.append(bytes);
  if (settle_encoding(false)) convert(false);
}

void TextStream::finish() {
  settle_encoding(true);
  convert(true);
  if (is_line_open_) take_("\n");
}

/// ASCII passes before anything is settled, since the encodings agree on it.
bool TextStream::settle_encoding(bool is_all) {
  if (!encoding_.empty()) return true;
  const auto first_other = std::find_if_not(held_.begin(), held_.end(), is_plain_ascii);
  // A whole line must do, since whoever writes to a pipe may wait for its answer.
  const auto from = first_other == held_.end() ? held_.begin() : first_other;
  const bool is_enough = is_all || std::find(from, held_.end(), '\n') != held_.end() ||
                         static_cast<std::size_t>(held_.end() - from) >= least_sample_bytes;
  if (!is_enough || first_other == held_.end()) return is_enough;
  if (!has_started_ && is_packed(held_)) fail("", "this is compressed or an archive: unpack it, or give its own name");

  const std::size_t ascii = first_other - held_.begin();
  const std::size_t skipped = ascii < least_sample_bytes ? 0 : ascii;
  const std::string_view sample = std::string_view(held_).substr(skipped, most_sample_bytes);
  encoding_ =
      guess_chinese_encoding(sample, !has_started_ && skipped == 0, is_all && sample.size() < most_sample_bytes);
  if (encoding_ == "UTF-8") {
    // A control character in ASCII says nothing of what follows.
    if (std::none_of(held_.begin(), held_.end(), [](char byte) { return (byte & 0x80) != 0; })) encoding_.clear();
    return true;
  }
  const bool is_guess = wide_encoding(sample).empty();
  if (is_guess && !given_.otherwise.empty()) encoding_ = given_.otherwise;
  if (encoding_.empty()) {
    std::string_view rest = held_;
    Converter("GB18030").convert(rest, text_);
    const std::size_t zero = held_.find('\0');
    if (zero != std::string::npos) fail(std::string_view(held_).substr(0, zero), zero_byte_fault);
    fail(text_, not_in_encoding("UTF-8, GB18030 or UTF-16"));
  }
  converter_.emplace(encoding_);
  if (is_guess)
    notes_.push_back(fmt::format("{}: not UTF-8, so read as {}; {} overrides", name_, encoding_, given_.flag));
  return true;
}

/// What comes before a fault is handed over first.
void TextStream::convert(bool is_all) {
  const bool is_start = !std::exchange(has_started_, has_started_ || !held_.empty());
  std::string_view rest = held_;
  if (converter_) {
    const std::size_t mixed = encoding_ == "GB18030" && given_.name.empty() ? find_utf8_line(rest) : std::string::npos;
    rest = rest.substr(0, mixed);
    text_.clear();
    const bool fits = converter_->convert(rest, text_) && !(is_all && !rest.empty());
    if (is_start && text_.starts_with("\ufffe"))
      fail("", "its byte order mark says that " + not_in_encoding(encoding_));
    hand_over(text_, is_all);
    if (!fits) fail("", not_in_encoding(encoding_));
    if (mixed != std::string::npos) fail("", "this line is UTF-8, and those before it are GB18030; convert one part");
  } else {
    const std::string_view valid = rest.substr(0, first_invalid_utf8(rest));
    rest.remove_prefix(valid.size());
    hand_over(valid, is_all);
    if (rest.size() > (is_all ? 0 : 3)) fail("", damaged_utf8_fault);
  }
  held_.erase(0, held_.size() - rest.size());
}

void TextStream::hand_over(std::string_view text, bool is_all) {
  if (const std::size_t zero = text.find('\0'); zero != std::string::npos) fail(text.substr(0, zero), zero_byte_fault);
  std::string changed;
  if (!do_returns_end_lines_) {
    text = changed = std::string(std::exchange(waiting_returns_, 0), '\r').append(text);
    const std::size_t kept = is_all ? text.size() : text.find_last_not_of('\r') + 1;
    if (text.find('\n') != std::string::npos) {
      do_returns_end_lines_ = false;
    } else if (text.find('\r') < kept) {
      do_returns_end_lines_ = true;
    } else {
      waiting_returns_ = text.size() - kept;
      text = text.substr(0, kept);
    }
  }
  if (do_returns_end_lines_.value_or(false)) {
    changed = std::string(text);
    std::replace(changed.begin(), changed.end(), '\r', '\n');
    text = changed;
  }
  if (text.empty()) return;
  is_line_open_ = text.back() != '\n' && (is_line_open_ || text != "\xef\xbb\xbf");
  for (std::size_t at = text.find('\n'); at != std::string::npos; at = text.find('\n', at + 1)) ++lines_;
  take_(text);
}

void TextStream::fail(std::string_view good_text, std::string cause) const {
  const std::string usual_flag = Encoding().flag;
  if (const std::size_t at = cause.find(usual_flag); at != std::string::npos)
    cause.replace(at, usual_flag.size(), given_.flag);
  throw InputError(
      fmt::format("{}:{}: {}", name_, lines_ + 1 + std::count(good_text.begin(), good_text.end(), '\n'), cause));
}

Names stream_texts(const Names& paths, const Encoding& encoding, const TextVisitor& visitor) {
  Names notes;
  const auto read = [&](const std::string& name, const std::function<void(TextStream&)>& feed) {
    if (visitor.open) visitor.open(name);
    TextStream stream(name, encoding, notes, visitor.take);
    feed(stream);
    stream.finish();
  };
  const auto read_file = [&](const fs::path& path) {
    read(path,
         [&](TextStream& stream) { stream_decompressed(path, [&](std::string_view bytes) { stream.add(bytes); }); });
  };
  // A mistyped name should not wait for the files before it.
  for (const std::string& path : paths) {
    if (path != "-" && access(path.c_str(), R_OK) != 0) throw_file_error(path, "open");
  }
  try {
    for (const std::string& path : paths) {
      if (path == "-") {
        read("standard input", [&](TextStream& stream) { read_standard_input(stream, visitor.pause); });
      } else if (fs::is_directory(path)) {
        const auto files = list_files(path, notes);
        if (files.empty()) notes.push_back(path + ": it holds no files");
        for (const auto& file : files) read_file(fs::path(path) / file.first);
      } else if (is_archive(path)) {
        for (auto& file : unpack_archive(path, notes)) {
          const std::string name = fs::path(path) / file.first;
          read(name, [&](TextStream& stream) { stream.add(unpacked(std::move(file.second), name)); });
        }
      } else {
        read_file(path);
      }
    }
  } catch (const Enough&) {
    return notes;
  }
  return notes;
}

}  // namespace breakeven::datasets
