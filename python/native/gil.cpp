#include "python/native/gil.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace breakeven::python {
namespace {

/// The WithoutGil guards that are alive: all, and this thread's.
std::atomic<int> running_calls = 0;
thread_local int own_calls = 0;

[[noreturn]] void sleep_for_ever() {
  running_calls -= own_calls;
  for (;;) pause();
}

template <class Take>
void take_gil(const Take& take) {
  if (Py_IsInitialized() == 0 && gettid() != getpid()) sleep_for_ever();
  try {
    take();
  } catch (...) {  // pthread_exit unwinds the stack like an exception
    sleep_for_ever();
  }
}

}  // namespace

WithoutGil::WithoutGil() {
  ++own_calls;
  ++running_calls;
  state_ = PyEval_SaveThread();
}

WithoutGil::~WithoutGil() {
  --own_calls;
  --running_calls;
  take_gil([this] { PyEval_RestoreThread(state_); });
}

WithGil::WithGil() {
  take_gil([this] { state_ = PyGILState_Ensure(); });
}

WithGil::~WithGil() {
  // Python code that ran under this guard may have been ended, and the stack is then being unwound without the GIL.
  take_gil([this] { PyGILState_Release(state_); });
}

void wait_for_calls_at_exit() {
  pthread_atfork(nullptr, nullptr, [] { running_calls = own_calls; });
  Py_AtExit([] {
    using namespace std::chrono_literals;
    // A call stops at its next look for Ctrl-C. One that waits for a pipe never does, and touches nothing either.
    const auto deadline = std::chrono::steady_clock::now() + 2s;
    while (running_calls > 0 && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(1ms);
  });
}

}  // namespace breakeven::python
