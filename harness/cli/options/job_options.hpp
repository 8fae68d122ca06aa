#pragma once

#include "harness/advise/job.hpp"
#include "harness/measure/command.hpp"

namespace breakeven {

/// The flags with which `advise` is asked about one job.
class JobOptions {
 public:
  /// They point into this object.
  std::vector<Option> options();

  /// Whether the user has said anything of a job.
  bool is_given() const { return !(size_ + price_ + scope_ + read_speed_ + write_speed_).empty(); }

  /// Throws an InputError for a bad value. `axis` is the workload's size axis.
  JobRequest request(const Axis& axis, bool has_user_input) const;

 private:
  std::string size_;
  std::string price_;
  std::string scope_;
  std::string read_speed_;
  std::string write_speed_;
};

}  // namespace breakeven
