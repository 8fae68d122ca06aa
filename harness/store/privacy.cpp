#include "harness/store/privacy.hpp"

#include <filesystem>

namespace breakeven {

std::string without_folders(std::string text) {
  for (std::size_t start = text.find('/'); start != std::string::npos; start = text.find('/', start + 1)) {
    if (start > 0 && !contains(std::string_view(" '\"=(["), text[start - 1])) continue;
    const std::size_t last_slash = text.rfind('/', text.find_first_of(":'\",;()[]", start));
    if (last_slash > start) text.erase(start, last_slash + 1 - start);
  }
  return text;
}

Names without_folders(Names arguments) {
  for (std::string& argument : arguments) {
    const std::size_t start = argument.starts_with("--") ? argument.find('=') + 1 : 0;
    std::filesystem::path path = argument.substr(start);
    if (!path.is_absolute()) continue;
    if (!path.has_filename()) path = path.parent_path();
    argument.replace(start, std::string::npos, path.filename().string());
  }
  return arguments;
}

}  // namespace breakeven
