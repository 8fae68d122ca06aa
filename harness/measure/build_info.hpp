#pragma once

#include <filesystem>
#include <string_view>

namespace breakeven {

/// What the build system knew. CMake writes the definition from build_info.cpp.in.
struct BuildInfo {
  std::string_view version;
  std::string_view commit;  ///< empty outside a git checkout
  bool dirty;
  std::string_view type;
  std::string_view compiler;
  std::string_view flags;
  std::string_view cuda_compiler;
  std::string_view cuda_architectures;
  std::string_view libraries;  ///< NAME=VERSION, separated by spaces
};
const BuildInfo& build_info();

/// The folder that holds experiments/, plots/ and the peers' scripts: $BREAKEVEN_HOME, else the source tree.
std::filesystem::path resource_root();

}  // namespace breakeven
