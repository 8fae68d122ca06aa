#include "harness/measure/timing/outside.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/measure/json.hpp"
#include "harness/measure/request.hpp"
#include "harness/measure/resources.hpp"
#include "harness/measure/timing/disturbance.hpp"
#include "harness/os/files.hpp"
#include "harness/os/process.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/gpu.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

constexpr int protocol_version = 1;

class OutsideRunner final : public Runner {
 public:
  OutsideRunner(const Case& c, Input& input, const Context& context, const Policy& policy)
      : case_(c),
        input_(input),
        own_(context.scratch),
        work_(input.write_files(c, context.scratch)),
        request_(request_of(c, context, policy, own_.path())) {}

  /// Every process is checked, and warms itself up unless it is meant to be cold.
  Check verify() override { return Check::done(); }

  Turn repeat(bool /*checked*/) override { return run_process(true); }

  Profile profile(Recorder recorder, bool verifies) override {
    request_.update({{"recorder", recorder}, {"min_repetitions", 1}, {"max_repetitions", 1}});
    if (!case_.workload->description().source.empty()) request_["capture_module"] = capture_module().string();
    const Turn turn = run_process(verifies);
    return {turn.check.value_or(Check::done()), timeline_of(case_, file("response.json"), turn.seconds.back())};
  }

  std::vector<PhaseTime> phases() override { return phases_; }

  Work work() const override {
    Work work = work_;
    work.bytes *= steps_;
    work.items *= steps_;
    return work;
  }

 private:
  fs::path file(const char* name) const { return own_.path() / name; }

  Turn run_process(bool checked) {
    write_file(file("request.json"), bytes_of(json_text(request_)));
    Names command = case_.variant->command ? case_.variant->command(case_) : Names{own_program, "cold"};
    command.push_back(file("request.json").string());
    Process::Launch launch = launch_of(command, file("log"));
    // The launcher places the ranks. OpenMP would pin every one of them to the same first core.
    if (case_.backend() == Backend::mpi) launch.environment.emplace_back("OMP_PROC_BIND=false");

    const ChildDisturbanceMeter meter(case_);
    const double start = now_seconds();
    const Ending ending = Process(launch).wait();
    const ChildDisturbanceMeter::Shares shares = meter.shares();
    const Json response = response_in(own_.path(), ending);
    Turn turn{.seconds = read_response(response, start), .process = processes_++};
    for (const double seconds : turn.seconds) turn.lost_seconds.push_back(lost_of(seconds, response, shares));
    if (response.contains("training")) read_training(response["training"], turn);
    if (checked && !turn.check) {
      turn.check = fs::exists(file("output")) ? input_.check_file(case_, file("output"))
                                              : Check::wrong("its process left no output file");
      if (turn.check->note.empty()) turn.check->note = response.value("note", "");
    }
    // The next process must not pass on what this one left.
    fs::remove(file("output"));
    fs::remove(file("response.json"));
    return turn;
  }

  double lost_of(double seconds, const Json& response, const ChildDisturbanceMeter::Shares& shares) const {
    // Ranks that the user's own launcher starts need be no children of ours, and would pass for other work.
    const bool may_be_elsewhere = case_.backend() == Backend::mpi && environment("BREAKEVEN_MPIRUN");
    if (may_be_elsewhere) return seconds * shares.stolen;
    if (case_.scope == Scope::cold && case_.backend() != Backend::mpi && response.contains("waited"))
      return std::min(seconds, response["waited"].get<double>() + seconds * shares.stolen);
    return seconds * shares.taken;
  }

  void read_training(const Json& training, Turn& turn) {
    steps_ = training.at("steps");
    turn.quality = training.at("quality").get<decltype(turn.quality)>();
    if (const std::string why = training.value("gave_up", ""); !why.empty()) turn.check = Check::gave_up(why);
  }

  std::vector<double> read_response(const Json& response, double start) {
    phases_ = response.value("phases", std::vector<PhaseTime>());
    for (const auto& [name, value] : response.value("counters", std::map<std::string, double>())) {
      work_.counters[name] = value;
    }
    std::vector<double> seconds = case_.scope == Scope::cold
                                      ? std::vector{response.at("finished_at").get<double>() - start}
                                      : response.at("seconds").get<std::vector<double>>();
    if (case_.scope == Scope::cold && seconds.front() > now_seconds() - start)
      throw std::runtime_error("its process reported a time from another clock; a cold case needs rank 0 on this host");
    if (seconds.empty() || *std::min_element(seconds.begin(), seconds.end()) <= 0) {
      throw std::runtime_error("its process reported no time, or one that is not positive");
    }
    return seconds;
  }

