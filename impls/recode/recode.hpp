#pragma once

#include <memory>

#include "harness/runtime/error.hpp"
#include "impls/recode/column.hpp"
#include "impls/recode/fault.hpp"

/// Dictionary recoding, `destination[i] = map[source[i]]`: the second step of a column store's delta merge.
namespace breakeven::recode {

/// The first reference that lies outside the map, or whose new value does not fit the destination's width.
class ReferenceError : public InputError {
 public:
  ReferenceError(Fault fault, std::size_t map_entries);
  std::uint64_t position() const { return position_; }

 private:
  std::uint64_t position_;
};

enum class Method { paper, tuned };

enum class Switch { automatic, on, off };

/// How pinned columns reach the tuned kernels. Automatic: whichever is faster on the start of a large column.
enum class Transfer { automatic, stream, zero_copy };

/// Where the tuned kernels read the map. A way that cannot serve a call falls back to `cache`.
enum class Lookup { automatic, cache, shared, partition };

/// Zero stands for the variant's own choice. Each engine ignores what does not concern it.
struct Options {
  Backend backend = Backend::seq;
  Method method = Method::tuned;
  int threads = 0;
  Switch prefetch = Switch::automatic;  ///< tuned on the CPU: prefetch map entries
  Switch gather = Switch::automatic;    ///< tuned on the CPU: use gather instructions, not single loads
  Switch narrow = Switch::automatic;    ///< tuned on the CPU: read a 16-bit copy of a map whose values fit
  std::size_t buffer_bytes = 0;
  int streams = 0;
  Transfer transfer = Transfer::automatic;
  Lookup lookup = Lookup::automatic;
  bool stage_input = true;     ///< paper on cuda: copy even pinned input into the pipeline's buffers, as the post does
  bool transfer_only = false;  ///< paper on cuda: leave the kernel out, so that the output is the input
};

/// Owns its buffers and serves any number of calls, one at a time.
class Engine {
 public:
  virtual ~Engine() = default;

  /// CPU engines keep the span, so it must outlive their calls. CUDA engines copy it to the GPU.
  virtual void set_map(Map map) = 0;

  /// Recodes a column in host memory. The two may be the same memory if their widths agree; otherwise they must not
  /// overlap. To feed a column chunk by chunk, pass each chunk's `first_position`, which errors count from.
  /// After a ReferenceError the destination's contents are unspecified, and the engine is still usable.
  void recode(Source source, Destination destination, std::uint64_t first_position = 0);

  /// The host and device memory that the engine has allocated, less its copy of the map.
  virtual std::size_t working_bytes() const { return 0; }

 protected:
  /// Throws unless the columns fit each other and there is a map to read. False if there is nothing to do.
  bool accept(Source source, Destination destination, std::uint64_t first_position) const;

  virtual std::size_t map_entries() const = 0;
  virtual Fault run(Source source, Destination destination) = 0;
};

/// A CUDA engine, which also takes columns in device memory. It works on the GPU that was current at its creation.
class DeviceEngine : public Engine {
 public:
  /// Enqueues the work on `stream`. With a map larger than L2 it may wait for the stream, to sample the column.
  virtual void enqueue(Source source, Destination destination, StreamHandle stream) = 0;

  /// Waits for the stream, and throws the ReferenceError of what was enqueued since the last wait.
  virtual void wait(StreamHandle stream) = 0;
};

std::unique_ptr<Engine> make_engine(const Options& options);
std::unique_ptr<DeviceEngine> make_device_engine(const Options& options);

}  // namespace breakeven::recode
