#include "harness/sweep/supervisor.hpp"

#include <fmt/core.h>
#include <sys/socket.h>

#include "harness/runtime/error.hpp"
#include "harness/runtime/process.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/runtime/system.hpp"
#include "harness/sweep/channel.hpp"

namespace breakeven {
namespace {

constexpr double probe_timeout = 300;

class Worker {
 public:
  explicit Worker(const Json& job) : Worker(socket_pair()) { channel_.send(job); }

  /// Lets the worker go on, and returns its next message. A death or a silence comes back as a "failure" message.
  Json next(double seconds) {
    if (std::exchange(owes_answer_, true)) channel_.send(true);
    if (auto message = channel_.receive(now_seconds() + seconds)) return *message;
    return {{"event", "failure"}, {"message", channel_.closed() ? "the worker " + process_.wait().text() : ""}};
  }

 private:
  using SocketPair = std::pair<Descriptor, Descriptor>;

  explicit Worker(SocketPair sockets)
      : channel_(std::move(sockets.first)),
        process_({.command = {own_program, "worker"}, .channel = sockets.second.get(), .own_group = true}) {}

  static SocketPair socket_pair() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_file_error("a socket", "create");
    return {Descriptor(ends[0]), Descriptor(ends[1])};
  }

  Channel channel_;
  Process process_;
  bool owes_answer_ = false;
};

std::string failure_reason(const Json& message, double timeout) {
  const std::string reason = message.at("message");
  return reason.empty() ? "timed out after " + format_seconds(timeout) : reason;
}

Json probe(const Json& job) {
  Json message = Worker(job).next(probe_timeout);
  if (message.at("event") == "answer") return message;
  throw std::runtime_error("cannot examine this machine: " + failure_reason(message, probe_timeout));
}

/// Runs one worker until it is done or fails. Returns the cases that still have no result.
std::vector<Case> attempt(const std::vector<Case>& cases, Context context, const Policy& policy, double timeout,
                          const GroupObserver& observer) {
  const ScratchFolder scratch(context.scratch);
  context.scratch = scratch.path();
  Names ids;
  for (const Case& c : cases) ids.push_back(c.id());
  Worker worker({{"task", "group"}, {"cases", ids}, {"context", context}, {"policy", policy}});

  // The time-out is each case's own: a short one must not fail them all over a large input.
  const double load_timeout = timeout + 10 * cases.front().workload->estimate(cases.front(), context).load_seconds;
  Json message = worker.next(load_timeout);
  if (message.at("event") == "bad input") throw InputError(message.at("message").get<std::string>());
  if (message.at("event") == "failure") {
    const Result failed{Status::failed, "while loading the input: " + failure_reason(message, load_timeout)};
    for (const Case& c : cases) observer.finished(c, failed);
    return {};
  }
  observer.loaded(message.at("checksum"));

  std::map<std::size_t, double> seconds_left;
  for (std::size_t i = 0; i < cases.size(); ++i) seconds_left[i] = timeout;
  std::size_t current = 0;
  for (bool failed = false; !failed && !seconds_left.empty();) {
    // Between a result and the next turn the worker has nothing to do; blame then falls on the first open case.
    if (!seconds_left.contains(current)) current = seconds_left.begin()->first;
    const double start = now_seconds();
    message = worker.next(seconds_left[current]);
    seconds_left[current] -= now_seconds() - start;
    if (message.at("event") == "turn") {
      current = message.at("case");
      observer.turn(cases.at(current));
      continue;
    }
    failed = message.at("event") == "failure";
    observer.finished(cases.at(current), failed ? Result{Status::failed, failure_reason(message, timeout)}
                                                : message.at("result").get<Result>());
    seconds_left.erase(current);
  }

  std::vector<Case> unfinished;
  unfinished.reserve(seconds_left.size());
  for (const auto& [index, seconds] : seconds_left) unfinished.push_back(cases[index]);
  return unfinished;
}

}  // namespace

Json probe_machine(int device) { return probe({{"task", "machine"}, {"device", device}}).at("machine"); }

Json probe_ceilings(int device, Scale scale) {
  return probe({{"task", "ceilings"}, {"device", device}, {"scale", scale}}).at("ceilings");
}

void run_group(std::vector<Case> cases, const Context& context, const Policy& policy, double timeout,
               const GroupObserver& observer) {
  while (!cases.empty()) cases = attempt(cases, context, policy, timeout, observer);
}

}  // namespace breakeven
