#pragma once

#include <functional>

#include "harness/mpi/placement.hpp"
#include "harness/tool/flags.hpp"
#include "harness/tool/output_folder.hpp"

namespace breakeven {

/// One rank of a tool that runs with `--backend mpi`. All ranks call its functions in the same order.
class ToolRank {
 public:
  /// Starts MPI, runs `work`, and ends MPI. What fails within together() is thrown here, on one rank, once all have
  /// left in order. Any other exception aborts the job.
  static void run(const std::function<void(ToolRank&)>& work);

  const World& world() const { return world_; }
  bool is_first() const { return world_.rank() == 0; }

  /// What this rank's own engine runs on. A GPU is selected for the calling thread.
  struct Engine {
    Backend backend;
    int threads;
    int device;
  };

  /// A rank has one thread unless the flags give more, since the launcher decides how many cores work. One that does
  /// not `work` takes no GPU.
  Engine choose_engine(const EngineFlags& flags, bool works = true) const;

  /// Runs `work`, which must not wait for other ranks, and then waits for all. If it throws on any, it throws on all,
  /// and the job ends with the message of the first of them.
  void together(const std::function<void()>& work) const;

  /// Long work within together() calls this now and then. It throws if another rank has failed.
  void check_for_stop() const;

  /// The first rank tells the notes of all, and each only once.
  void tell_once(const Names& notes) const;

 private:
  ToolRank() = default;
  void report_peaks() const;

  World world_;
};

/// For a job that may run without ranks: ToolRank::together, or else just the work.
inline void in_step(const ToolRank* rank, const std::function<void()>& work) {
  rank != nullptr ? rank->together(work) : work();
}

/// An output folder with a part for each rank: the folders `part-00000`, `part-00001` and so on. All ranks must reach
/// it under the same path. It appears as an OutputFolder does, once all parts are whole.
class PartsFolder {
 public:
  /// Without a `rank`, there is one part.
  PartsFolder(const ToolRank* rank, const std::filesystem::path& path, const OutputRules& rules);
  PartsFolder(const PartsFolder&) = delete;
  PartsFolder& operator=(const PartsFolder&) = delete;
  ~PartsFolder();

  /// Writes a file of this rank's part.
  void write_part(const std::string& name, const std::function<void(AtomicFile&)>& fill) const;

  /// For the first rank, which writes the files beside the parts.
  OutputFolder& whole() { return folder_.value(); }

  void commit();

 private:
  void leave_drafts_to_first() const;

  const ToolRank* rank_;
  std::optional<OutputFolder> folder_;
  std::filesystem::path part_;
};

/// The files of these names in the parts of an earlier output, for OutputRules::further_names.
Names files_in_parts(const std::filesystem::path& folder, const Names& names);

}  // namespace breakeven
