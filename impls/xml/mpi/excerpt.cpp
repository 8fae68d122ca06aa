#include "impls/xml/mpi/excerpt.hpp"

namespace breakeven::xml {
namespace {

/// The tag that starts at this offset of a well-formed document.
std::string tag_at(const Source& source, std::uint64_t offset) {
  std::string tag;
  char quote = 0;
  source.read_blocks(offset, [&](std::string_view block, bool) {
    for (const char byte : block) {
      tag += byte;
      if (quote == 0 && byte == '>') return false;
      if (byte == '"' || byte == '\'') quote = quote == 0 ? byte : quote == byte ? '\0' : quote;
    }
    return true;
  });
  return tag;
}

Seam seam_within(const Source& source, Cursor cursor, std::span<const UnresolvedTag> open) {
  Seam seam{cursor};
  for (const UnresolvedTag& tag : open) seam.start_tags += tag_at(source, tag.offset);
  for (auto tag = open.rbegin(); tag != open.rend(); ++tag) seam.end_tags += "</" + tag->name + ">";
  return seam;
}

}  // namespace

Seam seam_after(const Source& source, const Outline& before, std::span<const Outline> later,
                const FindWhole& find_whole) {
  if (before.starts.empty()) return {{source.size}};
  Seam seam = seam_within(source, before.cursor, before.starts);
  const std::size_t depth = find_whole(seam.start_tags + seam.end_tags);
  if (depth >= before.starts.size()) return seam;
  if (depth == 0) return {{source.size}};
  std::size_t unclosed = before.starts.size() - depth;
  for (; unclosed > later.front().ends.size(); later = later.subspan(1)) unclosed += later.front().depth();
  const std::uint64_t end_tag = later.front().ends[unclosed - 1].offset;
  return seam_within(source, {end_tag + tag_at(source, end_tag).size()}, std::span(before.starts).first(depth));
}

Feed excerpt_between(const Source& source, std::string_view doctype, const Seam& first, const Seam& end) {
  // A section that a seam cuts lies in nothing that must stay whole, so spaces may keep its marks apart.
  constexpr std::array<std::string_view, 4> openers{"", "<!-- ", "<![CDATA[ ", "<?cut "};
  const std::string opening =
      std::string(doctype) + first.start_tags + std::string(openers.at(static_cast<std::size_t>(first.cursor.inside)));
  const std::string closing =
      (end.cursor.inside == Inside::content ? "" : " " + std::string(closer_of(end.cursor.inside))) + end.end_tags;
  return [=, from = first.cursor.at, to = end.cursor.at](const Take& take) {
    take(opening);
    std::uint64_t left = to - from;
    source.read_blocks(from, [&](std::string_view block, bool) {
      block = block.substr(0, left);
      take(block);
      return (left -= block.size()) > 0;
    });
    take(closing);
  };
}

}  // namespace breakeven::xml
