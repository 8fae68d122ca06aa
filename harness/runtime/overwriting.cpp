#include "harness/runtime/overwriting.hpp"

#include "harness/runtime/error.hpp"

namespace breakeven {

namespace fs = std::filesystem;

bool lies_within(const fs::path& path, const fs::path& root) {
  if (path.empty() || root.empty()) return false;
  std::error_code absent;
  const fs::path relative = fs::relative(fs::absolute(path), fs::absolute(root), absent);
  return !absent && !relative.empty() && *relative.begin() != "..";
}

void refuse_overwriting(const fs::path& output, const Names& inputs) {
  for (const std::string& input : inputs) {
    std::error_code absent;
    if (fs::equivalent(output, input, absent))
      throw InputError(output.string() + ": the output would overwrite the input " + input);
  }
}

void refuse_joining(const fs::path& output, const Names& inputs) {
  refuse_overwriting(output, inputs);
  for (const std::string& input : inputs) {
    if (lies_within(output, input))
      throw InputError(output.string() + ": the output would overwrite or join the input " + input);
  }
}

}  // namespace breakeven
