#include "datasets/formats/wiki/pages.hpp"

#include <array>

#include "datasets/io/unicode.hpp"

namespace breakeven::datasets {
namespace {

ExportParser export_parser = nullptr;

constexpr std::string_view xml_spaces = " \t\r\n";

/// Drops white space, the XML declaration and comments from the start.
std::string_view from_root(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 2> skipped{{{"<?", "?>"}, {"<!--", "-->"}}};
  if (text.starts_with(utf8_byte_order_mark)) text.remove_prefix(utf8_byte_order_mark.size());
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(xml_spaces), text.size()));
    const auto* const kind =
        std::ranges::find_if(skipped, [&](const auto& each) { return text.starts_with(each.first); });
    if (kind == skipped.end()) return text;
    const std::size_t end = text.find(kind->second);
    if (end == std::string_view::npos) return {};
    text.remove_prefix(end + kind->second.size());
  }
}

}  // namespace

bool is_wiki_export(ByteStream& bytes, const Encoding& encoding) {
  constexpr std::size_t head_bytes = 4096;
  constexpr std::string_view root = "<mediawiki";
  const std::string_view head = bytes.peek(head_bytes).substr(0, head_bytes);
  if (head.find('<') == std::string_view::npos) return false;
  Names notes;
  std::string text;
  try {
    text = Decoder(stream_of(std::string(head), bytes.name()), encoding, notes).next();
  } catch (const InputError&) {
    return false;  // whoever reads it as text names the fault
  }
  const std::string_view start = from_root(text);
  return start.starts_with(root) && start.size() > root.size() &&
         (start[root.size()] == '>' || contains(xml_spaces, start[root.size()]));
}

void parse_exports_with(ExportParser parser) { export_parser = parser; }

void parse_export(SingleText& text, int threads, const ExportVisitor& visitor) {
  if (export_parser == nullptr) throw InputError(text.decoder.name() + ": this program has no XML parser");
  export_parser(text, threads, visitor);
}

}  // namespace breakeven::datasets
