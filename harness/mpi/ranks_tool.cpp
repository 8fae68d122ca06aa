#include "harness/mpi/ranks_tool.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <set>

#include "harness/measure/timing/tool_runner.hpp"
#include "harness/mpi/message.hpp"
#include "harness/mpi/ranks.hpp"
#include "harness/os/drafts.hpp"
#include "harness/os/input_workers.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/gpu.hpp"
#include "harness/runtime/system.hpp"
#include "harness/tool/notes.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;

/// These are no std::exception, so that nothing on their way takes them for a fault of its own.
struct StoppedByOther {};
struct JobFailed {
  /// Null on every rank but one.
  std::exception_ptr cause;
};

constexpr std::string_view part_prefix = "part-";

/// Open MPI spends 0.2 s looking for networks, which ranks that are all on one host do not need.
void keep_to_shared_memory_on_one_host() {
  const auto ranks = environment("OMPI_COMM_WORLD_SIZE");
  if (!ranks || ranks != environment("OMPI_COMM_WORLD_LOCAL_SIZE")) return;
  for (const char* users_choice : {"OMPI_MCA_pml", "OMPI_MCA_btl", "OMPI_MCA_mtl"}) {
    if (environment(users_choice)) return;
  }
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_btl", "self,vader", 0);
}

}  // namespace

void ToolRank::run(const std::function<void(ToolRank&)>& work) {
  keep_to_shared_memory_on_one_host();
  // Open MPI's mpirun now and then hangs after MPI_Abort, so a failure that all ranks know of ends them in order.
  std::exception_ptr cause;
  {
    ToolRank rank;
    try {
      run_or_abort(rank.world_, [&] { work(rank); });
      rank.report_peaks();
    } catch (const JobFailed& failure) {
      cause = failure.cause;
    }
  }
  if (cause) std::rethrow_exception(cause);
}

void ToolRank::report_peaks() const {
  const std::uint64_t sent = std::ranges::max(gather_all(world_, world_.bytes_sent()));
  const std::size_t memory = std::ranges::max(gather_all(world_, peak_memory()));
  tool_observation = {.answers = is_first(), .peak_memory_bytes = memory, .rank_bytes_sent = sent};
}

ToolRank::Engine ToolRank::choose_engine(const EngineFlags& flags, bool works) const {
  const auto ranks_on = parse_enum<RanksOn>("value of --ranks-on", flags.ranks_on(), ranks_on_names);
  std::exception_ptr refusal;
  const bool has_gpu = share_out_gpus(world_, works ? ranks_on : RanksOn::cpu, flags.device(), &refusal).has_gpu;
  together([&] {
    if (refusal) std::rethrow_exception(refusal);
  });
  const int threads = flags.has_threads() ? flags.threads() : 1;
  input_workers = {.threads = threads};
  return {has_gpu ? Backend::cuda : threads > 1 ? Backend::omp : Backend::seq, threads, has_gpu ? gpu::current() : 0};
}

void ToolRank::together(const std::function<void()>& work) const {
  std::exception_ptr failure;
  try {
    work();
  } catch (const StoppedByOther&) {
    // The rank that has called for the stop says why.
  } catch (const std::exception& error) {
    // The cause may lie with this rank's host. An error of a more special type keeps that.
    const bool names_rank = !is_first() && typeid(error) == typeid(InputError);
    failure = names_rank ? std::make_exception_ptr(InputError(fmt::format("rank {}: {}", world_.rank(), error.what())))
                         : std::current_exception();
    world_.call_for_stop();
  }
  const std::vector<int> has_failed = gather_all(world_, failure ? 1 : 0);
  const auto first = std::ranges::find(has_failed, 1);
  if (first == has_failed.end()) return;
  for (int rank = 0; rank < world_.size(); ++rank) {
    if (has_failed[rank] != 0) world_.accept_stop(rank);
  }
  throw JobFailed{first - has_failed.begin() == world_.rank() ? failure : nullptr};
}

void ToolRank::check_for_stop() const {
  if (world_.is_stop_called_for()) throw StoppedByOther();
}

void ToolRank::tell_once(const Names& notes) const {
  Names distinct;
  std::set<std::string> seen;
  for (const Names& each : gather(world_, notes))
    std::ranges::copy_if(each, std::back_inserter(distinct),
                         [&](const auto& note) { return seen.insert(note).second; });
  tell(distinct);
}

PartsFolder::PartsFolder(const ToolRank* rank, const fs::path& path, const OutputRules& rules) : rank_(rank) {
  const int number = rank != nullptr ? rank->world().rank() : 0;
  std::string drafts;
  in_step(rank_, [&] {
    if (number == 0) drafts = folder_.emplace(path, rules).drafts();
  });
  if (rank != nullptr) drafts = broadcast(rank->world(), drafts);
  part_ = fs::path(drafts) / fmt::format("{}{:05}", part_prefix, number);
  in_step(rank_, [&] {
    if (std::error_code absent; !fs::is_directory(drafts, absent)) {
      throw InputError(
          fmt::format("{}: rank {} does not see the folder that rank 0 has made; name one that all hosts share",
                      path.string(), number));
    }
    make_folder(part_);
  });
  // Once a rank has died of a signal, mpirun kills the others before rank 0 could remove much. So that rank does.
  if (number > 0) list_draft(part_.parent_path());
}

PartsFolder::~PartsFolder() { leave_drafts_to_first(); }

void PartsFolder::leave_drafts_to_first() const {
  if (!folder_) unlist_draft(part_.parent_path());
}

void PartsFolder::write_part(const std::string& name, const std::function<void(AtomicFile&)>& fill) const {
  AtomicFile file(part_ / name);
  fill(file);
  file.commit();
}

void PartsFolder::commit() {
  in_step(rank_, [&] { leave_drafts_to_first(); });
  in_step(rank_, [&] {
    if (folder_) folder_->commit();
  });
}

Names files_in_parts(const fs::path& folder, const Names& names) {
  Names found;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string part = entry.path().filename();
    const bool is_part = part.starts_with(part_prefix) && part.size() >= part_prefix.size() + 5 &&
                         part.find_first_not_of("0123456789", part_prefix.size()) == std::string::npos;
    for (const std::string& name : names) {
      if (is_part && !entry.is_symlink() && fs::exists(entry.path() / name)) found.push_back(fs::path(part) / name);
    }
  }
  return found;
}

}  // namespace breakeven
