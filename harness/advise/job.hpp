#pragma once

#include "harness/advise/recommendation.hpp"
#include "harness/advise/testbed.hpp"

namespace breakeven {

/// The job that a user asks about. What is left out is chosen from what was measured.
struct JobRequest {
  std::optional<double> size;
  /// The size counts the bytes of files like the user's input, and not the unit of the workload's size axis.
  bool is_size_on_disk = false;
  std::optional<Scope> scope;
  Prices prices;
  /// Bytes a second.
  std::optional<double> read_speed;
  std::optional<double> write_speed;
};

/// The bytes of memory that a job can have.
struct Capacities {
  double host;
  double device;
  /// For output that is not yet on the disk.
  double dirty_pages;
};

/// Scales the trials to the job. Returns the reason if they do not allow that.
std::variant<Recommendation, std::string> recommend(const JobRequest& request, const Trials& all,
                                                    const WorkloadTestbed& testbed, const Capacities& memory);

}  // namespace breakeven
