#include "harness/measure/timing/tool_runner.hpp"

#include <fmt/format.h>

#include "harness/measure/json.hpp"
#include "harness/measure/ranks.hpp"
#include "harness/measure/request.hpp"
#include "harness/measure/timing/disturbance.hpp"
#include "harness/measure/timing/outside.hpp"
#include "harness/os/files.hpp"
#include "harness/os/process.hpp"
#include "harness/os/size_on_disk.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

/// It names the request file of a run that is observed.
constexpr const char* observer_variable = "BREAKEVEN_OBSERVER";

class ToolRunner final : public Runner {
 public:
  ToolRunner(const Case& c, Input& input, const Context& context)
      : case_(c),
        input_(input),
        own_(context.scratch),
        line_(input.command_line(c, context.scratch, output())),
        request_(request_of(c, context, {}, own_.path())),
        command_(c.variant->command ? c.variant->command(c) : Names{own_program, ""}) {
    if (c.reads_as_given()) line_.input_bytes = static_cast<std::uint64_t>(size_on_disk(context.user_input));
    // The command of a variant on ranks ends with the subcommand `rank`.
    if (!is_peer()) command_.back() = c.workload->description().name;
    command_.insert(command_.end(), copies_of(c) - 1, line_.arguments.front());
    line_.work.bytes *= copies_of(c);
    line_.work.items *= copies_of(c);
    command_.insert(command_.end(), line_.arguments.begin(), line_.arguments.end());
    if (c.backend() == Backend::omp) command_.insert(command_.end(), {"--threads", std::to_string(c.threads())});
    if (c.backend() == Backend::cuda) command_.insert(command_.end(), {"--device", std::to_string(context.device)});
    if (c.backend() == Backend::mpi)
      command_.insert(command_.end(), {"--ranks-on", c.word("ranks_on"), "--device", std::to_string(context.device)});
    if (c.backend() == Backend::seq && !is_peer()) command_.insert(command_.end(), {"--threads", "1"});
    if (!is_peer())
      command_.insert(command_.end(), {"--backend", std::string(name_of(c.backend())), "--variant", c.variant->name});
  }

  /// This run also fills the tool's cache, as a user's first run does.
  Check verify() override {
    verified_seconds_ = run({.is_observed = true}).seconds;
    if (!is_peer()) line_.work.counters.merge(response().at("counters").get<std::map<std::string, double>>());
    return check_output();
  }

  double verified_seconds() const override { return verified_seconds_; }

  Turn repeat(bool checked) override {
    const Sample sample = run({.discards = discards()});
    Turn turn{.seconds = {sample.seconds}, .lost_seconds = {sample.lost_seconds}, .process = processes_++};
    if (checked) turn.check = check_last_run();
    // Left there, the output would be written back during another case's turn.
    fs::remove_all(output());
    return turn;
  }

  Profile profile(Recorder recorder, bool verifies) override {
    run({.discards = discards()});
    request_["recorder"] = recorder;
    const Sample sample = run({.is_observed = true, .discards = discards()});
    const Timeline timeline = timeline_of(case_, request_.at("response").get<std::string>(), sample.seconds);
    return {verifies ? check_last_run() : Check::done(), timeline};
  }

  std::vector<PhaseTime> phases() override {
    if (is_peer()) return {};
    run({.is_observed = true, .discards = discards()});
    fs::remove_all(output());
    return response().at("phases");
  }

  Work work() const override {
    Work work = line_.work;
    work.traffic = {.file_read = static_cast<double>(work.bytes)};
    if (line_.input_bytes > 0) work.traffic.file_read = static_cast<double>(line_.input_bytes);
    // What a tool saves itself, it puts on the disk before it ends.
    if (!discards()) (line_.prints || is_peer() ? work.traffic.file_write : work.traffic.file_sync) = output_bytes_;
    work.counters["output_bytes"] = output_bytes_;
    return work;
  }

 private:
  struct Manner {
    bool is_observed = false;
    bool discards = false;
  };

  bool is_peer() const { return case_.variant->kind == Variant::Kind::peer; }
  bool discards() const { return case_.values.contains(sink_axis_name) && case_.word(sink_axis_name) == "null"; }
  fs::path output() const { return own_.path() / "output"; }
  Json response() const { return Json::parse(read_file(request_.at("response").get<std::string>())); }

  Sample run(Manner manner) {
    fs::remove_all(output());
    const fs::path log = own_.path() / "log";
    Process::Launch launch = launch_of(command_, log);
    launch.environment.push_back("BREAKEVEN_CACHE=" + (own_.path() / "cache").string());
    if (line_.prints) launch.output = manner.discards ? "/dev/null" : output();
    if (manner.is_observed && !is_peer()) {
      const fs::path file = own_.path() / "request.json";
      write_file(file, bytes_of(json_text(request_)));
      launch.environment.push_back(fmt::format("{}={}", observer_variable, file.string()));
    }

    const ChildDisturbanceMeter meter(case_);
    const double start = now_seconds();
    const Ending ending = Process(launch).wait();
    const double seconds = now_seconds() - start;
    const double lost_seconds = seconds * meter.shares().taken;
    if (!ending.clean()) throw std::runtime_error(fmt::format("its process {}: {}", ending.text(), last_line(log)));
    return {.seconds = seconds, .lost_seconds = lost_seconds};
  }

  /// What went to /dev/null is gone, so the same command runs once more into a file.
  Check check_last_run() {
    if (discards()) run({});
    return check_output();
  }

  Check check_output() {
    if (!fs::exists(output())) return Check::wrong("its process left no output");
    output_bytes_ = fs::is_directory(output()) ? 0 : static_cast<double>(fs::file_size(output()));
    std::error_code no_folder;
    for (const auto& file : fs::recursive_directory_iterator(output(), no_folder))
      output_bytes_ += file.is_directory() ? 0 : static_cast<double>(file.file_size());
    Check check;
    try {
      check = input_.check_command(case_, output());
    } catch (const InputError& unreadable) {
      check = Check::wrong(unreadable.what());
    }
    fs::remove_all(output());
    return check;
  }

  Case case_;
  Input& input_;
  ScratchFolder own_;
  CommandLine line_;
  Json request_;
  Names command_;
  double output_bytes_ = 0;
  double verified_seconds_ = 0;
  int processes_ = 0;
};

}  // namespace

std::unique_ptr<Runner> make_tool_runner(const Case& c, Input& input, const Context& context) {
  return std::make_unique<ToolRunner>(c, input, context);
}

int run_observed(const Workloads& workloads, const std::function<int()>& command) {
  const std::optional<std::string> request_file = environment(observer_variable);
  if (!request_file) return command();
  const OutsideRequest request = OutsideRequest::read(workloads, *request_file);
  RequestedCapture capture(request, request.c.backend() == Backend::cuda);
  std::optional<PhaseRecorder> recorder;
  if (!request.recorder) recorder.emplace();
  capture.start();
  const int code = command();
  capture.stop();
  if (!tool_observation.answers || code != 0) return code;
  const std::size_t memory = std::max(peak_memory(), tool_observation.peak_memory_bytes);
  OutsideRequest::Answer answer{.counters = {{peak_memory_counter, static_cast<double>(memory)}}};
  if (const auto sent = tool_observation.rank_bytes_sent)
    answer.counters[rank_bytes_counter] = static_cast<double>(*sent);
  if (recorder) answer.phases = recorder->totals();
  request.respond(answer);
  return code;
}

}  // namespace breakeven
