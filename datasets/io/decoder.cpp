#include "datasets/io/decoder.hpp"

#include <fmt/format.h>

#include <array>
#include <cstring>

#include "datasets/io/unicode.hpp"

namespace breakeven::datasets {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view bytes;
  const char* encoding;
};

constexpr auto byte_order_marks = std::to_array<Signature>({{utf8_byte_order_mark, "UTF-8"},
                                                            {"\xff\xfe\0\0"sv, "UTF-32LE"},
                                                            {"\0\0\xfe\xff"sv, "UTF-32BE"},
                                                            {"\xff\xfe", "UTF-16LE"},
                                                            {"\xfe\xff", "UTF-16BE"}});

/// How an XML declaration starts in each family of encodings, and a member of the family in which it can be read:
/// appendix F of the XML specification.
constexpr auto declaration_starts = std::to_array<Signature>({{"<?xm", "ISO-8859-1"},
                                                              {"<\0\0\0"sv, "UTF-32LE"},
                                                              {"\0\0\0<"sv, "UTF-32BE"},
                                                              {"<\0?\0"sv, "UTF-16LE"},
                                                              {"\0<\0?"sv, "UTF-16BE"},
                                                              {"\x4c\x6f\xa7\x94", "IBM037"}});

const char* encoding_by(std::span<const Signature> signatures, ByteStream& bytes) {
  const std::string_view head = bytes.peek_line(4);
  const auto found = std::ranges::find_if(signatures, [&](Signature each) { return head.starts_with(each.bytes); });
  return found == signatures.end() ? nullptr : found->encoding;
}

/// The value of `encoding` in a declaration. Empty if there is none, or if it is flawed, which an XML parser reports.
std::string encoding_in(std::string_view declaration) {
  constexpr std::string_view spaces = " \t\r\n";
  const auto skip = [&](std::string_view word) {
    declaration.remove_prefix(std::min(declaration.find_first_not_of(spaces), declaration.size()));
    const bool is_there = declaration.starts_with(word);
    if (is_there) declaration.remove_prefix(word.size());
    return is_there;
  };
  if (!skip("<?xml") || declaration.find_first_of(spaces) != 0) return "";
  declaration = declaration.substr(0, declaration.find('>'));
  declaration.remove_prefix(std::min(declaration.find("encoding"), declaration.size()));
  if (!skip("encoding") || !skip("=") || !(skip("'") || skip("\""))) return "";
  const std::size_t end =
      declaration.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-");
  return end != std::string::npos && contains("'\""sv, declaration[end]) ? std::string(declaration.substr(0, end)) : "";
}

std::string declared_encoding(ByteStream& bytes, const Encoding& given) {
  constexpr std::size_t longest_declaration = std::size_t{64} << 10;
  const char* family = encoding_by(declaration_starts, bytes);
  if (family == nullptr) return "";
  std::string_view head = bytes.peek(longest_declaration).substr(0, longest_declaration);
  // 0x6e is EBCDIC's '>'. Converting stops near the declaration's end, and not with the file's.
  const std::size_t end = head.find(head.starts_with('\x4c') ? '\x6e' : '>');
  if (end == std::string::npos && head.size() == longest_declaration)
    throw EncodingError("the XML declaration does not end within 64 KiB");
  head = head.substr(0, end);
  std::string declaration;
  Converter(family).convert(head, declaration);

  const std::string declared = encoding_in(declaration);
  if (!declared.empty() && is_wide_encoding(declared) != is_wide_encoding(family)) {
    throw EncodingError(fmt::format("the document declares the encoding {}, but is not written in it; name it with {}",
                                    declared, given.name_flag));
  }
  // "UTF-16" does not say which byte comes first.
  return !declared.empty() && is_wide_encoding(family) ? family : declared;
}

}  // namespace

std::string Encoding::ways_on() const {
  const std::string renaming = fmt::format("if all the input is in another encoding, name it with {}", name_flag);
  return replace_flag.empty() ? renaming : fmt::format("{}; for a few stray bytes, give {}", renaming, replace_flag);
}

