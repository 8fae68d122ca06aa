#pragma once

#include "harness/measure/command.hpp"

namespace breakeven {

/// An option's value as a whole number within bounds. Throws an InputError that names the option.
std::size_t parse_count(const std::string& option, const std::string& text, double minimum, double maximum);
double parse_real(const std::string& option, const std::string& text, double minimum, double maximum);

/// All usable threads if the option was not given.
Option threads_option(std::string& text);
int parse_threads(const std::string& text);

Option device_option(std::string& text);
int parse_device(const std::string& text);

/// For `--backend cuda`: selects the GPU, or throws an InputError that says why it cannot be used.
void use_gpu(int device);

/// What a tool offers in its engine flags.
struct EngineOffer {
  /// The names of the library's methods, in the order of its enum, and the help of --variant.
  Names variants{"paper", "tuned"};
  std::string variants_help = "tuned or paper";
  /// What the help calls the default backend.
  std::string default_backend = "omp";
  /// The bytes of input from which a fresh process makes up for creating the GPU's context, by the cases in the
  /// command scope. Zero if it never does. `gpu_condition` tells the help what else the GPU waits for.
  double gpu_from = 0;
  std::string gpu_condition;
  bool has_mpi = false;
};

/// --backend, --variant, --threads and --device, which every tool has. Each getter throws an InputError for a bad
/// value.
class EngineFlags {
 public:
  explicit EngineFlags(EngineOffer offer = {}) : offer_(std::move(offer)) {}

  /// Appends those options, and --ranks-on if the tool has mpi, which point into this object.
  void add_to(std::vector<Option>& options);

  const std::string& variant() const { return variant_; }
  template <class Method>
  Method method() const {
    return parse_enum<Method>("variant", variant_, offer_.variants);
  }

  bool has_threads() const { return !threads_.empty(); }
  int threads() const { return parse_threads(threads_); }
  int device() const { return parse_device(device_); }

  /// One of ranks_on_names, unless the user has mistyped it. Throws if it was given without --backend mpi.
  const std::string& ranks_on() const;

  bool has_backend() const { return !backend_.empty(); }
  /// What was given, or omp.
  Backend given_backend() const;

  /// Keeps the decompression of what this thread opens to the threads that were given, and lets it use a GPU unless
  /// the flags rule that out.
  void apply_to_input() const;

  /// Returns the backend to use, and selects the GPU if that is cuda. Unasked, it takes a GPU only if one can be used,
  /// the input is large enough, and neither threads nor a variant of the paper were asked for. Otherwise it leaves the
  /// driver alone. `input_bytes` is called only if it matters.
  Backend choose_backend(const std::function<double()>& input_bytes = {}) const;

  /// Whether choose_backend() will try the GPU. This leaves the driver alone, so a tool can start to read while another
  /// thread calls that.
  bool tries_gpu(const std::function<double()>& input_bytes = {}) const;

 private:
  /// Whether the flags leave the tool free to take a GPU.
  bool is_left_open() const;

  EngineOffer offer_;
  std::string backend_;
  std::string variant_ = "tuned";
  std::string threads_;
  std::string device_ = "0";
  std::string ranks_on_ = "auto";
};

}  // namespace breakeven
