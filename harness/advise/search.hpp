#pragma once

#include "harness/advise/trial.hpp"

namespace breakeven {

using Scopes = std::vector<Scope>;

/// What a search tries sizes on.
class Testbed {
 public:
  virtual ~Testbed() = default;

  /// The trial's size may differ from the one asked for. One without timings says that this size is of no use, and
  /// none at all, that no larger one can be had either.
  virtual std::optional<Trial> measure(double size, const Scopes& scopes) = 0;

  /// The size of a real input, once a trial has met its end.
  virtual std::optional<double> whole_size() const = 0;
  virtual double largest_size() const = 0;
  virtual double now() const = 0;
};

/// When a trial that starts `now` is given up, so that it can be cleared away by `deadline`.
double latest_end(const Scopes& scopes, double now, double deadline);

/// A scope that is climbed first and alone, with most of the time.
struct Focus {
  Scope scope;
  /// The largest factor between two of its sizes.
  double step;
};

/// Climbs from `smallest`, narrows each break-even down, and climbs on for as long as time allows. The scopes that read
/// files start at `file_start` times that size.
Trials search_sizes(Testbed& testbed, const Scopes& scopes, double smallest, double deadline, double file_start = 256,
                    std::optional<Focus> focus = {});

}  // namespace breakeven
