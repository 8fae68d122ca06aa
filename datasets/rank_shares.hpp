#pragma once

#include "datasets/formats/documents.hpp"
#include "harness/mpi/ranks_tool.hpp"

namespace breakeven::datasets {

/// This rank's share of the files that the paths stand for, under the names that list_documents gives them. The shares
/// follow each other in the order of the ranks, and are about equal in their bytes on disk. Where a document is a line
/// of plain UTF-8, a file is cut between lines. Any other file, and an archive, goes to one rank whole.
///
/// All ranks call it. The job fails if a path is a pipe, or if they do not see the same files.
std::vector<FileList> share_of(const ToolRank& rank, const Names& paths, const DocumentFormat& format, Names& notes);

/// All ranks read their shares, together. `worker` is the one that takes the reader's batches, and may call MPI.
void read_share(const ToolRank& rank, const Names& paths, DocumentReader& reader, Background& worker);

}  // namespace breakeven::datasets
