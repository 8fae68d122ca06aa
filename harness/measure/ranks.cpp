#include "harness/measure/ranks.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "harness/os/process.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

/// By default all ranks run on this host, free to use any core. Open MPI 5 has no --quiet.
Names launcher() {
  Names words = split(environment("BREAKEVEN_MPIRUN").value_or(""), ' ');
  std::erase(words, "");
  if (!words.empty()) return words;
  words = split(
      "mpirun --mca orte_execute_quiet 1 --oversubscribe --bind-to none --host localhost --mca pml ob1 --mca btl "
      "self,vader",
      ' ');
  if (geteuid() == 0) words.emplace_back("--allow-run-as-root");
  return words;
}

}  // namespace

std::vector<Axis> rank_axes() {
  using enum Axis::Reach;
  return {reaching(both, {"ranks", "MPI processes", Axis::Kind::count, {"2"}, Axis::Role::setting, 1, 4096}),
          reaching(both, word_axis("ranks_on", "what the ranks work on; auto is a GPU where there is one",
                                   {"auto", "cpu", "gpu"})),
          reaching(tool, word_axis("scaling", "whether a command's ranks share the input, or it is given once for each",
                                   {"strong", "weak"}))};
}

Variant on_ranks(Variant variant, const std::function<std::size_t(const Case&)>& count, const std::string& absence) {
  variant.command = [count](const Case& c) {
    Names command = launcher();
    command.insert(command.end(), {"-n", std::to_string(count(c)), fs::read_symlink(own_program).string(), "rank"});
    return command;
  };
  variant.obstacle = [absence] {
    const std::string program = launcher().front();
    return !absence.empty() || find_program(program) ? absence : program + " was not found";
  };
  return variant;
}

void serve_rank_request(const Workloads& workloads, const fs::path& request_file) {
  // mpirun puts each rank into a process group of its own, which a time-out would not reach.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const OutsideRequest request = OutsideRequest::read(workloads, request_file);
  request.c.workload->run_rank(request);
}

}  // namespace breakeven
