#pragma once

#include "datasets/io/decoder.hpp"
#include "harness/mpi/ranks_tool.hpp"
#include "impls/xml/options.hpp"
#include "impls/xml/query/query.hpp"

namespace breakeven::xml {

/// `xml FILE... --records PATH --out DIR`.
struct RecordsJob {
  Names paths;
  datasets::Encoding encoding;
  Query query;
  Options options;
  std::string out;
};

/// Writes the records of the documents into a part for each rank, or without a `rank` into one part. Ranks share one
/// plain file by ranges of its bytes, and anything else file by file.
void write_record_parts(const RecordsJob& job, const ToolRank* rank);

}  // namespace breakeven::xml
