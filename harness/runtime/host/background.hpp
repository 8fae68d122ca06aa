#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace breakeven {

/// One stage of a pipeline. It runs jobs one after another on a thread of its own, while its owner prepares the next.
/// Both sleep when they have to wait. Declare it after all that its jobs use.
class Background {
 public:
  /// With one thread for the whole task, each job runs at once, on the caller's.
  explicit Background(int threads);
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background();

  /// Calls wait(), and then starts `job`.
  void start(std::function<void()> job);

  /// Waits for the last job, and throws what that threw.
  void wait();

  /// Waits for the last job, and keeps what it threw for the next wait(). It is for destructors.
  void settle() noexcept;

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::function<void()> job_;
  std::exception_ptr failure_;
  bool is_closing_ = false;
  std::thread thread_;
};

}  // namespace breakeven
