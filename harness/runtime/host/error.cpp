#include "harness/runtime/error.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>

namespace breakeven {

void throw_file_error(const std::filesystem::path& path, std::string_view action) {
  const std::string cause = std::generic_category().message(errno);
  throw InputError(fmt::format("{}: cannot {}: {}", path.string(), action, cause));
}

}  // namespace breakeven
