#pragma once

#include <string>

namespace breakeven {

/// Shows the count, the current case and the time left on standard error: one line that is redrawn on a terminal,
/// and plain lines elsewhere.
class Progress {
 public:
  /// `forecast` is the seconds that the cases were expected to take; it is corrected as they finish.
  Progress(std::size_t cases, double forecast);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void working_on(const std::string& what);

  /// A `lasting` line stays on a terminal too.
  void finished(const std::string& line, double forecast, bool lasting);

 private:
  std::string prefix() const;
  void print(const std::string& text, bool lasting);

  std::size_t cases_;
  std::size_t finished_ = 0;
  double forecast_;
  double finished_forecast_ = 0;
  double start_;
  double last_print_;
  bool terminal_;
};

}  // namespace breakeven
