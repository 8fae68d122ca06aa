#pragma once

#include "harness/tool/notes.hpp"
#include "harness/tool/text_output.hpp"
#include "impls/xml/tool/query.hpp"

namespace breakeven::xml {

/// Prints something of each part of a document.
class Printer {
 public:
  virtual ~Printer() = default;
  virtual void add(const Part& part) = 0;

  /// Waits until all is printed.
  void finish() { output_.finish(); }

  bool has_printed = false;
  /// The first entity that was kept as it is written.
  std::string kept_entity;

 protected:
  explicit Printer(int threads) : output_(print_now, threads) {}

  void note_entity(const std::string& name) {
    if (kept_entity.empty()) kept_entity = name;
  }

  TextOutput output_;
};

/// A line of JSON for each element.
std::unique_ptr<Printer> make_dump(int threads);

/// A line for each match of the query.
std::unique_ptr<Printer> make_query_printer(Query query, int threads);

}  // namespace breakeven::xml
