#pragma once

#include "harness/advise/forecast.hpp"

/// Which of the CPU and the GPU to use for one job.
namespace breakeven {

/// For a whole machine and an hour, in any one currency.
struct Prices {
  std::optional<double> cpu;
  std::optional<double> gpu;
};

/// The job on one side.
struct Outlook {
  MedianEstimate seconds;
  /// The bytes of memory that it needs, and those that there are.
  double host_bytes = 0;
  double host_capacity = 0;
  double device_bytes = 0;
  double device_capacity = 0;
  /// A disk takes longer for the input or for the output than this side would take for the job.
  bool waits_for_disk = false;
  std::optional<double> price;

  bool fits_host() const { return host_bytes <= host_capacity; }
  bool fits_device() const { return device_bytes <= device_capacity; }
  std::optional<MedianEstimate> cost() const;
  /// Whether an input of this size stays in the page cache beside the job's own memory.
  bool caches(double disk_bytes) const { return disk_bytes + host_bytes <= host_capacity; }
  /// Makes the time at least this long.
  void wait_for_disk(double disk_seconds);
};

struct Recommendation {
  /// What decided. Main memory does not, since both sides need about as much of it.
  enum class Ground { gpu_memory, cost, time };

  Setup setup;
  /// In the unit of the workload's size axis.
  double size = 0;
  double largest_measured = 0;
  /// Of the job's files, if it has any.
  std::optional<double> disk_bytes;
  /// Bytes a second. It is known only if the input outgrows the page cache, and even then it may not be.
  std::optional<double> read_speed;
  /// The part of the output that must reach the disk before the job ends. If there is any, its speed may be known.
  double waiting_output_bytes = 0;
  std::optional<double> write_speed;
  /// The CPU's times on the user's sample, if that is not plain text.
  std::optional<ReadingTimes> reading;
  Outlook cpu;
  Outlook gpu;

  bool is_extrapolated() const { return size > largest_measured; }
  bool outgrows_cache() const;
  Ground ground() const;
  bool takes_gpu() const;
  /// False if the intervals allow the other choice.
  bool is_clear() const;
  /// The CPU's time over the GPU's, which is also how many times the CPU's price the GPU is worth.
  MedianEstimate gpu_speed_up() const;
  /// The GPU's hourly price at which both sides cost the same. It needs the CPU's price.
  std::optional<MedianEstimate> break_even_price() const;
};

}  // namespace breakeven