  Case case_;
  Input& input_;
  ScratchFolder own_;
  Work work_;
  Json request_;
  std::vector<PhaseTime> phases_;
  std::uint64_t steps_ = 1;
  int processes_ = 0;
};

}  // namespace

std::string last_line(const fs::path& log) {
  std::string text = read_file(log);
  // Open MPI 5 follows a rank's own message with a notice between two rules.
  if (const std::size_t own = text.rfind("breakeven: "); own != std::string::npos)
    return text.substr(own, text.find('\n', own) - own);
  text.erase(text.find_last_not_of(" -\r\n") + 1);
  return text.substr(text.rfind('\n') + 1);
}

Json response_in(const fs::path& folder, const Ending& ending) {
  if (!ending.clean() || !fs::exists(folder / "response.json")) {
    const std::string last = last_line(folder / "log");
    throw std::runtime_error(
        fmt::format("its process {} and gave no answer{}", ending.text(), last.empty() ? "" : ": " + last));
  }
  Json response = Json::parse(read_file(folder / "response.json"));
  if (response.contains("error")) throw InputError(response["error"].get<std::string>());
  return response;
}

Json request_of(const Case& c, const Context& context, const Policy& policy, const fs::path& own_folder) {
  Json axes = Json::object();
  for (const auto& [name, value] : c.values) axes[name] = value_json(value);
  return {{"version", protocol_version},
          {"case", c.id()},
          {"variant", c.variant->name},
          {"scope", name_of(c.scope)},
          {"axes", axes},
          {"threads", c.threads()},
          {"seed", context.seed},
          {"device", context.device},
          {"folder", context.scratch.string()},
          {"output", (own_folder / "output").string()},
          {"response", (own_folder / "response.json").string()},
          {"min_repetitions", policy.min_repetitions},
          {"max_repetitions", policy.max_repetitions},
          {"budget", policy.budget},
          {"training_budget", policy.training_budget}};
}

Process::Launch launch_of(const Names& command, const fs::path& log) {
  const fs::path peer_module = resource("harness/python/breakeven_peer.py");
  return {.command = command, .environment = {python_path_with(peer_module.parent_path())}, .log = log};
}

Timeline timeline_of(const Case& c, const fs::path& response, double seconds) {
  Timeline timeline;
  for (int rank = 0; fs::exists(trace_file(response, rank)); ++rank) {
    ProcessTrace& trace = timeline.emplace_back(read_trace(trace_file(response, rank)));
    if (c.backend() == Backend::mpi) trace.name = fmt::format("rank {}", rank);
  }
  if (timeline.empty()) {
    const auto length = static_cast<std::int64_t>(std::ceil(seconds * 1e9));
    timeline.push_back({.name = c.variant->name,
                        .activities = {{Activity::Kind::range, repetition_range, 0, length, 0}},
                        .threads = {{0, "main"}},
                        .cautions = {"a peer in another program reports only its time"}});
  }
  align_clocks(timeline);
  return timeline;
}

std::unique_ptr<Runner> make_outside_runner(const Case& c, Input& input, const Context& context, const Policy& policy) {
  return std::make_unique<OutsideRunner>(c, input, context, policy);
}

void serve_cold_request(const Workloads& workloads, const fs::path& request_file) {
  const OutsideRequest request = OutsideRequest::read(workloads, request_file);
  const bool uses_gpu = request.c.backend() == Backend::cuda;
  OutsideRequest::Answer answer;
  const PhaseLabel label(request.c.workload->description().name.c_str(), "create context");
  RequestedCapture capture(request, uses_gpu);
  capture.start();
  if (uses_gpu) {
    const Phase phase(label);
    const double start = now_seconds();
    if (const auto obstacle = gpu::select(request.device); !obstacle.empty()) throw std::runtime_error(obstacle);
    gpu::synchronize();
    answer.phases.push_back({label.name(), "host", now_seconds() - start, 1});
  }
  request.c.workload->run_cold(request.c, request.folder, request.output, [&] {
    answer.finished_at = now_seconds();
    capture.stop();
    answer.waited = seconds_waited_so_far(request.c);
  });
  request.respond(answer);
}

}  // namespace breakeven
