#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "harness/runtime/backend.hpp"
#include "harness/runtime/error.hpp"

/// bzip2 decompression: a file's bytes go in, whole or in parts, and its text comes out with every CRC checked.
///
///     const auto engine = bzip2::make_engine({.backend = Backend::omp});
///     const std::string text = engine->decompress(file);
///
/// docs/bzip2.md shows how to stream a file of any size through step().
namespace breakeven::bzip2 {

/// The most text that one block can stand for.
inline constexpr std::size_t most_block_text_bytes = 46'620'000;

/// The most that one block may take in a file. The format sets no limit, but no compressor writes more than 2.3 MB.
inline constexpr std::size_t most_block_bytes = std::size_t{4} << 20;

struct Options {
  /// seq, omp or cuda.
  Backend backend = Backend::seq;
  /// For omp. Zero means all that the process may use.
  int threads = 0;
  /// The blocks that are decoded side by side. Zero lets the backend choose.
  std::size_t batch_blocks = 0;
};

/// The input is no bzip2 file, or is damaged or cut short. The message gives the offset and the cause.
class Damage : public InputError {
 public:
  Damage(std::uint64_t at, const std::string& cause, bool is_trailing);

  /// The byte of the file in which the faulty block, mark or CRC starts.
  std::uint64_t offset;
  /// Whether all before it is whole streams, and the fault is only that no other starts there.
  bool follows_last_stream;
};

/// What one step has done.
struct Progress {
  std::size_t consumed = 0;
  std::size_t produced = 0;
};

/// Decompresses one file at a time. It keeps its buffers from one to the next, and with the cuda backend the GPU that
/// was selected when it was made.
class Engine {
 public:
  virtual ~Engine() = default;

  /// Decodes the whole blocks at the start of `input`, and writes the text of as many as fit to the start of `output`.
  /// The next call's input must start with the bytes that this one has not consumed. `is_last` says that the file ends
  /// with `input`.
  ///
  /// A step that neither consumes nor produces needs more input or more room. More than most_block_bytes of input, and
  /// room for most_block_text_bytes, are always enough.
  ///
  /// With the cuda backend, each of the two may lie in host or in GPU memory. The work runs on `stream`, or on the
  /// engine's own if that is null, and the call waits for it.
  ///
  /// Throws Damage once the text of all the sound blocks before it has been returned, and again until restart().
  virtual Progress step(std::span<const std::byte> input, bool is_last, std::span<char> output,
                        StreamHandle stream = nullptr) = 0;

  /// Whether the file's last stream has ended, and all its text has been returned.
  virtual bool has_ended() const = 0;

  /// Forgets the file, so that the next step starts another.
  virtual void restart() = 0;

  /// The input that a step needs to keep all threads, or the GPU, at work.
  virtual std::size_t batch_bytes() const = 0;

  /// Restarts, and returns the text of a whole file. Throws Damage.
  std::string decompress(std::span<const std::byte> file);

  /// The same into the caller's memory, which may lie where step() allows. Returns the size of the text, and throws an
  /// InputError if that does not fit.
  std::size_t decompress(std::span<const std::byte> file, std::span<char> output, StreamHandle stream = nullptr);
};

/// Throws an InputError if the options are invalid, or ask for CUDA in a build without it.
std::unique_ptr<Engine> make_engine(const Options& options = {});

/// Whether these bytes, in host memory, end as a stream does. A pipe that stops there may have no more for a while.
bool ends_like_a_stream(std::span<const std::byte> bytes);

}  // namespace breakeven::bzip2
