#pragma once

#include "impls/bzip2/bzip2.hpp"

/// What every engine must do. libbz2 is the oracle.
namespace breakeven::bzip2::properties {

/// About so many bytes of a generated wiki.
std::string prose(std::size_t bytes, std::uint64_t seed = 1);

void reads_what_libbz2_writes(Engine& engine);
void reads_streams_of_any_number_and_level(Engine& engine);
void reads_periodic_blocks_and_long_runs(Engine& engine);
void passes_over_false_marks(Engine& engine);
void reads_what_only_other_compressors_write(Engine& engine, int rounds);
void names_each_damage(Engine& engine);
void judges_changed_files_as_libbz2_does(Engine& engine, int rounds);
void takes_input_and_room_in_any_steps(Engine& engine, int rounds);

}  // namespace breakeven::bzip2::properties
