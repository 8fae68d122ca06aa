#pragma once

#include <functional>

#include "impls/xml/core/backends.hpp"

/// The paper's first stage: readers find the tags of their chunks and build partial trees, which are then merged.
namespace breakeven::xml {

/// Where a start tag lies, from its `<` to its `>`.
struct Location {
  std::uint64_t offset;
  std::uint64_t size;
};

/// The tags that one worker parses at a time.
using Task = std::vector<Location>;

/// Takes a task from any reader's thread, as soon as it is full, and returns a number for it.
using TakeTask = std::function<std::size_t(Task)>;

/// The paper has no check of well-formedness. Where the rules ask for one, the tuned CPU code reads each piece first.
class FullCheck {
 public:
  explicit FullCheck(const Options& options) : scanner_(make_omp_scanner(options)) {}

  bool accepts(const Piece& piece, Rules rules, const Outline& before);

 private:
  std::unique_ptr<Scanner> scanner_;
  Tree unused_;
};

/// As Scanner::scan, but the elements get only their offsets and parents, and attributes are not counted. Returns the
/// numbers of the tasks that hold their tags, in order. The first tasks of a chunk that had to be read again are left
/// out.
std::optional<std::vector<std::size_t>> extract_structure(const Piece& piece, const Options& options, Outline& outline,
                                                          Tree& tree, const TakeTask& take);

}  // namespace breakeven::xml
