#include "harness/runtime/host/background.hpp"

#include <utility>

#include "harness/runtime/host/cores.hpp"

namespace breakeven {

Background::Background(int threads) {
  if (threads == 1) return;
  thread_ = std::thread([this, cores = allowed_cores()] {
    // A thread inherits its starter's affinity mask, which OpenMP may have narrowed to one core.
    sched_setaffinity(0, sizeof cores, &cores);
    serve();
  });
}

Background::~Background() {
  if (!thread_.joinable()) return;
  settle();
  {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void Background::start(std::function<void()> job) {
  if (!thread_.joinable()) return job();
  wait();
  {
    const std::lock_guard lock(mutex_);
    job_ = std::move(job);
  }
  changed_.notify_all();
}

void Background::wait() {
  settle();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Background::settle() noexcept {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !job_; });
}

void Background::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return job_ || is_closing_; });
    if (is_closing_) return;
    lock.unlock();
    try {
      job_();
    } catch (...) {
      failure_ = std::current_exception();
    }
    lock.lock();
    job_ = nullptr;
    changed_.notify_all();
  }
}

}  // namespace breakeven
