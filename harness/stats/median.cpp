#include "harness/stats/median.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>

namespace breakeven {

MedianEstimate estimate_median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  const std::size_t count = samples.size();
  // The interval misses on one side when no more than `dropped` samples fall on that side of the true median.
  const boost::math::binomial below_median(static_cast<double>(count), 0.5);
  std::size_t dropped = 0;
  while (dropped + 1 < count && cdf(below_median, static_cast<double>(dropped + 1)) <= 0.025) ++dropped;
  return {(samples.at((count - 1) / 2) + samples[count / 2]) / 2, samples[dropped], samples[count - 1 - dropped]};
}

}  // namespace breakeven