Decoder::Decoder(Stream bytes, Encoding given, Names& notes)
    : bytes_(std::move(bytes)), given_(std::move(given)), notes_(notes) {}

void Decoder::choose_encoding() {
  if (converter_) return;
  const char* marked = encoding_by(byte_order_marks, *bytes_);
  is_marked_ = marked != nullptr;
  encoding_ = is_marked_ ? marked : !given_.name.empty() ? given_.name : declared_encoding(*bytes_, given_);
  if (encoding_.empty()) encoding_ = "UTF-8";
  try {
    converter_.emplace(encoding_);
  } catch (const InputError& unknown) {
    throw EncodingError(fmt::format("{}, and {} overrides a declaration", unknown.what(), given_.name_flag));
  }
}

ByteStream* Decoder::unchecked_utf8() {
  choose_encoding();
  return converter_->is_utf8() && !given_.replaces ? bytes_.get() : nullptr;
}

std::optional<FileExtent> Decoder::unread_utf8() {
  if (has_failed_ || has_ended_) return std::nullopt;
  choose_encoding();
  if (!converter_->is_utf8()) return std::nullopt;
  std::optional<FileExtent> rest = bytes_->unread_extent();
  if (rest) rest->first -= undecoded_.size();
  return rest;
}

void Decoder::seek(std::uint64_t offset) {
  choose_encoding();  // by the file's start
  undecoded_ = {};
  bytes_->seek(offset);
}

std::string_view Decoder::next() {
  choose_encoding();
  text_.clear();
  while (text_.empty() && !has_ended_ && !has_failed_) {
    has_ended_ = !read_more();
    // Good UTF-8 is not copied. Its last bytes may be the start of a character that the next read finishes.
    constexpr std::size_t longest_start = 3;
    const std::string_view valid = converter_->is_utf8() ? undecoded_.substr(0, first_invalid_utf8(undecoded_)) : "";
    if (!valid.empty() && undecoded_.size() - valid.size() <= longest_start) {
      undecoded_.remove_prefix(valid.size());
      has_ended_ = false;
      return valid;
    }
    convert(has_ended_);
  }
  if (!text_.empty()) return text_;
  if (has_failed_ && is_marked_) {
    // Naming an encoding would not help, since the mark comes first.
    const std::string way_on =
        given_.replace_flag.empty() ? "mend it" : fmt::format("mend it, or give {}", given_.replace_flag);
    throw EncodingError(fmt::format("this is not {}, which the file's byte order mark names; {}", encoding_, way_on));
  }
  if (has_failed_) throw EncodingError(fmt::format("this is not {}; {}", encoding_, given_.ways_on()));
  if (const std::size_t count = std::exchange(replaced_, 0); count > 0)
    notes_.push_back(fmt::format("{}: replaced stray bytes that are not {}: {}", name(), encoding_, count));
  return {};
}

bool Decoder::read_more() {
  // The buffer starts small and grows, since a corpus may be a million short files.
  constexpr std::size_t least_bytes = std::size_t{4} << 10;
  constexpr std::size_t most_bytes = std::size_t{256} << 10;
  const std::size_t kept = undecoded_.size();
  if (kept > 0) std::memmove(buffer_.data(), undecoded_.data(), kept);
  const std::size_t room = std::clamp(4 * buffer_.size(), least_bytes, most_bytes);
  buffer_.resize(kept + room);
  const std::size_t count = bytes_->read(std::span(buffer_).subspan(kept));
  undecoded_ = std::string_view(buffer_).substr(0, kept + count);
  return count > 0;
}

void Decoder::convert(bool is_last) {
  if (given_.replaces) {
    replaced_ += converter_->convert_replacing(undecoded_, text_, is_last);
  } else {
    has_failed_ = converter_->convert(undecoded_, text_) > 0 || (is_last && !undecoded_.empty());
  }
  if (is_last) converter_->flush(text_);
}

}  // namespace breakeven::datasets
