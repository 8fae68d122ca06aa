#include "datasets/formats/wiki/site.hpp"

#include <utf8proc.h>

#include <array>
#include <charconv>

#include "datasets/formats/wiki/entities.hpp"
#include "datasets/io/unicode.hpp"

namespace breakeven::datasets {
namespace {

std::string_view without_spaces_around(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" _"), text.size()));
  return text.substr(0, text.find_last_not_of(" _") + 1);
}

std::string folded_name(std::string_view name) {
  std::string spaced(without_spaces_around(name));
  std::ranges::replace(spaced, '_', ' ');
  return case_folded(spaced);
}

/// As in "de", "nds" or "zh-min-nan". Titles that only look so are written with a capital.
bool is_language_code(std::string_view prefix) {
  const std::size_t first_part = std::min(prefix.find('-'), prefix.size());
  return (first_part == 2 || first_part == 3 || prefix == "simple") &&
         prefix.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") == std::string_view::npos;
}

/// An export does not list the other names that a wiki has for the namespace of files.
bool is_name_of_picture(std::string_view target) {
  constexpr std::array extensions{".gif", ".jpeg", ".jpg", ".png", ".svg", ".tif", ".tiff", ".webp"};
  const std::size_t dot = target.rfind('.');
  return dot != std::string_view::npos && contains(extensions, folded_name(target.substr(dot)));
}

/// Resolves character references and percent signs.
std::string unescaped(std::string_view target) {
  std::string text;
  for (std::size_t at = 0; at < target.size();) {
    std::size_t size = target[at] == '&' ? append_entity(target.substr(at), text) : 0;
    if (unsigned byte = 0; target[at] == '%' && at + 2 < target.size() &&
                           std::from_chars(&target[at + 1], &target[at + 2] + 1, byte, 16).ptr == &target[at + 2] + 1) {
      text += static_cast<char>(byte);
      size = 3;
    }
    if (size == 0) text += target[at++];
    at += size;
  }
  return first_invalid_utf8(text) == std::string::npos ? composed(text) : std::string(target);
}

}  // namespace

void WikiSite::add(const WikiNamespace& space) {
  int key = 0;
  std::from_chars(space.key.begin(), space.key.end(), key);
  if (key == 0)
    is_case_sensitive_ = space.is_case_sensitive;
  else
    keys_[folded_name(space.name)] = key;
}

int WikiSite::namespace_of(std::string_view title) const {
  const std::size_t colon = title.find(':');
  if (colon == std::string_view::npos) return 0;
  const auto found = keys_.find(folded_name(title.substr(0, colon)));
  return found == keys_.end() ? 0 : found->second;
}

bool WikiSite::is_in_main_namespace(const WikiPage& page) const {
  return page.namespace_key ? *page.namespace_key == "0" : namespace_of(page.title) == 0;
}

WikiSite::Target WikiSite::kind_of(std::string_view target) const {
  target = without_spaces_around(target);
  const std::size_t colon = target.find(':');
  if (colon == std::string_view::npos) return Target::page;
  // A colon in front makes an ordinary link of any of them.
  if (colon == 0) return namespace_of(target.substr(1)) == 0 ? Target::page : Target::other_namespace;
  const int key = namespace_of(target);
  if (key == file_key || key == category_key) return Target::hidden;
  if (key != 0) return Target::other_namespace;
  if (is_name_of_picture(target)) return Target::hidden;
  return is_language_code(target.substr(0, colon)) ? Target::other_wiki : Target::page;
}

void WikiSite::append_title(std::string_view target, std::string& title) const {
  std::string plain;
  if (std::ranges::any_of(target, [](char byte) { return byte == '&' || byte == '%'; }))
    target = plain = unescaped(target);
  target = without_spaces_around(target.substr(0, target.find('#')));
  if (target.starts_with(':')) target.remove_prefix(1);
  constexpr std::uint32_t no_break_space = 0xa0;
  constexpr std::array<std::uint32_t, 2> direction_marks{0x200e, 0x200f};
  bool is_first = true;
  bool follows_space = false;
  while (!target.empty()) {
    std::uint32_t character = static_cast<unsigned char>(target.front());
    character < 0x80 ? target.remove_prefix(1) : void(character = take_character(target));
    if (character == ' ' || character == '_' || character == no_break_space) {
      follows_space = !is_first;
    } else if (!contains(direction_marks, character)) {
      if (std::exchange(follows_space, false)) title += ' ';
      if (std::exchange(is_first, false) && !is_case_sensitive_) character = utf8proc_toupper(character);
      character < 0x80 ? title.push_back(static_cast<char>(character)) : append_character(character, title);
    }
  }
}

}  // namespace breakeven::datasets
