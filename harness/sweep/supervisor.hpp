#pragma once

#include <functional>

#include "harness/profile/record.hpp"
#include "harness/sweep/channel.hpp"

/// Runs whatever touches CUDA or OpenMP in worker processes, so that nothing a case does can end the run.
namespace breakeven {

Json probe_machine(int device);
/// Those of files are measured only if a folder is given.
Json probe_ceilings(int device, Scale scale, const std::filesystem::path& folder = {});

/// A worker that holds a group's input, and gives its cases a turn when told to.
class GroupWorker {
 public:
  /// Waits for the input, and throws an InputError if that is bad. Each attempt at a case has `timeout` seconds.
  /// A worker that has a rival is paused between its turns, so that its idle threads do not spin through the rival's.
  GroupWorker(const std::vector<Case>& cases, const std::vector<Policy>& policies, Context context, double timeout,
              bool has_rival = false);

  /// Empty if loading failed, which then is the result of every turn.
  const std::string& checksum() const { return checksum_; }

  /// Returns the case's result once there is one. A rival's worker starts on `core`, which is left at where it ended.
  std::optional<Result> take_turn(std::size_t index, int& core);

  /// Profiles a case, in place of its turns.
  ProfileOutcome profile(std::size_t index, const ProfileOrder& order);

  /// True once a turn has failed: the cases without a result need a new worker.
  bool broken() const { return broken_; }

 private:
  /// Ends the worker if the answer is a failure.
  Json await_answer(std::size_t index);
  /// Ends the worker. Throws an InputError if the cause is a full disk, which is no fault of the case.
  void end_after(const Json& failure);

  ScratchFolder scratch_;
  Child worker_;
  double timeout_;
  bool has_rival_;
  /// For each case: the attempt that it is in, and what that has left of the time-out.
  std::vector<std::size_t> attempts_;
  std::vector<double> seconds_left_;
  std::string checksum_;
  std::optional<Result> load_failure_;
  bool broken_ = false;
};

struct GroupObserver {
  std::function<void(const std::string& checksum)> loaded;
  std::function<void(const Case&)> turn;
  std::function<void(const Case&, const Result&)> finished;
};

using PolicyOf = std::function<Policy(const Case&)>;

/// Gives the cases turns in a seeded order until each has a result. A worker that crashes, fails or times out is
/// replaced by one that starts the unfinished others again.
void run_group(std::vector<Case> cases, const Context& context, const PolicyOf& policy_of, double timeout,
               const GroupObserver& observer);

}  // namespace breakeven
