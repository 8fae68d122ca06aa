#include "harness/measure/timing/disturbance.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <sstream>
#include <thread>

#include "harness/runtime/host/cores.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

constexpr double disturbed_share = 0.1;
// A rival takes a core for a time slice, which is a millisecond or more. Less is an idle machine's housekeeping.
constexpr double least_disturbance = 0.5e-3;
// Even an idle core takes a moment to wake, which Linux counts as waiting.
constexpr double wake_up_seconds = 50e-6;
// OpenMP's threads spin for some milliseconds after their work, or for good under OMP_WAIT_POLICY=active.
constexpr double longest_spin = 0.05;

std::vector<fs::path> own_threads() {
  std::vector<fs::path> threads;
  std::error_code no_proc;
  for (const auto& thread : fs::directory_iterator("/proc/self/task", no_proc)) threads.push_back(thread.path());
  return threads;
}

/// Returns zeros if the thread has ended, or if the kernel keeps no such count.
ThreadTimes read_thread_times(const fs::path& thread) {
  std::uint64_t nanoseconds_run = 0;
  std::uint64_t nanoseconds_waited = 0;
  std::uint64_t time_slices = 0;
  std::ifstream(thread / "schedstat") >> nanoseconds_run >> nanoseconds_waited >> time_slices;
  return {
      .ran = 1e-9 * static_cast<double>(nanoseconds_run),
      .waited = 1e-9 * static_cast<double>(nanoseconds_waited) - wake_up_seconds * static_cast<double>(time_slices)};
}

bool is_running(const fs::path& thread) {
  std::string line;
  std::getline(std::ifstream(thread / "stat"), line);
  return line.find(") R ") != std::string::npos;  // the state follows the thread's name
}

/// The worker's other threads may still spin from another case's turn, and their waits cost such a case nothing.
bool runs_on_one_thread(const Case& c) {
  return c.backend() == Backend::cuda ? c.scope == Scope::resident : c.threads() == 1;
}

int working_threads(const Case& c) { return runs_on_one_thread(c) ? 1 : c.threads(); }

/// With a core for each thread, this is the longest wait, since the other threads wait for that one. Threads that
/// outnumber the cores also wait for each other, which is part of what such a case measures: four threads on one core
/// wait three seconds for each second that they run. Only what they wait beyond that was lost to other work.
double seconds_waited_for_others(const std::vector<ThreadTimes>& times, int threads) {
  const double threads_a_core = static_cast<double>(threads) / usable_cores();
  double longest_wait = 0;
  double excess = 0;
  for (const ThreadTimes& thread : times) {
    longest_wait = std::max(longest_wait, thread.waited);
    excess += thread.waited - (threads_a_core - 1) * thread.ran;
  }
  return threads_a_core <= 1 ? longest_wait : std::max(0.0, excess / threads);
}

cpu_set_t current_core() {
  cpu_set_t core;
  CPU_ZERO(&core);
  CPU_SET(std::max(sched_getcpu(), 0), &core);
  return core;
}

/// Counts the time of this process, and of the children that it has waited for.
double own_processor_seconds() {
  double seconds = 0;
  for (const auto whose : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(whose, &usage);
    for (const timeval& time : {usage.ru_utime, usage.ru_stime})
      seconds += static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  }
  return seconds;
}

}  // namespace

bool is_disturbed(const Sample& sample) {
  return sample.lost_seconds > std::max(least_disturbance, disturbed_share * sample.seconds);
}

bool is_disturbed(const std::vector<Sample>& samples) {
  const auto disturbed = std::ranges::count_if(samples, [](const Sample& sample) { return is_disturbed(sample); });
  return disturbed > 0 && 2 * disturbed >= std::ssize(samples);
}

CoreTimes read_core_times(const cpu_set_t& cores, const fs::path& file) {
  const double tick = 1 / static_cast<double>(sysconf(_SC_CLK_TCK));
  CoreTimes times;
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line) && line.starts_with("cpu");) {
    if (std::isdigit(line[3]) == 0) continue;  // the sum over all cores
    std::istringstream fields(line.substr(3));
    std::size_t core = 0;
    std::array<double, 8> ticks{};
    fields >> core;
    for (double& count : ticks) fields >> count;
    if (!CPU_ISSET(core, &cores)) continue;
    const auto [user, nice, system, idle, disk_wait, interrupts, soft_interrupts, steal] = ticks;
    times.busy += tick * (user + nice + system + interrupts + soft_interrupts);
    times.stolen += tick * steal;
  }
  return times;
}

DisturbanceMeter::DisturbanceMeter(const Case& c)
    : threads_(working_threads(c)),
      cores_(threads_ == 1 ? current_core() : allowed_cores()),
      stolen_(read_core_times(cores_).stolen),
      times_(read_threads()) {}

std::map<std::string, ThreadTimes> DisturbanceMeter::read_threads() const {
  std::map<std::string, ThreadTimes> times;
  for (const fs::path& thread : threads_ == 1 ? std::vector<fs::path>{"/proc/thread-self"} : own_threads())
    times[thread] = read_thread_times(thread);
  return times;
}

double DisturbanceMeter::lost_seconds() const {
  std::vector<ThreadTimes> since_start;
  for (const auto& [thread, now] : read_threads()) {
    const ThreadTimes before = times_.contains(thread) ? times_.at(thread) : ThreadTimes();
    since_start.push_back({now.ran - before.ran, now.waited - before.waited});
  }
  const double stolen = std::max(0.0, read_core_times(cores_).stolen - stolen_) / CPU_COUNT(&cores_);
  return seconds_waited_for_others(since_start, threads_) + stolen;
}

double seconds_waited_so_far(const Case& c) {
  std::vector<ThreadTimes> times;
  for (const fs::path& thread : own_threads()) times.push_back(read_thread_times(thread));
  return seconds_waited_for_others(times, working_threads(c));
}

ChildDisturbanceMeter::ChildDisturbanceMeter(const Case& c)
    : cores_(allowed_cores()), needed_cores_(std::min(working_threads(c), CPU_COUNT(&cores_))) {
  const double deadline = now_seconds() + longest_spin;
  while (std::ranges::count_if(own_threads(), is_running) > 1 && now_seconds() < deadline)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  times_ = read_core_times(cores_);
  own_seconds_ = own_processor_seconds();
  start_ = now_seconds();
}

ChildDisturbanceMeter::Shares ChildDisturbanceMeter::shares() const {
  const double elapsed = now_seconds() - start_;
  const CoreTimes times = read_core_times(cores_);
  const double cores = CPU_COUNT(&cores_);
  const double stolen = std::clamp((times.stolen - times_.stolen) / elapsed / cores, 0.0, 1.0);

  const double seconds_of_others = (times.busy - times_.busy) - (own_processor_seconds() - own_seconds_);
  const double free_cores = cores - seconds_of_others / elapsed;
  const double shortage = std::max(0.0, 1 - free_cores / needed_cores_);
  return {stolen, std::min(1.0, stolen + shortage)};
}

}  // namespace breakeven
