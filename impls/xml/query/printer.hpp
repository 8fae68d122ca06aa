#pragma once

#include "harness/tool/text_output.hpp"
#include "impls/xml/query/query.hpp"

namespace breakeven::xml {

/// Prints something of each part of a document.
class Printer {
 public:
  virtual ~Printer() = default;
  virtual void add(const Part& part) = 0;

  /// Waits until all is printed.
  void finish() { output_.finish(); }

  /// Returns what the user should hear of, once the document has been read.
  virtual Names notes() const { return entity_notes(); }
  Names entity_notes() const;

 protected:
  Printer(TextOutput::Write write, int threads) : output_(std::move(write), threads) {}

  void note_entity(const std::string& name) {
    if (kept_entity_.empty()) kept_entity_ = name;
  }

  TextOutput output_;

 private:
  /// The first entity that was kept as it is written.
  std::string kept_entity_;
};

/// A line for each match of the query. With fields, `write` gets only whole records.
std::unique_ptr<Printer> make_query_printer(Query query, TextOutput::Write write, int threads);

/// What the user should hear of if the query's path, or one of its fields, has matched nothing.
Names notes_on_missing(const Query& query, bool has_matched);

/// Takes a document of elements that lie one within the other. Returns how many lie around the first whose content the
/// path's matches may depend on, or the largest number if there is none.
std::size_t depth_of_first_subtree(const Path& path, std::string_view nested_elements);

}  // namespace breakeven::xml
