// The CPU's engine and the GPU's steps must give libbz2's text, or both refuse the file in the same words. A changed
// block is also tried with the CRCs of what libbz2 reads from it, or no change would get past them.
#include "tests/fuzz/fuzz.hpp"
#include "tests/impls/bzip2/host_machine.hpp"
#include "tests/impls/bzip2/oracle.hpp"

void breakeven::fuzz::try_input(std::string_view input) {
  using namespace bzip2;
  static const auto cpu = make_engine({.batch_blocks = 2});
  static const auto gpu_steps = make_simulated_engine(2);
  for (const std::string& file : {std::string(input), oracle::with_sound_crcs(std::string(input))}) {
    const oracle::Outcome outcome = oracle::outcome_of(*cpu, file);
    require(outcome.text == oracle::libbz2_text(file), "the text is libbz2's");
    const oracle::Outcome other = oracle::outcome_of(*gpu_steps, file);
    // The CPU stops where a block overflows. The GPU counts rows only after the last symbol, so it may name a later
    // fault of that block.
    const std::string offset = outcome.refusal.substr(0, outcome.refusal.find(':') + 1);
    const bool is_overfull = outcome.refusal.ends_with("more than its stream allows");
    require(is_overfull ? other.refusal.starts_with(offset) : other == outcome, "the GPU's steps agree");
  }
}
