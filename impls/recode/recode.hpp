#pragma once

#include <memory>

#include "harness/runtime/error.hpp"
#include "impls/recode/column.hpp"
#include "impls/recode/fault.hpp"

/// Dictionary recoding, `destination[i] = map[source[i]]`: the second step of a column store's delta merge. A column
/// holds references, which are positions in a dictionary, and the map gives each old reference its new one.
///
///     const std::vector<std::uint32_t> map{0, 2, 3};
///     std::vector<std::uint32_t> column{2, 0, 1, 2};
///     const auto engine = recode::make_engine({.backend = Backend::omp});
///     engine->set_map(map);
///     engine->recode({column.data(), column.size()}, {column.data(), column.size()});  // 3, 0, 2, 3
///
/// Any call that uses a GPU throws a std::runtime_error if CUDA reports a failure, such as a lack of memory.
namespace breakeven::recode {

/// Reports the first reference that lies outside the map, or whose new value does not fit the destination's width.
class ReferenceError : public InputError {
 public:
  ReferenceError(Fault fault, std::size_t map_entries);

  /// Returns the bad reference's position in the column, counted from 0.
  std::uint64_t position() const { return position_; }

 private:
  std::uint64_t position_;
};

/// `paper` follows the published study, and `tuned` is the fastest code here. Both give the same result.
enum class Method { paper, tuned };

/// Forces an optimisation on or off, or leaves the choice to the engine.
enum class Switch { automatic, on, off };

/// How columns in pinned memory reach the tuned kernels: `stream` copies them chunk by chunk, and `zero_copy` lets the
/// kernel read them in place. `automatic` times both on the start of a large column, and keeps the faster.
enum class Transfer { automatic, stream, zero_copy };

/// Where the tuned kernels read the map: through the GPU's caches, from a copy in shared memory, or one part at a time
/// after sorting the references by part. A way that cannot serve a call falls back to `cache`.
enum class Lookup { automatic, cache, shared, partition };

/// Chooses and configures an engine. A zero leaves the choice to the engine, which ignores what does not concern it.
struct Options {
  Backend backend = Backend::seq;
  Method method = Method::tuned;
  int threads = 0;                      ///< on omp, and for the copies to pinned memory that tuned makes on cuda
  Switch prefetch = Switch::automatic;  ///< tuned on the CPU: prefetch map entries
  Switch gather = Switch::automatic;    ///< tuned on the CPU: use gather instructions, not single loads
  Switch narrow = Switch::automatic;    ///< tuned on the CPU: read a 16-bit copy of a map whose values fit
  std::size_t buffer_bytes = 0;         ///< on cuda: the size of a chunk on its way to the GPU
  int streams = 0;                      ///< on cuda: how many chunks a host thread has under way at once
  Transfer transfer = Transfer::automatic;
  Lookup lookup = Lookup::automatic;
  bool stage_input = true;     ///< paper on cuda: copy even pinned input into the pipeline's buffers, as published
  bool transfer_only = false;  ///< paper on cuda: leave the kernel out, so that the output is the input
};

/// Recodes columns. An engine owns its buffers and serves any number of calls, one at a time.
class Engine {
 public:
  virtual ~Engine() = default;

  /// Sets the map for all later calls. A CPU engine keeps only the span, so the map must outlive those calls. A CUDA
  /// engine has copied it to the GPU when this returns.
  virtual void set_map(Map map) = 0;

  /// Writes `map[source[i]]` to `destination[i]`, for columns in host memory. The two may be the same memory if their
  /// widths agree. To feed a column chunk by chunk, pass each chunk's `first_position`, which errors count from.
  ///
  /// Throws a ReferenceError for a bad reference. The destination's contents are then unspecified, and the engine is
  /// still usable. Throws an InputError if the sizes differ, if a width is not 1 to 32 bits, or if the columns overlap
  /// in any other way. On cuda, `paper` also refuses any width but 32.
  void recode(Source source, Destination destination, std::uint64_t first_position = 0);

  /// Returns the host and GPU memory that the engine holds between calls, apart from its copy of the map.
  virtual std::size_t working_bytes() const { return 0; }

 protected:
  /// Throws unless the columns fit each other and there is a map to read. Returns false if the columns are empty.
  bool accept(Source source, Destination destination, std::uint64_t first_position) const;

  virtual std::size_t map_entries() const = 0;
  /// Recodes columns that accept() has passed, and returns the first fault or `no_fault`.
  virtual Fault run(Source source, Destination destination) = 0;
};

/// A CUDA engine, which also takes columns in GPU memory. It works on the GPU that was current at its creation.
class DeviceEngine : public Engine {
 public:
  /// Like set_map(), for a map in GPU memory. It is read where it lies, and must outlive the work that uses it.
  virtual void use_map_on_device(Map map) = 0;

  /// Enqueues on `stream` what recode() does, for columns in GPU memory, which must live until the stream has done it.
  /// With a map that is large for the L2 cache it may first wait for the stream, to sample the column. Columns that do
  /// not fit each other throw at once, and bad references throw from wait().
  virtual void enqueue(Source source, Destination destination, StreamHandle stream) = 0;

  /// Waits for `stream`. Throws a ReferenceError if anything that was enqueued since the last wait had a bad reference.
  virtual void wait(StreamHandle stream) = 0;
};

/// Returns an engine without a map. Throws an InputError for mpi, and for cuda in a build without CUDA.
std::unique_ptr<Engine> make_engine(const Options& options);

/// Returns a CUDA engine, whatever `options.backend` says. Throws an InputError in a build without CUDA.
std::unique_ptr<DeviceEngine> make_device_engine(const Options& options);

}  // namespace breakeven::recode
