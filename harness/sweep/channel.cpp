#include "harness/sweep/channel.hpp"
#include "harness/os/files.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "harness/runtime/error.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven {
namespace {

volatile std::sig_atomic_t caught_signal = 0;
double interrupt_time = std::numeric_limits<double>::infinity();

std::pair<Descriptor, Descriptor> socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_file_error("a socket", "create");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int number) { caught_signal = number; };
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before {};
    sigaction(number, &action, &before);
    if (number == SIGHUP && before.sa_handler == SIG_IGN) sigaction(number, &before, nullptr);  // under nohup
  }
}

void interrupt_at(double deadline) { interrupt_time = deadline; }

void throw_if_interrupted() {
  if (caught_signal != 0) throw Interrupted(caught_signal);
  if (now_seconds() > interrupt_time) throw Interrupted(SIGALRM);
}

void Channel::send(const Json& message) {
  const std::string line = json_text(message) + "\n";
  for (std::size_t sent = 0; sent < line.size();) {
    const ssize_t count = ::send(socket_.get(), &line[sent], line.size() - sent, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return;
    if (count > 0) sent += static_cast<std::size_t>(count);
  }
}

std::optional<Json> Channel::receive(double deadline) {
  // Bounds the wait after a signal that lands just before poll().
  constexpr double longest_wait = 1;
  std::size_t end = pending_.find('\n');
  while (end == std::string::npos) {
    throw_if_interrupted();
    const double wait = std::clamp(deadline - now_seconds(), 0.0, longest_wait);
    pollfd readable{socket_.get(), POLLIN, 0};
    if (poll(&readable, 1, static_cast<int>(wait * 1000) + 1) <= 0) {
      if (wait == 0) return std::nullopt;
      continue;
    }
    std::array<char, 16384> buffer{};
    const ssize_t count = recv(socket_.get(), buffer.data(), buffer.size(), 0);
    if (count < 0 && errno == EINTR) continue;
    closed_ = count <= 0;
    if (closed_) return std::nullopt;
    const std::size_t searched = pending_.size();
    end = pending_.append(buffer.data(), static_cast<std::size_t>(count)).find('\n', searched);
  }
  Json message = Json::parse(pending_.substr(0, end));
  pending_.erase(0, end + 1);
  return message;
}

Child::Child(const Names& command) : Child(command, socket_pair()) {}

Child::Child(const Names& command, std::pair<Descriptor, Descriptor> sockets)
    : channel(std::move(sockets.first)),
      process({.command = command, .channel = sockets.second.get(), .own_group = true}) {}

Channel channel_to_parent() {
  fcntl(Process::channel_descriptor, F_SETFD, FD_CLOEXEC);
  return Channel(Descriptor(Process::channel_descriptor));
}

}  // namespace breakeven
