#include "datasets/io/archives/members.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <unordered_map>

#include "datasets/io/unicode.hpp"

namespace breakeven::datasets {
namespace {

namespace fs = std::filesystem;

/// Shows a name's bytes that are not ASCII as %XX.
std::string escaped(const std::string& name) {
  Names parts = split(name, '/');
  for (std::string& part : parts) part = percent_encode(part);
  return join(parts, "/");
}

/// A file system's names stay as they are if all are UTF-8, whatever the files hold. Otherwise they follow `encoding`.
void decode_names(std::vector<Member>& members, const std::string& container, const Encoding& encoding, Names& notes) {
  const bool are_all_utf8 = std::ranges::all_of(
      members, [](const Member& member) { return first_invalid_utf8(member.name) == std::string::npos; });
  // No system stores a name in UTF-16, so that is the encoding of the contents alone.
  const std::string name_encoding = encoding.name.empty() || is_wide_encoding(encoding.name) ? "UTF-8" : encoding.name;
  Converter converter(name_encoding);
  std::size_t replaced = 0;
  for (Member& member : members) {
    if (member.naming == Member::Naming::utf8 || (member.naming == Member::Naming::unix_bytes && are_all_utf8) ||
        is_ascii(member.name))
      continue;
    std::string name;
    std::string_view bytes = member.name;
    const std::size_t faults = converter.convert_replacing(bytes, name, true);
    converter.flush(name);
    if (faults > 0 && !encoding.replaces) {
      throw InputError(fmt::format("{}: the name of its file {} is not {}; {}", container, escaped(member.name),
                                   name_encoding, encoding.ways_on()));
    }
    replaced += faults;
    member.name = std::move(name);
  }
  if (replaced > 0)
    notes.push_back(
        fmt::format("{}: replaced stray bytes in names that are not {}: {}", container, name_encoding, replaced));
}

}  // namespace

bool is_hidden(const std::string& relative_path) {
  return std::ranges::any_of(split(relative_path, '/'), [](const std::string& part) {
    return (part.starts_with('.') && part != "..") || part == "__MACOSX";
  });
}

std::vector<Member> list_folder(const std::string& folder, Hidden hidden) try {
  std::vector<Member> members;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::end(entry); ++entry) {
    Member member{.name = entry->path().lexically_relative(folder), .kind = Member::Kind::special};
    if (hidden == Hidden::left_out && is_hidden(entry->path().filename())) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      member.kind = Member::Kind::file;
      member.size = entry->file_size();
      member.open = [path = entry->path().native()](const std::string& /*name*/) { return open_bytes(path); };
    } else if (entry->is_directory() && !entry->is_symlink()) {
      continue;
    }
    members.push_back(std::move(member));
  }
  return members;
} catch (const fs::filesystem_error& error) {
  throw InputError(fmt::format("{}: cannot list its files: {}", folder, error.code().message()));
}

void follow_links(std::vector<Member>& members) {
  constexpr int longest_chain = 40;  // as Linux has it
  if (std::ranges::none_of(members, [](const Member& member) { return member.kind == Member::Kind::link; })) return;
  std::unordered_map<std::string_view, const Member*> by_name;
  for (const Member& member : members) by_name[member.name] = &member;
  for (Member& member : members) {
    const Member* end = &member;
    for (int steps = 0; steps < longest_chain && end->kind == Member::Kind::link && by_name.contains(end->target);
         ++steps)
      end = by_name.at(end->target);
    if (end == &member || end->kind != Member::Kind::file) continue;
    member.kind = Member::Kind::file;
    member.size = end->size;
    member.open = end->open;
  }
}

std::vector<Member> files_among(std::vector<Member> members, const std::string& container, const Encoding& encoding,
                                Names& notes) {
  const auto leave_out = [&](const char* what, const auto& is_left_out) {
    if (const std::size_t count = std::erase_if(members, is_left_out); count > 0)
      notes.push_back(fmt::format("{}: skipped {}: {}", container, what, count));
  };
  follow_links(members);
  std::erase_if(members, [](const Member& member) { return member.name.starts_with(".breakeven-"); });  // our own
  leave_out("hidden files and folders", [](const Member& member) { return is_hidden(member.name); });
  leave_out("special files, and links to anything but a file",
            [](const Member& member) { return member.kind != Member::Kind::file; });
  decode_names(members, container, encoding, notes);
  std::ranges::sort(members, {}, &Member::name);
  if (const auto twin = std::ranges::adjacent_find(members, {}, &Member::name); twin != members.end()) {
    throw InputError(fmt::format("{}: it holds two files called {}; unpack it, and keep the one that you mean",
                                 container, twin->name));
  }
  return members;
}

}  // namespace breakeven::datasets
