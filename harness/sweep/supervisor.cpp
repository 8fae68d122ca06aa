#include "harness/sweep/supervisor.hpp"

#include <cerrno>
#include <numeric>

#include "harness/measure/timing/stops.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/runtime/random.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven {
namespace {

constexpr double probe_timeout = 300;

// A stop frees at most this much of the waiting from the time-out.
constexpr double waiting_step = 1;
// A file system with less room than this has none for a case's files.
constexpr std::uintmax_t least_free_bytes = 64 << 10;

/// Takes the time that it waits off `seconds_left`, but not the time that this process is stopped, as by Ctrl-Z.
std::optional<Json> receive_within(Channel& channel, double& seconds_left) {
  count_stops();
  for (;;) {
    const unsigned stops = stops_so_far();
    const double step = std::clamp(seconds_left, 0.0, waiting_step);
    const double start = now_seconds();
    std::optional<Json> message = channel.receive(start + step);
    if (stops_so_far() == stops) seconds_left -= std::min(step, now_seconds() - start);
    if (message || channel.closed() || seconds_left <= 0) return message;
  }
}

/// Only the text of an error comes back from a peer or a rank.
bool tells_of_full_disk(const std::string& message) {
  return std::ranges::any_of(std::array{ENOSPC, EDQUOT, EFBIG}, [&](int error) {
    return message.find(std::generic_category().message(error)) != std::string::npos;
  });
}

/// A death or a silence comes back as a "failure" message, which names `timeout` as the time allowed.
Json next_message(Child& worker, double& seconds_left, double timeout) {
  if (auto message = receive_within(worker.channel, seconds_left)) return *message;
  return {{"event", "failure"},
          {"message", worker.channel.closed() ? "the worker " + worker.process.wait().text()
                                              : "timed out after " + format_seconds(timeout)}};
}

Json next_message(Child& worker, double timeout) {
  double seconds_left = timeout;
  return next_message(worker, seconds_left, timeout);
}

Json probe(const Json& job) {
  Child worker({own_program, "worker"});
  worker.channel.send(job);
  Json message = next_message(worker, probe_timeout);
  if (message.at("event") == "answer") return message;
  throw std::runtime_error("cannot examine this machine: " + message.at("message").get<std::string>());
}

/// Runs one worker until it is done or fails. Returns the cases that still have no result.
std::vector<Case> attempt(const std::vector<Case>& cases, const Context& context, const PolicyOf& policy_of,
                          double timeout, const GroupObserver& observer) {
  std::vector<Policy> policies;
  std::ranges::transform(cases, std::back_inserter(policies), policy_of);
  GroupWorker worker(cases, policies, context, timeout);
  if (!worker.checksum().empty()) observer.loaded(worker.checksum());

  const CounterRandom random(context.seed);
  std::uint64_t draws = 0;
  int core = -1;
  std::vector<std::size_t> open(cases.size());
  std::iota(open.begin(), open.end(), 0);
  while (!open.empty() && !worker.broken()) {
    for (std::size_t i = open.size(); i > 1; --i) std::swap(open[i - 1], open[random.below(i, draws++)]);
    std::erase_if(open, [&](std::size_t index) {
      if (worker.broken()) return false;
      observer.turn(cases[index]);
      const std::optional<Result> result = worker.take_turn(index, core);
      if (result) observer.finished(cases[index], *result);
      return result.has_value();
    });
  }

  std::sort(open.begin(), open.end());
  std::vector<Case> unfinished;
  unfinished.reserve(open.size());
  for (const std::size_t index : open) unfinished.push_back(cases[index]);
  return unfinished;
}

}  // namespace

Json probe_machine(int device) { return probe({{"task", "machine"}, {"device", device}}).at("machine"); }

Json probe_ceilings(int device, Scale scale, const std::filesystem::path& folder) {
  return probe(
             {{"task", "ceilings"}, {"device", device}, {"scale", scale}, {"folder", percent_encode(folder.string())}})
      .at("ceilings");
}

GroupWorker::GroupWorker(const std::vector<Case>& cases, const std::vector<Policy>& policies, Context context,
                         double timeout, bool has_rival)
    : scratch_(context.scratch),
      worker_({own_program, "worker"}),
      timeout_(timeout),
      has_rival_(has_rival),
      attempts_(cases.size(), 1),
      seconds_left_(cases.size(), timeout) {
  context.scratch = scratch_.path();
  Names ids;
  for (const Case& c : cases) ids.push_back(c.id());
  worker_.channel.send(
      {{"task", "group"}, {"cases", ids}, {"context", context}, {"policies", policies}, {"has_rival", has_rival}});

  // The time-out is each case's own: a short one must not fail them all over a large input.
  const double load_timeout = timeout + 10 * cases.front().workload->estimate(cases.front(), context).load_seconds;
  const Json message = next_message(worker_, load_timeout);
  if (message.at("event") == "bad input") throw InputError(message.at("message").get<std::string>());
  if (message.at("event") == "failure") {
    load_failure_ = {Status::failed, "while loading the input: " + message.at("message").get<std::string>()};
    end_after(message);
  } else {
    checksum_ = message.at("checksum");
  }
}

std::optional<Result> GroupWorker::take_turn(std::size_t index, int& core) {
  if (load_failure_) return load_failure_;
  worker_.channel.send({{"case", index}});
  if (has_rival_) worker_.process.resume(core);
  const Json message = await_answer(index);
  if (broken_) return Result{Status::failed, message.at("message")};
  if (has_rival_) worker_.process.pause();
  core = message.at("core");
  const std::size_t attempt = message.value("attempt", attempts_[index]);
  if (std::exchange(attempts_[index], attempt) != attempt) seconds_left_[index] = timeout_;
  return message.contains("result") ? std::optional(message["result"].get<Result>()) : std::nullopt;
}

ProfileOutcome GroupWorker::profile(std::size_t index, const ProfileOrder& order) {
  if (load_failure_) return {load_failure_->status, load_failure_->note};
  worker_.channel.send(
      {{"case", index}, {"profile", percent_encode(order.file.string())}, {"verifies", order.verifies}});
  const Json message = await_answer(index);
  return broken_ ? ProfileOutcome{Status::failed, message.at("message")} : message.at("outcome").get<ProfileOutcome>();
}

Json GroupWorker::await_answer(std::size_t index) {
  Json message = next_message(worker_, seconds_left_.at(index), timeout_);
  broken_ = message.at("event") == "failure";
  if (broken_) end_after(message);
  return message;
}

void GroupWorker::end_after(const Json& failure) {
  worker_.process.kill();
  const std::string message = failure.at("message");
  if (tells_of_full_disk(message)) throw InputError(message);
  // On a full disk, a process may not even be able to say why it failed. Some file systems report no size at all.
  std::error_code unknown;
  const std::filesystem::space_info space = std::filesystem::space(scratch_.path(), unknown);
  if (space.capacity > 0 && space.available < least_free_bytes)
    throw InputError(scratch_.path().parent_path().string() + ": the disk is full: " + message);
}

void run_group(std::vector<Case> cases, const Context& context, const PolicyOf& policy_of, double timeout,
               const GroupObserver& observer) {
  while (!cases.empty()) cases = attempt(cases, context, policy_of, timeout, observer);
}

}  // namespace breakeven
