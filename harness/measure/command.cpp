#include "harness/measure/command.hpp"
#include "harness/os/files.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "harness/measure/description.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/gpu.hpp"
#include "harness/runtime/host/cores.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven {
namespace {

constexpr const char* muting_variable = "BREAKEVEN_NOTES_TOLD";

}  // namespace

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
  return text.empty() ? usable_threads() : static_cast<int>(parse_count("--threads", text, 1, most_threads));
}

Option device_option(std::string& text) { return {"--device", &text, "The GPU to use, as CUDA numbers them", "N"}; }

int parse_device(const std::string& text) { return static_cast<int>(parse_count("--device", text, 0, 1023)); }

void use_gpu(int device) {
  if (const std::string obstacle = gpu::select(device); !obstacle.empty())
    throw InputError("--backend cuda: " + obstacle);
}

Option BackendOption::option(const std::string& condition) {
  const std::string threshold =
      gpu_from_ > 0 ? ", and cuda from " + format_exact_bytes(gpu_from_) + " of input" + condition : "";
  return {"--backend", &name_,
          fmt::format("seq, omp{} (default: omp{})", offers_mpi_ ? ", cuda or mpi" : " or cuda", threshold), "NAME"};
}

Backend BackendOption::given() const {
  const Names offered(backend_names.begin(), backend_names.end() - (offers_mpi_ ? 0 : 1));
  return is_given() ? parse_enum<Backend>("backend", name_, offered) : Backend::omp;
}

Backend BackendOption::choose(int device, const std::function<double()>& input_bytes) const {
  if (given() == Backend::cuda) use_gpu(device);
  const bool pays = !is_given() && gpu_from_ > 0 && gpu::built() && input_bytes && input_bytes() >= gpu_from_;
  const auto has_room = [&] { return static_cast<double>(gpu::properties().free_bytes) >= gpu_from_; };
  if (given() == Backend::cuda || (pays && gpu::select(device).empty() && has_room())) return Backend::cuda;
  if (device != 0) tell({"--device is not used, as this runs on the CPU; --backend cuda takes the GPU"});
  return given();
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) < text.size()) throw_file_error("standard output", "write");
}

void mute_notes_of_children() { setenv(muting_variable, "1", 1); }

void tell(const Names& notes) {
  if (environment(muting_variable)) return;
  constexpr std::size_t most_notes = 10;
  for (std::size_t i = 0; i < std::min(notes.size(), most_notes); ++i)
    fmt::print(stderr, "breakeven: note: {}\n", notes[i]);
  if (notes.size() > most_notes) fmt::print(stderr, "breakeven: note: and {} more\n", notes.size() - most_notes);
}

}  // namespace breakeven
