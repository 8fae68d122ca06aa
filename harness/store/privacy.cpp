#include "harness/store/privacy.hpp"

#include <pwd.h>
#include <unistd.h>

#include <array>
#include <cctype>

#include "harness/runtime/system.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

// What ends a path within a message, a flag or a list of values.
constexpr std::string_view separators = " \t\r\n'\"`=,:;()[]<>";

/// Absolute, and without `.`, `..` or a slash at the end. Links are not followed, as only what is written gives away.
fs::path resolved(const fs::path& path) {
  std::error_code no_current_folder;
  return (fs::absolute(path, no_current_folder) / "").lexically_normal().parent_path();
}

/// By $HOME and by the password file, each also with its links followed.
Names own_homes() {
  Names named{environment("HOME").value_or("")};
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> buffer{};
  getpwuid_r(getuid(), &entry, buffer.data(), buffer.size(), &found);
  if (found != nullptr) named.emplace_back(found->pw_dir);

  Names homes;
  for (const std::string& home : named) {
    if (!home.starts_with('/') || resolved(home) == "/") continue;
    add_once(homes, resolved(home).string());
    std::error_code absent;
    if (const fs::path real = fs::canonical(home, absent); !absent) add_once(homes, real.string());
  }
  return homes;
}

bool is_in_folder_of_homes(const fs::path& path) {
  const fs::path parent = path.parent_path().filename();
  return parent == "home" || parent == "Users";
}

bool is_home(const fs::path& path, const Names& own) {
  const fs::path whole = resolved(path);
  // Where the current folder is /home, not every word is a path.
  std::error_code absent;
  return contains(own, whole.string()) || is_in_folder_of_homes(path) ||
         (is_in_folder_of_homes(whole) && fs::is_directory(whole, absent));
}

/// Replaces the longest start of a path that names a home folder.
std::string path_without_home(const std::string& path, const Names& own) {
  for (std::size_t end = path.size(); end > 0 && end != std::string::npos; end = path.rfind('/', end - 1)) {
    const fs::path start = path.substr(0, end);
    const fs::path last = start.filename();
    if (!last.empty() && last != "." && last != ".." && is_home(start, own)) return "~" + path.substr(end);
  }
  return path;
}

/// For a home folder whose path holds a separator, such as a space, and so is not one word.
void replace_whole(std::string& text, const std::string& home) {
  for (std::size_t start = text.find(home); start != std::string::npos; start = text.find(home, start + 1)) {
    const auto next = static_cast<unsigned char>(text[start + home.size()]);
    if (std::isalnum(next) == 0) text.replace(start, home.size(), "~");
  }
}

}  // namespace

std::string public_name(const fs::path& path) {
  return is_home(resolved(path), own_homes()) ? "~" : resolved(path).filename().string();
}

std::string without_homes(std::string text) {
  if (!contains(text, '/')) return text;
  static const Names own = own_homes();
  for (const std::string& home : own) {
    if (home.find_first_of(separators) != std::string::npos) replace_whole(text, home);
  }
  std::string result;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    const std::string word = text.substr(start, end - start);
    // A compiler's flag is joined to its path, as in -I/home/ann.
    const std::size_t flag = word.starts_with('-') ? std::min(word.find_first_of("./"), word.size()) : 0;
    result += contains(word, '/') ? word.substr(0, flag) + path_without_home(word.substr(flag), own) : word;
    result += text.substr(end, 1);
    start = end + 1;
  }
  return result;
}

std::string without_folders(std::string text) {
  text = without_homes(std::move(text));
  for (std::size_t slash = text.find('/'); slash != std::string::npos; slash = text.find('/', slash + 1)) {
    const std::size_t start = slash > 0 && text[slash - 1] == '~' ? slash - 1 : slash;
    if (start > 0 && !contains(std::string_view(" '\"=([,"), text[start - 1])) continue;
    const std::size_t last_slash = text.rfind('/', text.find_first_of(":'\",;()[]", slash));
    if (last_slash == start) continue;
    text.erase(start, last_slash + 1 - start);
    slash = start;
  }
  return text;
}

Names without_folders(Names arguments) {
  const Names own = own_homes();
  for (std::string& argument : arguments) {
    const std::size_t start = argument.starts_with("--") ? argument.find('=') + 1 : 0;
    const std::string value = argument.substr(start);
    const bool leads_away = value.starts_with('/') || value.starts_with("../");
    const bool is_setting = value.find('=') < value.find('/');
    const bool is_private_path = leads_away || (!is_setting && path_without_home(value, own) != value);
    argument.replace(start, std::string::npos, is_private_path ? public_name(value) : without_folders(value));
  }
  return arguments;
}

}  // namespace breakeven
