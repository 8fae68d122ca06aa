#pragma once

#include "impls/bzip2/bench/check.hpp"
#include "impls/bzip2/bzip2.hpp"

namespace breakeven::bzip2 {

inline constexpr const char* compressed_file = "text.bz2";

/// What one case works on, and what must come of it.
struct Job {
  std::span<const std::byte> file;
  std::span<char> output;
  const Compressed* data;
  Work work;
  /// Holds the input files in the files scope, and is empty in the others.
  std::filesystem::path folder;
};

Options options_of(const Case& c);

std::unique_ptr<Instance> make_host_instance(const Case& c, const Job& job);
std::unique_ptr<Instance> make_resident_instance(const Case& c, const Job& job, StreamHandle stream);

}  // namespace breakeven::bzip2
