#pragma once

#include <limits>

#include "harness/measure/json.hpp"
#include "harness/runtime/files.hpp"

namespace breakeven {

/// Thrown in place of dying, once catch_interrupts() has been called and SIGINT, SIGTERM or SIGHUP has come.
struct Interrupted : std::exception {
  explicit Interrupted(int number) : signal(number) {}
  int signal;
};

void catch_interrupts();
void throw_if_interrupted();

/// Lines of JSON over a socket between the supervisor and a worker.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  /// Does nothing if the other end is gone, which the next receive() reports.
  void send(const Json& message);

  /// Empty if the other end is gone, or if now_seconds() passes the deadline.
  std::optional<Json> receive(double deadline = std::numeric_limits<double>::infinity());
  bool closed() const { return closed_; }

 private:
  Descriptor socket_;
  std::string pending_;
  bool closed_ = false;
};

}  // namespace breakeven
