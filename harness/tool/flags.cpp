#include "harness/tool/flags.hpp"

#include <fmt/format.h>

#include "harness/measure/description.hpp"
#include "harness/os/input_workers.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/gpu.hpp"
#include "harness/runtime/host/cores.hpp"
#include "harness/runtime/host/tool_phases.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/runtime/system.hpp"
#include "harness/tool/notes.hpp"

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
  return text.empty() ? usable_threads() : static_cast<int>(parse_count("--threads", text, 1, most_threads));
}

Option device_option(std::string& text) { return {"--device", &text, "The GPU to use, as CUDA numbers them", "N"}; }

int parse_device(const std::string& text) { return static_cast<int>(parse_count("--device", text, 0, 1023)); }

void use_gpu(int device) {
  if (const std::string obstacle = gpu::select(device); !obstacle.empty())
    throw InputError("--backend cuda: " + obstacle);
}

void EngineFlags::add_to(std::vector<Option>& options) {
  const std::string threshold = offer_.gpu_from > 0 ? ", and cuda from " + format_exact_bytes(offer_.gpu_from) +
                                                          " of input" + offer_.gpu_condition
                                                    : "";
  const std::string help = fmt::format("seq, omp{} (default: {}{})", offer_.has_mpi ? ", cuda or mpi" : " or cuda",
                                       offer_.default_backend, threshold);
  options.insert(options.end(), {{"--backend", &backend_, help, "NAME"},
                                 {"--variant", &variant_, offer_.variants_help, "NAME"},
                                 threads_option(threads_),
                                 device_option(device_)});
  if (offer_.has_mpi)
    options.push_back(
        {"--ranks-on", &ranks_on_, "For mpi: cpu, gpu, or auto, which is a GPU where there is one", "NAME"});
}

const std::string& EngineFlags::ranks_on() const {
  if (ranks_on_ != "auto" && given_backend() != Backend::mpi) throw InputError("--ranks-on needs --backend mpi");
  return ranks_on_;
}

Backend EngineFlags::given_backend() const {
  const Names offered(backend_names.begin(), backend_names.end() - (offer_.has_mpi ? 0 : 1));
  return has_backend() ? parse_enum<Backend>("backend", backend_, offered) : Backend::omp;
}

bool EngineFlags::is_left_open() const {
  return !has_backend() && !has_threads() && variant_ == "tuned" && gpu::built();
}

void EngineFlags::apply_to_input() const {
  const Backend backend = given_backend();
  // With another --device and no --backend, choose_backend() may tell the user that no GPU is used.
  const bool offers_gpu = is_left_open() && device() == 0;
  input_workers = {.threads = backend == Backend::seq && !has_threads() ? 1 : threads(),
                   .gpu = backend == Backend::cuda || offers_gpu ? device() : -1,
                   .gpu_is_unasked = offers_gpu};
}

bool EngineFlags::tries_gpu(const std::function<double()>& input_bytes) const {
  if (has_backend()) return given_backend() == Backend::cuda;
  return is_left_open() && offer_.gpu_from > 0 && input_bytes && input_bytes() >= offer_.gpu_from;
}

Backend EngineFlags::choose_backend(const std::function<double()>& input_bytes) const {
  ranks_on();
  if (environment("OMPI_COMM_WORLD_RANK") == "1" && offer_.has_mpi)
    tell({"without --backend mpi, each rank does the whole job"});
  const int wanted = device();
  const bool pays = tries_gpu(input_bytes);
  std::optional<Phase> phase;
  if (pays) phase.emplace(tool_phases::create_context);
  if (given_backend() == Backend::cuda) {
    use_gpu(wanted);
    return Backend::cuda;
  }
  if (pays && gpu::select_unasked(wanted)) return Backend::cuda;
  if (wanted != 0) tell({"--device is not used, as this runs on the CPU; --backend cuda takes the GPU"});
  return given_backend();
}

}  // namespace breakeven
