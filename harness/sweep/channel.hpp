#pragma once

#include <limits>

#include "harness/measure/json.hpp"
#include "harness/os/files.hpp"
#include "harness/os/process.hpp"

namespace breakeven {

/// Thrown in place of dying, once catch_interrupts() has been called and SIGINT, SIGTERM or SIGHUP has come.
struct Interrupted : std::exception {
  explicit Interrupted(int number) : signal(number) {}
  int signal;
};

void catch_interrupts();
/// Once now_seconds() has passed the deadline, it is as if SIGALRM had come.
void interrupt_at(double deadline);
void throw_if_interrupted();

/// Lines of JSON over a socket between a parent and its child.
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

/// A process in a group of its own, with a channel to it.
struct Child {
  explicit Child(const Names& command);

  Channel channel;
  Process process;

 private:
  Child(const Names& command, std::pair<Descriptor, Descriptor> sockets);
};

/// The other end of a Child's channel.
Channel channel_to_parent();

}  // namespace breakeven
