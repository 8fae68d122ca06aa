#pragma once

#include <functional>

#include "harness/measure/json.hpp"

/// Runs whatever touches CUDA or OpenMP in worker processes, so that nothing a case does can end the run.
namespace breakeven {

Json probe_machine(int device);
Json probe_ceilings(int device, Scale scale);

struct GroupObserver {
  std::function<void(const std::string& checksum)> loaded;
  std::function<void(const Case&)> turn;
  std::function<void(const Case&, const Result&)> finished;
};

/// Gives every case of a group a result. A worker that crashes, fails or spends more than `timeout` seconds on one
/// case is replaced by one that starts the unfinished others again. Throws an InputError if the input is bad.
void run_group(std::vector<Case> cases, const Context& context, const Policy& policy, double timeout,
               const GroupObserver& observer);

}  // namespace breakeven
