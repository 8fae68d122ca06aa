#pragma once

#include <Python.h>

/// Guards of the GIL that are safe on a daemon thread. As Python exits, it ends such a thread when that asks for the
/// GIL, which aborts the process if it happens in a destructor. These let the thread sleep for ever instead.
namespace breakeven::python {

/// Releases the GIL for as long as it lives.
class WithoutGil {
 public:
  WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  PyThreadState* state_;
};

/// Holds the GIL for as long as it lives, on any thread.
class WithGil {
 public:
  WithGil();
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil();

 private:
  PyGILState_STATE state_{};
};

/// Makes the process wait at its exit until the calls of other threads have stopped, before their tables are destroyed.
void wait_for_calls_at_exit();

}  // namespace breakeven::python
