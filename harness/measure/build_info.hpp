#pragma once

#include <string_view>

namespace breakeven {

/// What the build system knew. CMake writes the definition from cmake/build_info.cpp.in.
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

}  // namespace breakeven
