#pragma once

#include "harness/runtime/names.hpp"

namespace breakeven::datasets {

/// Tells whether a corpus is mostly in a script without spaces, and has not been cut into words. Each of its sentences
/// would then be one term. Beyond the first MiB it looks at samples of a KiB, ever further apart.
class UncutDetector {
 public:
  /// Takes whole documents in UTF-8.
  void add(std::string_view text);

  /// Adds what another has seen of the same corpus.
  void operator+=(const UncutDetector& other) {
    letters_ += other.letters_;
    unspaced_ += other.unspaced_;
    in_long_runs_ += other.in_long_runs_;
  }

  bool is_uncut() const { return 2 * unspaced_ > letters_ && 2 * in_long_runs_ > unspaced_; }

  /// Throws an InputError that names these paths if is_uncut().
  void refuse_uncut(const Names& paths) const;

 private:
  void weigh(std::string_view text, double share);

  std::size_t seen_bytes_ = 0;
  /// Where the sample that is due starts.
  std::size_t sample_start_ = 0;
  /// Letters, weighted by how much of a word one is: all, those without spaces, and those in runs too long for a word.
  double letters_ = 0;
  double unspaced_ = 0;
  double in_long_runs_ = 0;
};

}  // namespace breakeven::datasets
