#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <span>
#include <thread>
#include <vector>

#include "harness/runtime/backend.hpp"
#include "harness/runtime/host_array.hpp"
#include "harness/runtime/system.hpp"
#include "python/native/gil.hpp"

/// What every binding needs: where a call runs, Ctrl-C, and arrays on their way in and out.
namespace breakeven::python {

namespace nb = nanobind;

void bind_recode(nb::module_& module);
void bind_records(nb::module_& module);
void bind_segment(nb::module_& module);
void bind_similar(nb::module_& module);
void bind_ssi(nb::module_& module);
void bind_texts(nb::module_& module);
void bind_tfidf(nb::module_& module);
void bind_xml(nb::module_& module);

/// Where an engine works.
struct Place {
  int gpu = -1;  ///< negative for the CPU
  int threads = 1;

  Backend backend() const { return gpu >= 0 ? Backend::cuda : threads > 1 ? Backend::omp : Backend::seq; }
};

/// Selects a place's GPU, if it has one, and goes back to the thread's own afterwards, which CuPy and PyTorch share.
class AtPlace {
 public:
  explicit AtPlace(Place place);
  AtPlace(const AtPlace&) = delete;
  AtPlace& operator=(const AtPlace&) = delete;
  ~AtPlace();

 private:
  int previous_ = -1;
};

/// Returns what `make()` does, which runs at `place` and without the GIL.
template <class Make>
auto make_at(Place place, const Make& make) {
  const WithoutGil released;
  const AtPlace at(place);
  return make();
}

/// Lets Ctrl-C end a call that has released the GIL.
class SignalCheck {
 public:
  /// Runs Python's signal handlers, and throws what they raise. It does nothing if it did so a moment ago, or on any
  /// thread but the one that made it, so it is cheap to call often.
  void operator()();

 private:
  std::thread::id owner_ = std::this_thread::get_id();
  double last_ = now_seconds();
};

/// Contiguous arrays of one dimension, which Python hands in.
template <class T>
using Input = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
template <class T>
using GpuInput = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cuda>;

template <class Array>
auto span_of(const Array& array) {
  return std::span(array.data(), array.size());
}

inline std::string_view text_of(const Input<std::uint8_t>& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Returns a Python string. `errors` names the handler for bytes that are not UTF-8.
nb::object string_of(std::string_view text, const char* errors = "surrogatepass");

/// Python gives a CUDA stream as a number.
inline StreamHandle stream_of(std::uintptr_t handle) {
  return reinterpret_cast<StreamHandle>(handle);  // NOLINT(performance-no-int-to-ptr)
}

/// Returns a NumPy array that owns the container, and views its bytes as elements of type `As`.
template <class As, class Container>
nb::object own_in_numpy(Container container) {
  auto owned = std::make_unique<Container>(std::move(container));
  const std::size_t size = owned->size() * sizeof(*owned->data()) / sizeof(As);
  void* const data = owned->data();
  const nb::capsule owner(owned.release(), [](void* kept) noexcept { delete static_cast<Container*>(kept); });
  return nb::ndarray<nb::numpy, As, nb::ndim<1>>(data, {size}, owner).cast();
}

inline constexpr std::size_t most_copied_bytes = std::size_t{1} << 20;

/// Returns a NumPy array with memory of its own. A large array is moved out. A small one is copied, so that the engine
/// keeps its buffer, and a result takes no whole pages.
template <class As, class T>
nb::object take_as_numpy(HostArray<T>& array) {
  if (array.bytes() <= most_copied_bytes) return own_in_numpy<As>(std::vector<T>(array.begin(), array.end()));
  array.shrink_to_fit();
  return own_in_numpy<As>(std::move(array));
}

}  // namespace breakeven::python
