#include "harness/cli/ending.hpp"
#include "harness/os/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "harness/measure/command.hpp"
#include "harness/os/drafts.hpp"
#include "harness/runtime/error.hpp"
#include "harness/sweep/channel.hpp"

namespace breakeven {
namespace {

// The program's process number, until it has found a slowdown. While it is set, that process must not exit 1.
std::atomic<pid_t> guarded_process = 0;

bool would_pass_for_slowdown(int code) { return code == exit_code::regression && guarded_process == getpid(); }

int complain(const char* message, int code) {
  std::fprintf(stderr, "breakeven: %s\n", message);
  return code;
}

/// libgomp calls exit(1) if it cannot start a thread, and Google Benchmark if it cannot open its output.
void correct_exit(int code, void* /*unused*/) {
  remove_drafts();
  if (!would_pass_for_slowdown(code)) return;
  std::fflush(stdout);
  std::_Exit(complain("a library gave up; its message is above", exit_code::case_failed));
}

/// The next file to be opened would take the number of a closed stream, and so get the messages that were meant for it.
void occupy_closed_streams() {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // Input and output are opened the wrong way round, so that using them still fails.
    if (fcntl(number, F_GETFD) < 0) open("/dev/null", number == STDOUT_FILENO ? O_RDONLY : O_WRONLY);
  }
}

}  // namespace

int run_to_exit_code(const std::function<int()>& program) {
  occupy_closed_streams();
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size then gives an error, as a full disk does
  remove_drafts_on_signals();
  guarded_process = getpid();
  on_exit(correct_exit, nullptr);
  try {
    const int code = program();
    if (std::fflush(stdout) != 0) throw_file_error("standard output", "write");
    if (code == exit_code::regression) guarded_process = 0;
    return code;
  } catch (const Interrupted& interrupt) {
    return complain("interrupted", exit_code::signal_base + interrupt.signal);
  } catch (const InputError& error) {
    return complain(error.what(), exit_code::bad_input);
  } catch (const std::filesystem::filesystem_error& error) {
    return complain(error.what(), exit_code::bad_input);
  } catch (const std::bad_alloc&) {
    return complain("out of memory", exit_code::case_failed);
  } catch (const std::exception& error) {
    return complain(error.what(), std::ferror(stdout) != 0 ? exit_code::bad_input : exit_code::case_failed);
  }
}

}  // namespace breakeven

/// Open MPI calls _exit(1) if it cannot start, which runs no exit handler. The dynamic linker prefers this definition
/// to the C library's, whose other name is _Exit.
extern "C" [[gnu::weak]] void _exit(int status) {  // NOLINT(bugprone-reserved-identifier)
  std::_Exit(breakeven::would_pass_for_slowdown(status) ? breakeven::exit_code::case_failed : status);
}
