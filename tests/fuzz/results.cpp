// run.json and an experiment's three tables. What is accepted must be fit to compare.
#include <cmath>

#include "harness/store/stored_run.hpp"
#include "tests/fuzz/fuzz.hpp"

void breakeven::fuzz::try_input(std::string_view input) {
  const Names parts = parts_of(input, 4);
  scratch_file("recode/results.csv", parts[1]);
  scratch_file("recode/samples.csv", parts[2]);
  scratch_file("recode/phases.csv", parts[3]);
  const StoredRun run = read_stored_run(scratch_file("run.json", parts[0]).parent_path());
  for (const StoredCase& c : run.cases) {
    for (const auto& process : c.processes) {
      require(!process.empty(), "a process has samples");
      for (const double seconds : process) require(std::isnormal(seconds) && seconds > 0, "a time is above zero");
    }
  }
}
