#pragma once

#include "impls/xml/mpi_world.hpp"
#include "impls/xml/xml.hpp"

/// Parsing on MPI ranks, each of which can read the document by itself.
namespace breakeven::xml {

enum class RanksOn { automatic, cpu, gpu };
inline constexpr std::array<std::string_view, 3> ranks_on_names{"auto", "cpu", "gpu"};

struct Placement {
  bool has_gpu = false;
  /// Of the whole job.
  int hosts = 0;
  int gpus = 0;
  int gpu_ranks = 0;
};

/// All ranks call it. Those of a host take its GPUs in turn, starting with `first_device`.
Placement share_out_gpus(const World& world, RanksOn ranks_on, int first_device);

/// All ranks call each function alike. When rank 0 throws a SyntaxError the others return. A rank that throws anything
/// else must abort the World, or the others wait for it.
class Cluster {
 public:
  virtual ~Cluster() = default;

  /// For a document that needs no expanding. The results stay with the ranks, unless `keeps` is false. Only rank 0
  /// gets the summary, and the SyntaxError.
  virtual Summary parse(const Source& source, bool keeps) = 0;

  /// Brings the results that were kept to rank 0.
  virtual Tree gather() = 0;

  /// Spoils the results that were kept.
  virtual void poison() = 0;

  /// Parses, and shows the pieces to rank 0's `visit` in order.
  virtual Summary visit(const Source& source, const Visit& visit) = 0;
};

/// With the tuned method, each rank parses a byte range. With the paper's, rank 0 is the master and has the reader
/// threads, and the others are its workers. `options.backend` is this rank's own.
std::unique_ptr<Cluster> make_cluster(const World& world, const Options& options);
std::unique_ptr<Cluster> make_paper_cluster(const World& world, const Options& options);

}  // namespace breakeven::xml
