// A Capture for a workload in Python, which loads this as a shared object. Each function returns null, or the reason
// why it failed.
#include <list>
#include <optional>

#include "harness/runtime/gpu.hpp"
#include "harness/trace/capture.hpp"

namespace {

using namespace breakeven;

struct State {
  std::string workload;
  std::optional<Capture> capture;
  /// A label keeps a pointer to its name, and a capture to the label.
  std::list<std::string> names;
  std::list<PhaseLabel> labels;
  std::string error;
};

State& state() {
  static State one;
  return one;
}

template <class Work>
const char* attempt(const Work& work) {
  try {
    work(state());
    return nullptr;
  } catch (const std::exception& error) {
    return (state().error = error.what()).c_str();
  }
}

}  // namespace

extern "C" {

const char* breakeven_capture_open(const char* workload, int uses_gpu, int recorder) {
  return attempt([&](State& own) {
    if (const std::string obstacle = uses_gpu != 0 ? gpu::select(0) : ""; !obstacle.empty())
      throw std::runtime_error(obstacle);
    own.workload = workload;
    own.capture.emplace(own.workload, uses_gpu != 0, static_cast<Recorder>(recorder), Calls::runtime_and_driver);
  });
}

const char* breakeven_capture_start() {
  return attempt([](State& own) { own.capture.value().start(); });
}

const char* breakeven_capture_enter(const char* phase) {
  return attempt([&](State& own) {
    own.labels.emplace_back(own.workload.c_str(), own.names.emplace_back(phase).c_str()).push(0);
  });
}

const char* breakeven_capture_leave() {
  return attempt([](State& own) { own.labels.back().pop(); });
}

const char* breakeven_capture_stop(const char* file) {
  return attempt([&](State& own) { write_trace(own.capture.value().stop(), file); });
}

}  // extern "C"
