#pragma once

#include "impls/recode/bench/data.hpp"
#include "impls/recode/recode.hpp"

namespace breakeven::recode {

/// The part of a group's data that one case works on, in the memory where that case wants it.
struct Job {
  Map map;
  Source source;
  Destination output;
  Source expected;

  /// Makes every bit of the output differ from the expected one.
  void poison() const;
  Check check() const;
};

Options options_of(const Case& c);
Work work_of(const Case& c, const Job& job, std::size_t whole_size);
Work with_working_bytes(Work work, const Engine& engine);

/// `folder` holds the files named below, for the files scope.
std::unique_ptr<Instance> make_host_instance(const Case& c, const Job& job, Work work,
                                             const std::filesystem::path& folder);
std::unique_ptr<Instance> make_resident_instance(const Case& c, const Job& job, const Work& work, StreamHandle stream);

inline constexpr const char* map_file = "map.u32";
inline constexpr const char* column_file = "column.u32";
/// Holds the number of references, as text.
inline constexpr const char* size_file = "size.txt";

/// Recodes as many references of the files in `folder` as `output` holds.
void recode_files(Engine& engine, const std::filesystem::path& folder, int bits, Destination output);

}  // namespace breakeven::recode
