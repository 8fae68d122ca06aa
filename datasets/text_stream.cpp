#include "datasets/text_stream.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>
#include <utf8proc.h>

#include <cerrno>
#include <utility>

#include "datasets/archive.hpp"
#include "datasets/folders.hpp"
#include "harness/runtime/error.hpp"

namespace breakeven::datasets {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t least_sample_bytes = 4096;
constexpr std::size_t most_sample_bytes = std::size_t{1} << 16;

bool is_plain_ascii(char byte) { return (byte >= ' ' && byte < 0x7f) || (byte >= '\t' && byte <= '\r'); }

/// The share of characters that Chinese text is mostly made of, or nothing if the bytes are not in this encoding.
std::optional<double> plausibility(std::string_view bytes, const std::string& encoding, bool is_all) {
  std::string text;
  if (!Converter(encoding).convert(bytes, text) || (is_all && !bytes.empty()) || text.find('\0') != std::string::npos)
    return std::nullopt;
  double usual = 0;
  double characters = 0;
  for (std::size_t at = 0; at < text.size(); ++characters) {
    utf8proc_int32_t c = 0;
    at += utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(&text[at]), -1, &c);
    const int page = c >> 8;
    if (c < 0x80 ? is_plain_ascii(static_cast<char>(c))
                 : (page >= 0x4e && page <= 0x9f) || page == 0x20 || page == 0x30 || page == 0xff || c > 0xffff)
      ++usual;
  }
  return usual / std::max(characters, 1.0);
}

/// UTF-8 also stands for damaged UTF-8, whose fault is then reported. Empty if no encoding fits.
std::string detect(std::string_view sample, bool is_start, bool is_all) {
  if (std::string wide = is_start ? wide_encoding(sample) : ""; !wide.empty()) return wide;
  const Utf8Survey survey = survey_utf8(sample);
  const bool is_valid = survey.invalid_bytes == 0 || (!is_all && survey.first_invalid + 3 >= sample.size());
  if ((is_valid && sample.find('\0') == std::string::npos) || sample.starts_with("\xef\xbb\xbf") ||
      survey.long_sequence_bytes > 2 * survey.invalid_bytes)
    return "UTF-8";
  std::string best = "GB18030";
  double best_share = plausibility(sample, best, is_all).value_or(0);
  // Any two Latin letters spell a Chinese character in UTF-16.
  const auto plain = static_cast<std::size_t>(std::count_if(sample.begin(), sample.end(), is_plain_ascii));
  const bool may_be_wide = is_start && (sample.find('\0') != std::string::npos || 4 * plain <= 3 * sample.size());
  for (const char* wide : {"UTF-16LE", "UTF-16BE"}) {
    const double share = may_be_wide ? plausibility(sample, wide, is_all).value_or(0) : 0;
    if (share > std::max(best_share, 0.8)) best = wide, best_share = share;
  }
  return best_share > 0 ? best : "";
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

TextStream::TextStream(std::string name, const Encoding& encoding, Names& notes, TakeText take)
    : name_(std::move(name)), notes_(notes), take_(std::move(take)) {
  (encoding.yields_to_unicode ? otherwise_ : encoding_) = encoding.name;
  if (!encoding_.empty()) converter_.emplace(encoding_);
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
  const auto first_other =
      std::find_if(held_.begin(), held_.end(), [](char byte) { return byte == 0 || (byte & 0x80); });
  // A whole line must do, since whoever writes to a pipe may wait for its answer.
  const auto from = first_other == held_.end() ? held_.begin() : first_other;
  const bool is_enough = is_all || std::find(from, held_.end(), '\n') != held_.end();
  if (first_other == held_.end()) return is_enough || held_.size() >= least_sample_bytes;
  if (!is_enough && static_cast<std::size_t>(held_.end() - first_other) < least_sample_bytes) return false;

  const std::size_t ascii = first_other - held_.begin();
  const std::size_t skipped = ascii < least_sample_bytes ? 0 : ascii;
  const std::string_view sample = std::string_view(held_).substr(skipped, most_sample_bytes);
  encoding_ = detect(sample, !has_started_ && skipped == 0, is_all && sample.size() < most_sample_bytes);
  const bool is_guess = encoding_ != "UTF-8" && wide_encoding(sample).empty();
  if (is_guess && !otherwise_.empty()) encoding_ = otherwise_;
  if (encoding_.empty()) {
    std::string_view rest = held_;
    Converter("GB18030").convert(rest, text_);
    const std::size_t zero = held_.find('\0');
    if (zero != std::string::npos) fail(std::string_view(held_).substr(0, zero), zero_byte_fault);
    fail(text_, not_in_encoding("UTF-8, GB18030 or UTF-16"));
  }
  if (encoding_ == "UTF-8") return true;
  converter_.emplace(encoding_);
  if (is_guess && otherwise_.empty())
    notes_.push_back(fmt::format("{}: not UTF-8, so read as {}; --encoding overrides", name_, encoding_));
  return true;
}

void TextStream::convert(bool is_all) {
  has_started_ = has_started_ || !held_.empty();
  std::string_view rest = held_;
  if (converter_) {
    text_.clear();
    if (!converter_->convert(rest, text_) || (is_all && !rest.empty())) fail(text_, not_in_encoding(encoding_));
    hand_over(text_, is_all);
  } else {
    const std::string_view valid = rest.substr(0, survey_utf8(rest).first_invalid);
    rest.remove_prefix(valid.size());
    if (rest.size() > (is_all ? 0 : 3)) fail(valid, damaged_utf8_fault);
    hand_over(valid, is_all);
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
  lines_ += std::count(text.begin(), text.end(), '\n');
  take_(text);
}

void TextStream::fail(std::string_view good_text, const std::string& cause) const {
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
  for (const std::string& path : paths) {
    if (path == "-") {
      read("standard input", [&](TextStream& stream) { read_standard_input(stream, visitor.pause); });
    } else if (fs::is_directory(path)) {
      for (const auto& file : list_files(path, notes)) read_file(fs::path(path) / file.first);
    } else if (is_archive(path)) {
      for (auto& file : unpack_archive(path, notes)) {
        const std::string name = fs::path(path) / file.first;
        read(name, [&](TextStream& stream) { stream.add(unpacked(std::move(file.second), name)); });
      }
    } else {
      read_file(path);
    }
  }
  return notes;
}

}  // namespace breakeven::datasets
