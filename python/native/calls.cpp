#include "python/native/calls.hpp"

#include "harness/runtime/gpu.hpp"

namespace breakeven::python {

AtPlace::AtPlace(Place place) {
  if (place.gpu < 0) return;
  const int current = gpu::current();
  if (const std::string obstacle = gpu::select(place.gpu); !obstacle.empty()) throw std::runtime_error(obstacle);
  if (current != place.gpu) previous_ = current;
}

AtPlace::~AtPlace() {
  if (previous_ >= 0) gpu::select(previous_);
}

nb::object string_of(std::string_view text, const char* errors) {
  nb::object string = nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), errors));
  if (!string.is_valid()) throw nb::python_error();
  return string;
}

void SignalCheck::operator()() {
  // Taking the GIL from a busy thread takes 5 ms.
  constexpr double interval_seconds = 0.1;
  if (std::this_thread::get_id() != owner_ || now_seconds() < last_ + interval_seconds) return;
  const WithGil held;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  last_ = now_seconds();
}

}  // namespace breakeven::python
