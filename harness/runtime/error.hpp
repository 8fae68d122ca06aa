#pragma once

#include <filesystem>
#include <stdexcept>
#include <string_view>

namespace breakeven {

/// Something that the user can mend: bad usage, bad input, or a file that cannot be read or written.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws an InputError that names the file, what was tried and the cause in `errno`.
[[noreturn]] void throw_file_error(const std::filesystem::path& path, std::string_view action);

}  // namespace breakeven
