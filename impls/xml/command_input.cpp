#include "impls/xml/command_input.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>

#include "datasets/archive.hpp"
#include "datasets/encoding.hpp"
#include "harness/runtime/files.hpp"
#include "harness/runtime/parallel.hpp"
#include "impls/xml/tag.hpp"

namespace breakeven::xml {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

/// The XML declaration must end within these.
constexpr std::size_t head_bytes = 4096;

/// In capitals. Empty if there is none, or it is so flawed that expat will say so.
std::string declared_encoding(std::string_view head) {
  if (head.starts_with(byte_order_mark)) head.remove_prefix(byte_order_mark.size());
  if (!head.starts_with("<?xml") || head.size() < 6 || !is_space(head[5])) return "";
  std::string name;
  std::uint64_t at = 5;
  read_attributes(ByteReader{head.data(), head.size()}, at, [&](const auto& bounds) {
    if (head.substr(bounds.name, bounds.name_end - bounds.name) == "encoding")
      name = head.substr(bounds.value, bounds.value_end - bounds.value);
  });
  for (char& letter : name) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-") == std::string::npos ? name : "";
}

bool is_wide(std::string_view name) {
  return name.starts_with("UTF-16") || name.starts_with("UTF-32") || name.find("UCS-") != std::string_view::npos;
}

/// Appendix F of the XML specification. Empty for UTF-8.
std::string detect_encoding(std::string_view head) {
  constexpr auto families = std::to_array<std::pair<std::string_view, const char*>>({{"\xff\xfe\0\0"sv, "UTF-32LE"},
                                                                                     {"\0\0\xfe\xff"sv, "UTF-32BE"},
                                                                                     {"<\0\0\0"sv, "UTF-32LE"},
                                                                                     {"\0\0\0<"sv, "UTF-32BE"},
                                                                                     {"\xff\xfe", "UTF-16LE"},
                                                                                     {"\xfe\xff", "UTF-16BE"},
                                                                                     {"<\0"sv, "UTF-16LE"},
                                                                                     {"\0<"sv, "UTF-16BE"},
                                                                                     {"\x4c\x6f\xa7\x94", "IBM037"}});
  const auto* const family =
      std::find_if(families.begin(), families.end(), [&](const auto& each) { return head.starts_with(each.first); });
  std::string written = family == families.end() ? "" : family->second;
  std::string converted;
  if (std::string_view bytes = head; !written.empty()) datasets::Converter(written).convert(bytes, converted);
  const std::string declared = declared_encoding(written.empty() ? head : converted);
  if (declared.empty()) return written;
  const bool is_utf8 = declared == "UTF-8" || declared == "US-ASCII";
  if (is_wide(declared) != is_wide(written) || (head.starts_with(byte_order_mark) && !is_utf8))
    throw SyntaxError({}, "the document declares the encoding " + declared + ", but is not written in it");
  return is_wide(written) ? written : declared == "UTF-8" ? "" : declared;
}

class Transcoder {
 public:
  Transcoder(const Take& take, bool is_strict) : take_(take), is_strict_(is_strict) {}

  void add(std::string_view bytes, bool is_last) {
    if (encoding_ && !converter_) return take_(bytes);
    held_ += bytes;
    if (!encoding_) {
      if (held_.size() < head_bytes && !is_last) return;
      settle_encoding();
      if (!converter_) return take_(held_);
    }
    std::string_view rest = held_;
    text_.clear();
    const bool is_ascii =
        extends_ascii_ &&
        std::accumulate(rest.begin(), rest.end(), char{0}, [](char a, char b) -> char { return a | b; }) >> 7 == 0;
    if (is_ascii) text_ = std::exchange(rest, {});
    const bool is_valid = converter_->convert(rest, text_);
    place_.advance(text_);
    take_(text_);
    if (!is_valid || (is_last && !rest.empty()))
      throw SyntaxError(place_, "these bytes are no character in " + *encoding_);
    held_.erase(0, held_.size() - rest.size());
  }

 private:
  void settle_encoding() {
    encoding_ = detect_encoding(std::string_view(held_).substr(0, head_bytes));
    if (encoding_->empty() || (encoding_ == "US-ASCII" && !is_strict_)) return;
    extends_ascii_ = encoding_->starts_with("ISO-8859-");
    try {
      converter_.emplace(*encoding_);
    } catch (const InputError& unknown) {
      throw SyntaxError({}, unknown.what());
    }
  }

  const Take& take_;
  bool is_strict_;
  std::optional<std::string> encoding_;
  std::optional<datasets::Converter> converter_;
  /// A block of ASCII then needs no converting.
  bool extends_ascii_ = false;
  std::string held_;
  std::string text_;
  Place place_;
};

}  // namespace

Source file_source(const fs::path& path, int threads) {
  const auto file = std::make_shared<Descriptor>(open_file(path, O_RDONLY));
  return {fs::file_size(path), [=](std::uint64_t offset, std::span<char> bytes) {
            const auto read = [&](std::size_t first, std::size_t count) {
              for (ssize_t got = 0; count > 0; first += got, count -= got) {
                got = pread(file->get(), &bytes[first], count, static_cast<off_t>(offset + first));
                if (got < 0) throw_file_error(path, "read");
                if (got == 0) throw InputError(path.string() + ": it became shorter while it was read");
              }
            };
            parallel_for(bytes.size(), std::size_t{256} << 10, read, threads);
          }};
}

std::optional<Source> plain_source(const std::string& path, int threads) {
  if (std::error_code unreadable; path == "-" || !fs::is_regular_file(path, unreadable) || fs::file_size(path) < 2)
    return std::nullopt;
  const Source source = file_source(path, threads);
  const std::string head = source.read_range(0, std::min<std::uint64_t>(source.size, head_bytes));
  if (head[0] != '<' && !is_space(head[0]) && !head.starts_with(byte_order_mark)) return std::nullopt;
  const std::string encoding = detect_encoding(head);
  return encoding.empty() || encoding == "US-ASCII" ? std::optional(source) : std::nullopt;
}

Feed bytes_in(const std::string& path) {
  return [path](const Take& take) {
    if (path == "-") return datasets::stream_decompressed(STDIN_FILENO, "standard input", take);
    if (std::error_code unreadable; fs::is_directory(path, unreadable))
      throw InputError(path + ": this is a folder; name one document");
    datasets::stream_decompressed(path, take);
  };
}

Feed as_utf8(Feed bytes, bool is_strict) {
  return [bytes = std::move(bytes), is_strict](const Take& take) {
    Transcoder transcoder(take, is_strict);
    bytes([&](std::string_view block) { transcoder.add(block, false); });
    transcoder.add({}, true);
  };
}

}  // namespace breakeven::xml
