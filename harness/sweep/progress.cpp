#include "harness/sweep/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>

#include "harness/runtime/quantity.hpp"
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

Progress::Progress(std::size_t cases, double forecast) : cases_(cases), forecast_(forecast), start_(now_seconds()) {}

void Progress::finished(const std::string& line, bool lasting) {
  ++finished_;
  line_.print(prefix() + line, lasting);
}

std::string Progress::prefix() const {
  // The forecast counts as a tenth of the run already seen, which steadies the first corrections.
  const double prior = 0.1 * forecast_ + 1e-3;
  const double pace = (now_seconds() - start_ + prior) / (finished_forecast_ + prior);
  const double left = std::ceil(pace * (forecast_ - finished_forecast_) - 1e-6);
  return fmt::format("[{}/{}, {} left] ", finished_, cases_, left > 0 ? format_seconds(left) : "0 s");
}

}  // namespace breakeven
