#include "harness/sweep/input_stamp.hpp"

#include <fstream>
#include <set>

#include "harness/runtime/hash.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

/// A file that cannot be read counts as empty here. The case that needs it says why.
std::string stamp_of_file(const fs::path& path) {
  static std::string block(std::size_t{1} << 20, '\0');
  std::string sums;
  std::ifstream file(path, std::ios::binary);
  while (file.read(block.data(), std::ssize(block)).gcount() > 0)
    sums += checksum(std::string_view(block).substr(0, file.gcount()));
  return checksum(sums);
}

std::string stamp_of(const fs::path& path) {
  std::error_code unreadable;
  if (fs::is_regular_file(path, unreadable)) return stamp_of_file(path);
  std::map<std::string, std::string> files;
  for (fs::recursive_directory_iterator entry(path, unreadable), end; entry != end; entry.increment(unreadable)) {
    if (entry->path().filename().native().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(unreadable)) {
      files[entry->path().lexically_relative(path)] = stamp_of_file(entry->path());
    }
  }
  std::string listing;
  for (const auto& [name, stamp] : files) listing.append(stamp).append(name).push_back('\0');
  return listing.empty() ? "" : checksum(listing);
}

}  // namespace

std::string input_stamp(const std::vector<std::vector<Case>>& groups, const Context& context) {
  std::set<std::string> named;
  for (const std::vector<Case>& group : groups) {
    for (const Axis& axis : group.front().workload->description().axes) {
      if (axis.is_path && !group.front().word(axis.name).empty()) named.insert(group.front().word(axis.name));
    }
  }
  std::string stamps = context.user_input.empty() ? "" : stamp_of(context.user_input);
  for (const std::string& name : named) {
    // A workload looks for such a file either here or beside the input.
    stamps += stamp_of(name);
    if (!context.user_input.empty()) stamps += stamp_of(fs::weakly_canonical(context.user_input).parent_path() / name);
  }
  return stamps;
}

}  // namespace breakeven
