#pragma once

#include <memory>

#include "impls/bzip2/core/grid/decoder.hpp"

namespace breakeven::bzip2 {

/// Stands in for the GPU. Its memory starts as rubbish and is no larger than asked for, and its threads run from the
/// last to the first, so that a step which counts on any of that fails.
class HostMachine {
 public:
  template <class T>
  class Array {
   public:
    T* reserve(std::size_t count) {
      if (count <= capacity_) return data();
      values_.reset(static_cast<T*>(::operator new (count * sizeof(T), std::align_val_t{alignof(T)})));
      std::memset(static_cast<void*>(data()), 0xa5, count * sizeof(T));
      capacity_ = count;
      return data();
    }
    T* data() const { return values_.get(); }
    std::size_t capacity() const { return capacity_; }

   private:
    struct Release {
      void operator()(T* values) const { ::operator delete (values, std::align_val_t{alignof(T)}); }
    };
    std::unique_ptr<T, Release> values_;
    std::size_t capacity_ = 0;
  };

  static bool enter(StreamHandle /*stream*/) { return true; }

  /// Buffers at odd addresses count as its own, so that both paths are taken.
  static bool holds(const void* address) { return reinterpret_cast<std::uintptr_t>(address) % 2 != 0; }

  static void copy(void* to, const void* from, std::size_t bytes) {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }

  static void phase(const PhaseLabel& /*label*/, const std::function<void()>& work) { work(); }

  template <class Step>
  static void run(const char* /*name*/, std::size_t threads, const Step& step) {
    while (threads-- > 0) step(threads);
  }

  template <class Kind, class Step>
  static void run_with_scratch(const char* /*name*/, std::size_t threads, const Step& step) {
    typename Kind::Scratch scratch;
    std::memset(&scratch, 0xa5, sizeof scratch);
    while (threads-- > 0) step(threads, scratch);
  }
};

/// An engine that runs the GPU's steps on the host.
inline std::unique_ptr<Engine> make_simulated_engine(std::size_t batch_blocks) {
  return make_engine_on(std::make_unique<grid::Decoder<HostMachine>>(batch_blocks));
}

}  // namespace breakeven::bzip2
