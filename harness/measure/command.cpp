#include "harness/measure/command.hpp"

#include "harness/measure/description.hpp"

namespace breakeven {

std::size_t parse_count(const std::string& option, const std::string& text, double minimum, double maximum) {
  const Axis bounds{.name = option, .kind = Axis::Kind::count, .minimum = minimum, .maximum = maximum};
  return static_cast<std::size_t>(std::get<double>(bounds.parse(text)));
}

}  // namespace breakeven
