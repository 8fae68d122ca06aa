#include "harness/tool/status_line.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

#include "harness/runtime/system.hpp"

namespace breakeven {
namespace {

constexpr const char* clear_line = "\r\033[K";

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

StatusLine::StatusLine()
    : last_print_(now_seconds()), terminal_(isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb") {}

StatusLine::~StatusLine() {
  if (terminal_) std::fputs(clear_line, stderr);
}

void StatusLine::update(const std::string& text) {
  if (now_seconds() - last_print_ >= (terminal_ ? 0.1 : 10)) print(text, false);
}

void StatusLine::print(const std::string& text, bool lasting) {
  last_print_ = now_seconds();
  const std::string line = !terminal_ || lasting ? text + "\n" : text.substr(0, terminal_columns() - 1);
  std::fputs(((terminal_ ? clear_line : "") + line).c_str(), stderr);
}

}  // namespace breakeven
