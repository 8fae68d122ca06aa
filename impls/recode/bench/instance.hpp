#pragma once

#include "impls/recode/bench/check.hpp"
#include "impls/recode/recode.hpp"

namespace breakeven::recode {

/// The part of a group's data that one case works on, in the memory where that case wants it.
struct Job {
  Map map;
  Source source;
  Destination output;
  Source expected;
  Work work;
  /// Holds the input files in the files scope, and is empty in the others.
  std::filesystem::path folder;
};

Options options_of(const Case& c);
Work work_of(const Case& c, const Job& job, std::size_t whole_size);
Work with_working_bytes(Work work, const Engine& engine);

std::unique_ptr<Instance> make_host_instance(const Case& c, const Job& job);
std::unique_ptr<Instance> make_resident_instance(const Case& c, const Job& job, StreamHandle stream);

/// The map and the column are raw words, as the tool reads them.
inline constexpr const char* map_file = "map.u32";
inline constexpr const char* column_file = "column.u32";
/// Holds the number of references, as text.
inline constexpr const char* size_file = "size.txt";

/// Recodes as many references of the files in `folder` as `output` holds.
void recode_files(Engine& engine, const std::filesystem::path& folder, int bits, Destination output);

}  // namespace breakeven::recode
