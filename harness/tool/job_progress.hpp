#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace breakeven {

/// Shows on a terminal how far a tool has come, once its job has taken two seconds. It shows nothing elsewhere, and
/// takes its line away when it is destroyed.
class JobProgress {
 public:
  /// `input_bytes` is called on another thread, and only if the job lasts. It returns zero for a pipe. A tool that
  /// `prints` as it goes shows no progress on the terminal that gets its output.
  explicit JobProgress(std::function<double()> input_bytes, bool prints = false);
  JobProgress(const JobProgress&) = delete;
  JobProgress& operator=(const JobProgress&) = delete;
  ~JobProgress();

  /// Names what follows the reading, as in "Writing". It takes a literal.
  void begin(const char* step) { step_ = step; }

  /// Takes the line away, if one is shown, so that a note can be printed in its place.
  static void make_way();

 private:
  void show(const std::function<double()>& input_bytes);

  std::atomic<const char*> step_ = nullptr;
  std::mutex mutex_;
  std::condition_variable ended_;
  bool has_ended_ = false;
  std::thread thread_;
};

}  // namespace breakeven
