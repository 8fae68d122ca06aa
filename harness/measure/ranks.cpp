#include "harness/measure/ranks.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "harness/measure/json.hpp"
#include "harness/runtime/files.hpp"
#include "harness/runtime/process.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

/// By default all ranks run on this host, free to use any core.
Names launcher() {
  Names words = split(environment("BREAKEVEN_MPIRUN").value_or(""), ' ');
  std::erase(words, "");
  if (!words.empty()) return words;
  words =
      split("mpirun --quiet --oversubscribe --bind-to none --host localhost --mca pml ob1 --mca btl self,vader", ' ');
  if (geteuid() == 0) words.emplace_back("--allow-run-as-root");
  return words;
}

bool is_program(const std::string& name) {
  const Names folders = split(environment("PATH").value_or(""), ':');
  return std::any_of(folders.begin(), folders.end(),
                     [&](const std::string& folder) { return access((fs::path(folder) / name).c_str(), X_OK) == 0; });
}

}  // namespace

std::vector<Axis> rank_axes() {
  return {{"ranks", "MPI processes", Axis::Kind::count, {"2"}, Axis::Role::setting, 1, 4096},
          word_axis("ranks_on", "what the ranks work on; auto is a GPU where there is one", {"auto", "cpu", "gpu"})};
}

Variant on_ranks(Variant variant, const std::function<std::size_t(const Case&)>& count, const std::string& absence) {
  variant.command = [count](const Case& c) {
    Names command = launcher();
    command.insert(command.end(), {"-n", std::to_string(count(c)), fs::read_symlink(own_program).string(), "rank"});
    return command;
  };
  variant.obstacle = [absence] {
    const std::string program = launcher().front();
    return !absence.empty() || is_program(program) ? absence : program + " was not found";
  };
  return variant;
}

void RankRequest::respond(const std::vector<double>& seconds, const std::map<std::string, double>& counters,
                          const std::vector<PhaseTime>& phases, const std::string& note) const {
  Json answer = {{"seconds", seconds}, {"counters", counters}, {"phases", Json::array()}, {"note", note}};
  for (const PhaseTime& phase : phases) {
    answer["phases"].push_back(
        {{"phase", phase.phase}, {"clock", phase.clock}, {"seconds", phase.seconds}, {"calls", phase.calls}});
  }
  write_file(response, bytes_of(json_text(answer)));
}

void serve_rank_request(const Workloads& workloads, const fs::path& request_file) {
  // mpirun puts each rank into a process group of its own, which a time-out would not reach.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const Json request = Json::parse(read_file(request_file));
  const auto path_at = [&](const char* key) { return fs::path(request.at(key).get<std::string>()); };
  const Case c = parse_case(workloads, request.at("case").get<std::string>());
  c.workload->run_rank({c, path_at("folder"), path_at("output"), path_at("response"), request.at("min_repetitions"),
                        request.at("max_repetitions"), request.at("budget"), request.at("device")});
}

}  // namespace breakeven
