#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>

#include "harness/runtime/phase.hpp"

/// Checked calls of the CUDA runtime, and owners of its memory, streams and events. Everything here works on the
/// calling thread's current GPU, and throws a CudaError if CUDA fails, unless it is noexcept.
namespace breakeven {

class DeviceAllocator;

/// A failed call of the CUDA runtime. After a kernel's fault, the process cannot use that GPU again.
class CudaError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Unless `status` is cudaSuccess, throws a CudaError that says what was being done.
void check_cuda(cudaError_t status, const char* doing);

/// The same check for destructors. It reports a failure on standard error.
void check_cuda_quietly(cudaError_t status, const char* doing) noexcept;

/// Throws a CudaError that names `kernel` if the last launch was refused. It does not wait for the kernel.
inline void check_launch(const char* kernel) { check_cuda(cudaGetLastError(), kernel); }

/// Returns the number of the current GPU.
int current_device();

/// Returns one of the current GPU's attributes, such as its number of multiprocessors.
int device_attribute(cudaDeviceAttr attribute);

/// Returns how much GPU memory can still be had: what the caller's allocator says, or else the GPU's free memory.
std::size_t available_device_bytes();

/// Returns the address at which kernels reach these host bytes for as long as they stay pinned. Returns null if they
/// are not pinned, or empty.
std::byte* pinned_address(std::span<const std::byte> bytes);

/// Enqueues a copy in whichever direction the two addresses imply. Both must stay valid until the stream has done it.
void copy_async(void* destination, const void* source, std::size_t bytes, cudaStream_t stream);

/// Waits until the stream has done all its work, and throws if any of that faulted.
void synchronize(cudaStream_t stream);

/// The deleter of Stream and Event.
struct CudaRelease {
  void operator()(cudaStream_t stream) const noexcept;
  void operator()(cudaEvent_t event) const noexcept {
    check_cuda_quietly(cudaEventDestroy(event), "destroying an event");
  }
};

/// Owns uninitialised GPU memory, aligned as cudaMalloc aligns it. All GPU memory of the libraries is held in these.
/// It comes from the caller's allocator if one is set (see allocator.hpp), and that one's exceptions pass through.
class DeviceBuffer {
 public:
  DeviceBuffer() = default;

  /// Allocates `bytes`.
  explicit DeviceBuffer(std::size_t bytes);

  /// Makes room for `bytes`. Growing waits for the GPU and drops the contents. If it throws, the buffer is empty.
  void reserve(std::size_t bytes);

  /// Returns the memory, which lasts until the buffer grows or is destroyed.
  template <class T = std::byte>
  T* data() const {
    return reinterpret_cast<T*>(memory_.get());
  }
  std::size_t size() const { return size_; }

 private:
  /// Remembers where the memory came from. Without an allocator, that was cudaMalloc.
  struct Release {
    std::shared_ptr<DeviceAllocator> allocator;
    void* allocation;
    std::size_t allocated_bytes;
    int device;
    void operator()(std::byte* memory) const noexcept;
  };
  std::unique_ptr<std::byte, Release> memory_;
  std::size_t size_ = 0;
};

/// Owns a stream that does not wait for the default stream.
class Stream {
 public:
  /// The GPU starts the blocks of a stream with high priority before any others that are waiting.
  enum class Priority { usual, high };

  /// Creates a stream, which profiles show under `name`.
  explicit Stream(const std::string& name = "work", Priority priority = Priority::usual);

  /// Returns the handle, which lasts as long as this object.
  cudaStream_t get() const { return stream_.get(); }

 private:
  std::unique_ptr<CUstream_st, CudaRelease> stream_;
};

/// Returns the names of all Streams that are alive, by their handles.
std::map<cudaStream_t, std::string> stream_names();

/// Owns an event, which marks a point in a stream's work. One that was never recorded counts as reached.
class Event {
 public:
  /// Creates an event, with the flags of cudaEventCreateWithFlags.
  explicit Event(unsigned flags = cudaEventDefault);

  /// Moves the event to the end of what `stream` has been given so far.
  void record(cudaStream_t stream);

  /// Waits until the GPU has reached the event.
  void wait() const;

  /// Makes what `stream` is given from now on wait for this event.
  void hold_up(cudaStream_t stream) const;

  /// Waits for this event, and returns the time from `start` to it. Both must have been recorded, with timing on.
  double seconds_since(const Event& start) const;

 private:
  std::unique_ptr<CUevent_st, CudaRelease> event_;
};

/// Calls `enqueue()`, and marks what that puts on `stream` as a phase. It is timed by events, since the host sees only
/// the enqueueing. `batch` numbers the range in profiles. An exception from `enqueue` passes through.
template <class Enqueue>
void device_phase(const PhaseLabel& label, cudaStream_t stream, std::uint64_t batch, const Enqueue& enqueue) {
  label.push(batch);
  const std::unique_ptr<const PhaseLabel, void (*)(const PhaseLabel*)> range(&label, [](auto* open) { open->pop(); });
  PhaseRecorder* recorder = PhaseRecorder::active();
  if (recorder == nullptr) return enqueue();
  const auto events = std::make_shared<std::pair<Event, Event>>(Event(), Event());
  events->first.record(stream);
  enqueue();
  events->second.record(stream);
  recorder->add_device_time(label, [events] { return events->second.seconds_since(events->first); });
}

}  // namespace breakeven
