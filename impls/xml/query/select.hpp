#pragma once

#include "harness/tool/text_output.hpp"
#include "impls/xml/query/query.hpp"

namespace breakeven::xml {

/// Answers a query for a subtree that comes in several stretches, or whose matches lie within each other. It prints as
/// it goes, on one thread.
class LongSubtreeQuery {
 public:
  virtual ~LongSubtreeQuery() = default;

  /// Takes some elements of a subtree, and its text up to the offset `end`. With `starts`, the first is its root.
  /// Otherwise the text goes on from the start of the piece.
  virtual void add(const Part& part, const Subtree& elements, bool starts, std::uint64_t end) = 0;

  /// The subtree has ended.
  virtual void finish() = 0;

  virtual const std::string& kept_entity() const = 0;

  bool has_printed = false;
};

/// Holds no match in memory, however long it is. It takes only a query for text whose path does not look ahead.
std::unique_ptr<LongSubtreeQuery> make_streaming_selection(const Query& query, TextOutput& output);

}  // namespace breakeven::xml
