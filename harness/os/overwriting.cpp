#include "harness/os/overwriting.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "harness/runtime/error.hpp"

namespace breakeven {

namespace fs = std::filesystem;

namespace {

/// All zeros if the stream is closed.
struct stat status_of(int stream) {
  struct stat status {};
  fstat(stream, &status);
  return status;
}

bool is_same_file(const fs::path& path, const struct stat& other) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && status.st_dev == other.st_dev && status.st_ino == other.st_ino;
}

}  // namespace

bool lies_within(const fs::path& path, const fs::path& root) {
  if (path.empty() || root.empty()) return false;
  std::error_code absent;
  const fs::path relative = fs::relative(fs::absolute(path), fs::absolute(root), absent);
  return !absent && !relative.empty() && *relative.begin() != "..";
}

void refuse_overwriting(const fs::path& output, const Names& inputs) {
  for (const std::string& input : inputs) {
    std::error_code absent;
    if (fs::equivalent(output, input == "-" ? "/dev/stdin" : input, absent))
      throw InputError(output.string() + ": the output would overwrite the input " + input);
  }
}

void refuse_joining(const fs::path& output, const Names& inputs) {
  refuse_overwriting(output, inputs);
  for (const std::string& input : inputs) {
    if (lies_within(output, input))
      throw InputError(output.string() + ": the output would overwrite or join the input " + input +
                       "; name a place outside it");
  }
}

bool is_standard_output(const fs::path& path) { return is_same_file(path, status_of(STDOUT_FILENO)); }

bool is_own_output(const fs::path& path) {
  static const std::array streams{status_of(STDOUT_FILENO), status_of(STDERR_FILENO)};
  return std::ranges::any_of(
      streams, [&](const struct stat& stream) { return S_ISREG(stream.st_mode) && is_same_file(path, stream); });
}

}  // namespace breakeven
