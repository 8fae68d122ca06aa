#include "harness/tool/job_progress.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include "harness/os/files.hpp"
#include "harness/os/input_count.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/runtime/system.hpp"
#include "harness/tool/status_line.hpp"

namespace breakeven {
namespace {

std::atomic<bool> is_progress_shown = false;

std::string reading_text(double total) {
  const auto read = static_cast<double>(input_bytes_read);
  // An archive that is unpacked first is read twice.
  if (read > total || total == 0) return "Read " + format_bytes(read);
  return fmt::format("Read {} of {} ({:.0f}%)", format_bytes(read), format_bytes(total), 100 * read / total);
}

}  // namespace

JobProgress::JobProgress(std::function<double()> input_bytes, bool prints) {
  if (isatty(STDERR_FILENO) == 0 || (prints && isatty(STDOUT_FILENO) != 0)) return;
  thread_ = std::thread([this, input_bytes = std::move(input_bytes)] { show(input_bytes); });
}

JobProgress::~JobProgress() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    has_ended_ = true;
  }
  ended_.notify_one();
  thread_.join();
}

void JobProgress::make_way() {
  if (is_progress_shown) StatusLine().print("", false);
}

void JobProgress::show(const std::function<double()>& input_bytes) {
  using namespace std::chrono_literals;
  const double start = now_seconds();
  std::unique_lock lock(mutex_);
  const auto ends_within = [&](std::chrono::milliseconds time) {
    return ended_.wait_for(lock, time, [this] { return has_ended_; });
  };
  if (ends_within(2s)) return;
  // The tools of one pipeline share a terminal, and would overwrite each other's line.
  const Descriptor terminal(open("/proc/self/fd/2", O_WRONLY | O_NOCTTY | O_CLOEXEC));
  if (terminal.get() >= 0 && flock(terminal.get(), LOCK_EX | LOCK_NB) != 0) return;
  StatusLine line;
  const double total = input_bytes();
  is_progress_shown = line.is_on_terminal();
  while (is_progress_shown && !ends_within(250ms)) {
    // A job in the background must leave the shell's prompt alone.
    if (const pid_t foreground = tcgetpgrp(STDERR_FILENO); foreground >= 0 && foreground != getpgrp()) continue;
    const char* step = step_;
    line.print(fmt::format("{}, {:.0f} s so far", step != nullptr ? step : reading_text(total), now_seconds() - start),
               false);
  }
  is_progress_shown = false;
}

}  // namespace breakeven
