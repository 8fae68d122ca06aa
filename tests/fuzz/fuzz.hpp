#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "harness/os/files.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/names.hpp"

/// What the libFuzzer targets share. Any input may be refused with an InputError; any other exception is a finding.
namespace breakeven::fuzz {

/// Each target defines it. Several files travel in one input, with form feeds between them.
void try_input(std::string_view input);

inline Names parts_of(std::string_view input, std::size_t count) {
  Names parts = split(std::string(input), '\f');
  parts.resize(count);
  return parts;
}

inline void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "Expected that %s\n", what);
  std::abort();
}

inline std::filesystem::path scratch_file(const std::filesystem::path& name, std::string_view contents) {
  static const ScratchFolder scratch;
  std::filesystem::path path = scratch.path() / name;
  make_folder(path.parent_path());
  write_file(path, bytes_of(contents));
  return path;
}

}  // namespace breakeven::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    breakeven::fuzz::try_input({reinterpret_cast<const char*>(data), size});
  } catch (const breakeven::InputError&) {
  }
  return 0;
}
