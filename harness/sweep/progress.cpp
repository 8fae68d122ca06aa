#include "harness/sweep/progress.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/runtime/quantity.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven {

Progress::Progress(std::size_t cases, double forecast) : cases_(cases), forecast_(forecast), start_(now_seconds()) {}

void Progress::finished(const std::string& line, bool lasting) {
  ++finished_;
  line_.print(prefix() + line, lasting);
}

std::string Progress::prefix() const {
  // The forecast counts as a tenth of the run already seen, which steadies the first corrections.
  const double prior = 0.1 * forecast_ + 1e-3;
  const double pace = (now_seconds() - start_ + prior) / (finished_forecast_ + prior);
  const double left = std::ceil(pace * (forecast_ - finished_forecast_) - 1e-6);
  return fmt::format("[{}/{}, {} left] ", finished_, cases_, left > 0 ? format_seconds(left) : "0 s");
}

}  // namespace breakeven
