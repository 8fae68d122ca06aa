#include "harness/tool/notes.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "harness/os/files.hpp"
#include "harness/runtime/host/tool_phases.hpp"
#include "harness/runtime/system.hpp"
#include "harness/tool/job_progress.hpp"

namespace breakeven {
namespace {

constexpr const char* muting_variable = "BREAKEVEN_NOTES_TOLD";

}  // namespace

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) < text.size()) throw_file_error("standard output", "write");
}

void print_now(std::string_view text) {
  const Phase phase(tool_phases::write);
  print(text);
  if (std::fflush(stdout) != 0) throw_file_error("standard output", "write");
}

void mute_notes_of_children() { setenv(muting_variable, "1", 1); }

void tell(const Names& notes) {
  if (environment(muting_variable)) return;
  if (!notes.empty()) JobProgress::make_way();
  constexpr std::size_t most_notes = 10;
  for (std::size_t i = 0; i < std::min(notes.size(), most_notes); ++i)
    fmt::print(stderr, "breakeven: note: {}\n", notes[i]);
  if (notes.size() > most_notes) fmt::print(stderr, "breakeven: note: and {} more\n", notes.size() - most_notes);
}

}  // namespace breakeven
