// The module breakeven._native. It trusts the package's Python code for types and ranges, and checks all else that
// could make it read or write out of bounds.
#include <nanobind/stl/string.h>
#include <omp.h>
#include <pthread.h>

#include "harness/runtime/error.hpp"
#include "harness/runtime/gpu.hpp"
#include "impls/bzip2/files/reader.hpp"
#include "impls/recode/recode.hpp"
#include "python/native/calls.hpp"

namespace breakeven::python {
namespace {

/// A message may quote a file's bytes, which need not be UTF-8.
void raise_as(PyObject* type, const std::exception& error) {
  PyErr_SetObject(type, string_of(error.what(), "backslashreplace").ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const recode::ReferenceError& error) {
    raise_as(PyExc_IndexError, error);
  } catch (const InputError& error) {
    raise_as(PyExc_ValueError, error);
  }
}

/// Returns why a GPU cannot be used, or an empty string.
std::string gpu_obstacle(int device) {
  if (gpu::count() == 0) return gpu::select(device);
  try {
    const AtPlace at({.gpu = device});
    return "";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

void bind_places(nb::module_& module) {
  nb::class_<Place>(module, "Place")
      .def(nb::init<int, int>())
      .def_ro("gpu", &Place::gpu)
      .def_ro("threads", &Place::threads);
  // OpenMP's own limit is the one that threadpoolctl and joblib lower.
  module.def("threads", [] { return std::min(usable_threads(), omp_get_max_threads()); });
  const nb::call_guard<WithoutGil> without_gil;
  module.def("gpu_obstacle", gpu_obstacle, without_gil);
  module.def(
      "current_gpu", [] { return gpu::count() > 0 ? gpu::current() : 0; }, without_gil);
}

}  // namespace
}  // namespace breakeven::python

NB_MODULE(_native, module) {
  using namespace breakeven::python;
  // Engines are kept until the process ends.
  nb::set_leak_warnings(false);
  wait_for_calls_at_exit();
  nb::register_exception_translator(translate);
  // A forked child has none of OpenMP's threads, and would wait for them for ever.
  pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
  breakeven::bzip2::read_all_input_through_engine();
  module.attr("version") = BREAKEVEN_VERSION;
  for (const auto bind :
       {bind_places, bind_texts, bind_recode, bind_segment, bind_tfidf, bind_similar, bind_ssi, bind_xml, bind_records})
    bind(module);
}
