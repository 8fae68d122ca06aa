#include "harness/gate/side.hpp"

#include <sys/prctl.h>

#include <csignal>

#include "harness/measure/build_info.hpp"
#include "harness/measure/timing/pooled_result.hpp"
#include "harness/os/page_cache.hpp"
#include "harness/stats/median.hpp"
#include "harness/sweep/supervisor.hpp"

namespace breakeven {
namespace {

/// Seconds for the whole input, by process.
Json processes_of(const Result& result) {
  std::map<int, std::vector<double>> seconds;
  for (const Sample& sample : result.samples)
    seconds[sample.process].push_back(sample.seconds / result.work.input_share);
  Json processes = Json::array();
  for (const auto& [process, times] : seconds) processes.push_back(times);
  return processes;
}

class SideServer {
 public:
  SideServer(std::vector<Plan> plans, const Json& machine, RunFolder& folder, SweepOptions options, bool takes_turns)
      : plans_(std::move(plans)),
        machine_(machine),
        folder_(folder),
        options_(std::move(options)),
        scratch_(folder.path()),
        takes_turns_(takes_turns) {
    options_.context.scratch = scratch_.path();
  }

  /// A case that several experiments hold is measured once, and gets a row in each.
  Json greeting() {
    const Admission admission(machine_, options_.context, takes_turns_ ? 2 : 1);
    Json cases = Json::array();
    std::size_t groups = 0;
    for (std::size_t plan = 0; plan < plans_.size(); ++plan) {
      for (const std::vector<Case>& group : plans_[plan].groups) {
        std::vector<Case> runnable;
        for (const Case& c : group) {
          const auto [entry, is_new] = entries_.try_emplace(c.id(), Entry{c, admission.obstacle(c)});
          entry->second.plans.push_back(plan);
          if (is_new && entry->second.obstacle.empty()) runnable.push_back(c);
          if (is_new && !entry->second.obstacle.empty())
            cases.push_back({{"id", c.id()}, {"input", c.input_id()}, {"group", nullptr}});
        }
        for (const std::vector<Case>& batch : admission.batches(runnable)) {
          for (const Case& c : batch) cases.push_back({{"id", c.id()}, {"input", c.input_id()}, {"group", groups}});
          ++groups;
        }
      }
    }
    return {
        {"version", side_protocol_version}, {"machine", machine_}, {"commit", build_info().commit}, {"cases", cases}};
  }

  Json answer(const Json& request) {
    const std::string task = request.at("do");
    if (task == "start") return start(request.at("cases"), request.at("repetitions"));
    if (task == "turn") return take_turn(request.at("case"), request.at("core"));
    if (task == "begin") begin(request);
    if (task == "stop") worker_.reset();
    if (task == "keep") entries_.at(request.at("case")).keep();
    if (task == "close") close(entries_.at(request.at("case")));
    return Json::object();
  }

  /// After an interruption, the rounds so far are not lost.
  void close_all() {
    worker_.reset();
    for (auto& [id, entry] : entries_) close(entry);
  }

 private:
  struct Entry {
    Case c;
    std::string obstacle;
    std::vector<std::size_t> plans;
    std::optional<Result> latest;
    PooledResult kept;

    void keep() {
      kept.add(latest.value());
      latest.reset();
    }
  };

  void begin(const Json& request) {
    options_.command = request.at("command");
    options_.shard = request.at("shard");
    options_.pairing = request.at("pairing");
    const Names wanted = request.at("cases");
    if (!options_.shard.is_null()) {
      for (Plan& plan : plans_) plan.keep_only([&](const Case& c) { return contains(wanted, c.id()); });
    }
    files_ = open_plans(plans_, machine_, folder_, options_);
    if (const std::string commit = request.at("commit"); !commit.empty()) folder_.set_commit(commit);
    for (const std::string& id : wanted) {
      Entry& entry = entries_.at(id);
      if (entry.obstacle.empty()) continue;
      entry.kept.add({Status::skipped, entry.obstacle});
      close(entry);
    }
  }

  /// Loads and verifies, none of which is timed.
  Json start(const Names& ids, const std::vector<std::size_t>& repetitions) {
    running_ = ids;
    // Neither side may keep a lucky place in memory from round to round.
    if (entries_.at(ids.front()).kept.count() > moves_) {
      ++moves_;
      move_in_memory({own_program});
    }
    std::vector<Case> cases;
    std::vector<Policy> policies;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const Entry& entry = entries_.at(ids[i]);
      cases.push_back(entry.c);
      Policy& policy = policies.emplace_back(plans_[entry.plans.front()].policy);
      policy.min_repetitions = policy.max_repetitions = repetitions.at(i);
      policy.attempts = 1;                        // the sides must stay in step, and pairs cancel what disturbs both
      policy.processes = samples_for_confidence;  // the fewest that decide a case
    }
    worker_.emplace(cases, policies, options_.context, options_.timeout, takes_turns_);
    if (!worker_->checksum().empty()) folder_.add_checksum(cases.front().input_id(), worker_->checksum());
    Json turns = Json::array();
    for (std::size_t i = 0; i < ids.size() && !worker_->broken(); ++i) turns.push_back(take_turn(ids[i], -1));
    return {{"checksum", worker_->checksum()}, {"turns", turns}};
  }

  Json take_turn(const std::string& id, int core) {
    const std::optional<Result>& result = entries_.at(id).latest =
        worker_.value().take_turn(index_of("case", id, running_), core);
    return {{"core", core}, {"broken", worker_->broken()}, {"processes", result ? processes_of(*result) : Json()}};
  }

  void close(Entry& entry) {
    if (entry.kept.count() == 0) return;
    for (const std::size_t plan : entry.plans) files_[plan].add(entry.c, entry.kept.joined());
    entry.kept = {};
  }

  std::vector<Plan> plans_;
  const Json& machine_;
  RunFolder& folder_;
  SweepOptions options_;
  RunScratch scratch_;
  bool takes_turns_;
  std::size_t moves_ = 0;
  std::map<std::string, Entry> entries_;
  std::vector<ExperimentFiles> files_;
  Names running_;
  std::optional<GroupWorker> worker_;
};

}  // namespace

void serve_side(std::vector<Plan> plans, const Json& machine, RunFolder& folder, SweepOptions options,
                bool takes_turns) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  Channel channel = channel_to_parent();
  SideServer server(std::move(plans), machine, folder, std::move(options), takes_turns);
  channel.send(server.greeting());
  try {
    while (const std::optional<Json> request = channel.receive()) channel.send(server.answer(*request));
  } catch (const Interrupted&) {
    // This is how `ab` ends a side, and it tells the user itself.
  }
  server.close_all();
}

}  // namespace breakeven
