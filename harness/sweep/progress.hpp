#pragma once

#include "harness/tool/status_line.hpp"

namespace breakeven {

/// Shows the count, the current case and the time left.
class Progress {
 public:
  /// `forecast` is the seconds that the cases were expected to take; it is corrected as they finish.
  Progress(std::size_t cases, double forecast);

  void working_on(const std::string& what) { line_.update(prefix() + what); }

  /// Work that was expected to take these seconds is done.
  void advance(double forecast) { finished_forecast_ += forecast; }

  void finished(const std::string& line, bool lasting);

 private:
  std::string prefix() const;

  std::size_t cases_;
  std::size_t finished_ = 0;
  double forecast_;
  double finished_forecast_ = 0;
  double start_;
  StatusLine line_;
};

}  // namespace breakeven
