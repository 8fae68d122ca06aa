#pragma once

#include <filesystem>

#include "harness/runtime/system.hpp"

namespace breakeven {

/// $BREAKEVEN_CACHE, else breakeven/ in the user's cache folder. Empty if the user has no home.
inline std::optional<std::filesystem::path> cache_root() {
  if (const auto chosen = environment("BREAKEVEN_CACHE")) return *chosen;
  if (const auto caches = environment("XDG_CACHE_HOME")) return std::filesystem::path(*caches) / "breakeven";
  if (const auto home = environment("HOME")) return std::filesystem::path(*home) / ".cache/breakeven";
  return std::nullopt;
}

}  // namespace breakeven
