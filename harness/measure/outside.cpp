#include "harness/measure/outside.hpp"

#include <fmt/core.h>

#include <cmath>

#include "harness/measure/build_info.hpp"
#include "harness/measure/json.hpp"
#include "harness/runtime/files.hpp"
#include "harness/runtime/gpu.hpp"
#include "harness/runtime/process.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

constexpr int protocol_version = 1;

std::string last_line(const fs::path& log) {
  std::string text = read_file(log);
  text.erase(text.find_last_not_of(" \r\n") + 1);
  return text.substr(text.rfind('\n') + 1);
}

class OutsideRunner final : public Runner {
 public:
  OutsideRunner(const Case& c, Input& input, const Context& context, const Policy& policy)
      : case_(c), input_(input), own_(context.scratch), work_(input.write_files(c, context.scratch)) {
    Json axes = Json::object();
    for (const auto& [name, value] : c.values) axes[name] = value_json(value);
    const Json request = {{"version", protocol_version},
                          {"case", c.id()},
                          {"variant", c.variant->name},
                          {"scope", name_of(c.scope)},
                          {"axes", axes},
                          {"threads", c.threads()},
                          {"seed", context.seed},
                          {"device", context.device},
                          {"folder", context.scratch.string()},
                          {"output", file("output").string()},
                          {"response", file("response.json").string()},
                          {"min_repetitions", policy.min_repetitions},
                          {"max_repetitions", policy.max_repetitions},
                          {"budget", policy.budget},
                          {"training_budget", policy.training_budget}};
    write_file(file("request.json"), bytes_of(json_text(request)));
  }

  /// Every process is checked, and warms itself up unless it is meant to be cold.
  Check verify() override { return Check::done(); }

  Turn repeat(bool /*checked*/) override {
    Names command = case_.variant->command ? case_.variant->command(case_) : Names{own_program, "cold"};
    command.push_back(file("request.json").string());
    const Process::Launch launch{
        .command = command, .environment = {python_path_with(resource_root() / "harness/measure")}, .log = file("log")};

    const double start = now_seconds();
    const Ending ending = Process(launch).wait();
    if (!ending.clean() || !fs::exists(file("response.json"))) {
      throw std::runtime_error(
          fmt::format("its process {} and gave no answer: {}", ending.text(), last_line(file("log"))));
    }
    const Json response = Json::parse(read_file(file("response.json")));
    Turn turn{.seconds = read_response(response, start), .process = processes_++};
    if (response.contains("training")) read_training(response["training"], turn);
    if (!turn.check) {
      turn.check = fs::exists(file("output")) ? input_.check_file(case_, file("output"))
                                              : Check::wrong("its process left no output file");
      if (turn.check->note.empty()) turn.check->note = response.value("note", "");
    }
    // The next process must not pass on what this one left.
    fs::remove(file("output"));
    fs::remove(file("response.json"));
    return turn;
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

  void read_training(const Json& training, Turn& turn) {
    steps_ = training.at("steps");
    turn.quality = training.at("quality").get<decltype(turn.quality)>();
    if (const std::string why = training.value("gave_up", ""); !why.empty()) turn.check = Check::gave_up(why);
  }

  std::vector<double> read_response(const Json& response, double start) {
    phases_.clear();
    for (const Json& phase : response.value("phases", Json::array())) {
      phases_.push_back({phase.at("phase"), phase.at("clock"), phase.at("seconds"), phase.at("calls")});
    }
    for (const auto& [name, value] : response.value("counters", std::map<std::string, double>())) {
      work_.counters[name] = value;
    }
    std::vector<double> seconds = case_.scope == Scope::cold
                                      ? std::vector{response.at("finished_at").get<double>() - start}
                                      : response.at("seconds").get<std::vector<double>>();
    if (seconds.empty() || *std::min_element(seconds.begin(), seconds.end()) <= 0) {
      throw std::runtime_error("its process reported no time, or one that is not positive");
    }
    return seconds;
  }

  Case case_;
  Input& input_;
  ScratchFolder own_;
  Work work_;
  std::vector<PhaseTime> phases_;
  std::uint64_t steps_ = 1;
  int processes_ = 0;
};

}  // namespace

std::unique_ptr<Runner> make_outside_runner(const Case& c, Input& input, const Context& context, const Policy& policy) {
  return std::make_unique<OutsideRunner>(c, input, context, policy);
}

void serve_cold_request(const Workloads& workloads, const fs::path& request_file) {
  const Json request = Json::parse(read_file(request_file));
  const Case c = parse_case(workloads, request.at("case").get<std::string>());
  const auto path_at = [&](const char* key) { return fs::path(request.at(key).get<std::string>()); };

  Json response = {{"phases", Json::array()}};
  if (c.backend() == Backend::cuda) {
    const double start = now_seconds();
    if (const auto obstacle = gpu::select(request.at("device")); !obstacle.empty()) throw std::runtime_error(obstacle);
    gpu::synchronize();
    response["phases"].push_back(
        {{"phase", "create context"}, {"clock", "host"}, {"seconds", now_seconds() - start}, {"calls", 1}});
  }
  c.workload->run_cold(c, path_at("folder"), path_at("output"), [&] { response["finished_at"] = now_seconds(); });
  write_file(path_at("response"), bytes_of(json_text(response)));
}

}  // namespace breakeven
