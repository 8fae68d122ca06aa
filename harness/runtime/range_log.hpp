#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace breakeven {

class PhaseLabel;

/// Notes when each thread's ranges open and close, for as long as it lives. Times are those of now_nanoseconds().
/// Only one log may live at a time.
class RangeLog {
 public:
  struct Range {
    const PhaseLabel* label;
    std::uint64_t batch;
    std::int64_t start;
    std::int64_t end;
  };

  struct Thread {
    int id;
    std::string name;
    /// The outermost first.
    std::vector<Range> open;
    std::deque<Range> closed;
    /// From when on ranges were dropped, because there were too many.
    std::optional<std::int64_t> full_since;
  };

  static constexpr std::size_t most_ranges_a_thread = 100'000;

  RangeLog();
  RangeLog(const RangeLog&) = delete;
  RangeLog& operator=(const RangeLog&) = delete;
  ~RangeLog();

  /// Returns the log that is alive, or null.
  static RangeLog* active();

  /// Opens a range on the calling thread. The label must outlive the log.
  void open(const PhaseLabel& label, std::uint64_t batch);

  /// Closes the calling thread's innermost range, if it has one.
  void close();

  /// Returns the calling thread's entry, which is made on first use and lasts as long as the log.
  Thread& own_thread();

  /// Returns all entries. Read them only once the other threads have stopped marking ranges.
  const std::deque<Thread>& threads() const { return threads_; }

 private:
  std::uint64_t serial_;
  std::mutex mutex_;
  std::deque<Thread> threads_;
};

/// The ranges that are open on the thread that creates it, for those that help that thread. It is empty without a log.
class SharedRanges {
 public:
  SharedRanges();

  /// Holds the same ranges open on a helping thread for as long as it lives. `shared` must outlive it.
  class Helper {
   public:
    explicit Helper(const SharedRanges& shared);
    Helper(const Helper&) = delete;
    Helper& operator=(const Helper&) = delete;
    ~Helper();

   private:
    const SharedRanges* shared_ = nullptr;
  };

 private:
  const RangeLog::Thread* owner_ = nullptr;
  std::vector<RangeLog::Range> ranges_;
};

}  // namespace breakeven
