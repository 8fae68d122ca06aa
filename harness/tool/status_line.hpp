#pragma once

#include <string>

namespace breakeven {

/// One line on standard error that is redrawn on a terminal, and plain lines elsewhere.
class StatusLine {
 public:
  StatusLine();
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine();

  /// Does nothing if the last line is recent.
  void update(const std::string& text);

  /// A `lasting` line stays on a terminal too.
  void print(const std::string& text, bool lasting);

  bool is_on_terminal() const { return terminal_; }

 private:
  double last_print_;
  bool terminal_;
};

}  // namespace breakeven
