#pragma once

#include <array>
#include <memory>
#include <span>

#include "impls/segment/boundaries.hpp"
#include "impls/segment/tally.hpp"

/// Cuts UTF-8 into the words of a dictionary, and counts them. docs/segment.md defines the three algorithms. Bytes that
/// are not UTF-8 do no harm, but backends may differ in the words around them.
namespace breakeven::segment {

enum class Algorithm { longest, shortest, full };
inline constexpr std::array<std::string_view, 3> algorithm_names{"longest", "shortest", "full"};

enum class Method { paper, tuned };
inline constexpr std::array<std::string_view, 2> method_names{"paper", "tuned"};

/// Where the paper's kernel reads the dictionary.
enum class Cache { texture, global, shared };
inline constexpr std::array<std::string_view, 3> cache_names{"texture", "global", "shared"};

struct Rules {
  Algorithm match = Algorithm::longest;
  /// Runs of letters and digits are no words of their own.
  bool dictionary_only = false;
};

struct PaperOptions {
  std::size_t batch_texts = 64;
  int block_threads = 128;
  Cache cache = Cache::texture;
  bool overlap = true;
  /// Counts in a pass of its own, term against term.
  bool count_apart = false;
};

/// Zero leaves the choice to the engine.
struct TunedOptions {
  /// What a thread, or the GPU, takes at a time.
  std::size_t chunk_bytes = 0;
  /// What a warp takes at a time.
  std::size_t stretch_bytes = 0;
  int block_threads = 0;
  int blocks_a_multiprocessor = 0;
  /// The words that a block counts in shared memory.
  std::size_t counter_slots = 0;
};

struct Options {
  Backend backend = Backend::seq;
  Method method = Method::tuned;
  /// Zero is all.
  int threads = 0;
  Rules rules;
  PaperOptions paper;
  TunedOptions tuned;
};

/// Texts that lie end to end. Each but the last ends with white space, so that no word spans two.
struct Texts {
  std::string_view bytes;
  /// The offset after each. Only the paper's variants look at them, and take none as one text.
  std::span<const std::uint64_t> ends;
};

/// Owns the compiled dictionary, its buffers and its results, which last until the next call.
class Engine {
 public:
  virtual ~Engine() = default;

  virtual Boundaries& segment(Texts texts) = 0;
  virtual Tally& count(Texts texts) = 0;

  /// The text that the last call on a GPU left to the host.
  virtual std::uint64_t host_fallback_bytes() const { return 0; }
};

/// Results in GPU memory, laid out as those on the host.
struct DeviceBoundaries {
  std::uint64_t* bits = nullptr;
  std::size_t bit_words = 0;
  Match* matches = nullptr;
  std::size_t match_count = 0;
};

/// A word outside the dictionary and the basic plane's characters, by one of its places.
struct StrayCount {
  Span span;
  std::uint64_t count;
};

struct DeviceTally {
  std::uint64_t* counts = nullptr;
  StrayCount* strays = nullptr;
  std::size_t stray_count = 0;
};

/// Also takes text in GPU memory, which is quickest if aligned to 16 bytes. Results are ready once `stream` is.
/// Counting and `full` wait for the stream once, to size their output.
class DeviceEngine : public Engine {
 public:
  virtual DeviceBoundaries segment_on_device(std::span<const char> text, StreamHandle stream) = 0;
  virtual DeviceTally count_on_device(std::span<const char> text, StreamHandle stream) = 0;

  /// `text` is a copy on the host, for the strays' spelling.
  virtual Boundaries& download(const DeviceBoundaries& boundaries, StreamHandle stream) = 0;
  virtual Tally& download(const DeviceTally& tally, std::string_view text, StreamHandle stream) = 0;
};

std::unique_ptr<Engine> make_engine(const Dictionary& dictionary, const Options& options);
std::unique_ptr<DeviceEngine> make_device_engine(const Dictionary& dictionary, const Options& options);

}  // namespace breakeven::segment
