#include "harness/measure/resources.hpp"

#include "harness/os/process.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

struct BuiltIn {
  fs::path program;
  fs::path package;
};

BuiltIn& built_in() {
  static BuiltIn folders;
  return folders;
}

}  // namespace

void set_resource_folders(const fs::path& program, const fs::path& package) { built_in() = {program, package}; }

fs::path resource(const fs::path& relative) {
  std::error_code unreadable;
  const fs::path installed = fs::read_symlink(own_program, unreadable).parent_path().parent_path() / "share/breakeven";
  const fs::path chosen = environment("BREAKEVEN_HOME").value_or("");
  for (const fs::path& folder : {chosen, built_in().program, installed, built_in().package}) {
    if (!folder.empty() && fs::exists(folder / relative, unreadable)) return folder / relative;
  }
  return installed / relative;
}

fs::path capture_module() {
  const fs::path folder = fs::read_symlink(own_program).parent_path();
  for (const fs::path& place : {folder, folder.parent_path() / "libexec/breakeven"}) {
    if (fs::exists(place / "breakeven_capture.so")) return place / "breakeven_capture.so";
  }
  throw InputError("breakeven_capture.so is neither beside the program nor in its ../libexec/breakeven");
}

std::string missing_resource(const fs::path& path) {
  return path.string() + " is missing: set BREAKEVEN_HOME to the source tree, or to the installed share/breakeven";
}

}  // namespace breakeven
