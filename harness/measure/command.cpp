#include "harness/measure/command.hpp"

#include <fmt/core.h>

#include "harness/measure/description.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/gpu.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven {

std::size_t parse_count(const std::string& option, const std::string& text, double minimum, double maximum) {
  const Axis bounds{.name = option, .kind = Axis::Kind::count, .minimum = minimum, .maximum = maximum};
  return static_cast<std::size_t>(std::get<double>(bounds.parse(text)));
}

double parse_real(const std::string& option, const std::string& text, double minimum, double maximum) {
  const Axis bounds{.name = option, .kind = Axis::Kind::real, .minimum = minimum, .maximum = maximum};
  return std::get<double>(bounds.parse(text));
}

Option threads_option(std::string& text) { return {"--threads", &text, "CPU threads (default: all)", "N"}; }

int parse_threads(const std::string& text) {
  return text.empty() ? usable_threads() : static_cast<int>(parse_count("--threads", text, 1, 4096));
}

Option device_option(std::string& text) { return {"--device", &text, "The GPU to use, as CUDA numbers them", "N"}; }

int parse_device(const std::string& text) { return static_cast<int>(parse_count("--device", text, 0, 1023)); }

void use_gpu(int device) {
  if (const std::string obstacle = gpu::select(device); !obstacle.empty())
    throw InputError("--backend cuda: " + obstacle);
}

void tell(const Names& notes) {
  constexpr std::size_t most_notes = 10;
  for (std::size_t i = 0; i < std::min(notes.size(), most_notes); ++i)
    fmt::print(stderr, "breakeven: note: {}\n", notes[i]);
  if (notes.size() > most_notes) fmt::print(stderr, "breakeven: note: and {} more\n", notes.size() - most_notes);
}

}  // namespace breakeven
