#pragma once

#include "harness/mpi/placement.hpp"
#include "harness/mpi/world.hpp"
#include "impls/xml/xml.hpp"

/// Parsing on MPI ranks, each of which can read the whole document by itself. Link breakeven::xml_cluster.
///
///     const World world;
///     const auto cluster = xml::make_cluster(world, {});
///     const xml::Summary summary = cluster->parse(xml::source_of(text), false);  // on rank 0
namespace breakeven::xml {

/// Gets a document of elements that lie one within the other. Returns how many of them lie around the first that must
/// not be shared among ranks, or any larger number if there is none.
using FindWhole = std::function<std::size_t(std::string_view nested_elements)>;

/// One rank's part in a parse. All ranks call the same functions in the same order, with the same document. That must
/// be one whose DTD declares no entities, attribute defaults or attribute types.
///
/// If the document is not well-formed, rank 0 throws a SyntaxError and the others return. A rank that throws anything
/// else must abort the World, or the others wait for it for ever.
class Cluster {
 public:
  virtual ~Cluster() = default;

  /// Parses the document. Only rank 0's summary is of use. If `keeps` is set, the elements and attributes stay with
  /// the ranks until the next parse; the paper's method then needs `source.mapped` on rank 0.
  virtual Summary parse(const Source& source, bool keeps) = 0;

  /// Follows a parse that kept its results. Rank 0 gets the whole tree to own, with an empty summary under the tuned
  /// method. The others get an empty tree.
  virtual Tree gather() = 0;

  /// Spoils the results that were kept, so that a check sees whatever the next parse leaves unwritten.
  virtual void poison() = 0;

  /// Parses the document, and shows each part of it to rank 0's `visit`, in order, as Parser::stream does.
  virtual Summary visit(const Source& source, const Visit& visit) = 0;

  /// Follows a parse that has succeeded, under the tuned method. Returns this rank's share of the text as a document of
  /// its own, within copies of the tags that are open around it, or an empty Feed if it has none. Each element that
  /// must stay whole is in exactly one. The Feed holds a copy of the Source.
  virtual Feed excerpt(const Source& source, const FindWhole& find_whole);
};

/// Makes this rank's Cluster, which must not outlive `world`. With the tuned method, each rank parses a range of bytes.
/// With the paper's, rank 0 is the master and runs the reader threads, and the others are its workers.
///
/// `options.backend` is this rank's own: seq, omp or cuda. For cuda, share_out_gpus selects a GPU first. Throws an
/// InputError for options that a Parser would refuse, and for the paper's method on a single rank.
std::unique_ptr<Cluster> make_cluster(const World& world, const Options& options);

}  // namespace breakeven::xml
