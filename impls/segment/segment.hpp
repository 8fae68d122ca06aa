#pragma once

#include <array>
#include <memory>
#include <span>

#include "impls/segment/boundaries.hpp"
#include "impls/segment/tally.hpp"

/// Cuts UTF-8 text into the words of a dictionary, and counts them. docs/segment.md has the exact rules.
///
///     const segment::Dictionary dictionary({"研究", "研究生", "生命", "起源"});
///     const auto engine = segment::make_engine(dictionary, {.backend = Backend::omp});
///     const std::string_view text = "研究生命起源";
///     const auto spans = segment::spans_of(engine->segment({text}), text);  // 研究生, 命, 起源
///
/// Bytes that are not UTF-8 do no harm, but backends may differ in the words around them. Any call that uses a GPU
/// throws a std::runtime_error if CUDA reports a failure, such as a lack of memory.
namespace breakeven::segment {

/// Which words are taken at a position. `longest` takes the longest, and `shortest` the shortest of two or more
/// characters; both then go on after it. `full` takes every word at every position, so its words may overlap.
enum class Algorithm { longest, shortest, full };
inline constexpr std::array<std::string_view, 3> algorithm_names{"longest", "shortest", "full"};

/// `paper` follows the published study, and `tuned` is the fastest code here. Both give the same words.
enum class Method { paper, tuned };
inline constexpr std::array<std::string_view, 2> method_names{"paper", "tuned"};

/// Where the paper's kernel reads the dictionary.
enum class Cache { texture, global, shared };
inline constexpr std::array<std::string_view, 3> cache_names{"texture", "global", "shared"};

/// The options that decide what the words are.
struct Rules {
  Algorithm match = Algorithm::longest;
  /// If true, a run of letters and digits that the dictionary lacks, such as `GPU2`, falls into single characters.
  bool dictionary_only = false;

  bool operator==(const Rules&) const = default;
};

/// Settings of the paper's method.
struct PaperOptions {
  std::size_t batch_texts = 64;  ///< the texts that are cut together
  int block_threads = 128;       ///< on cuda: the threads that share one text
  Cache cache = Cache::texture;
  bool overlap = true;  ///< on cuda: whether one batch travels while another is cut
  /// If true, words are counted in a pass of their own, which compares each with every other of its text.
  bool count_apart = false;
};

/// Settings of the tuned method. A zero leaves the choice to the engine. All but the first are for cuda alone.
struct TunedOptions {
  /// The text that a thread, or the GPU, takes at a time.
  std::size_t chunk_bytes = 0;
  /// The text that a warp takes at a time.
  std::size_t stretch_bytes = 0;
  int block_threads = 0;
  int blocks_a_multiprocessor = 0;
  /// The words that a block counts in shared memory.
  std::size_t counter_slots = 0;
};

/// Chooses and configures an engine.
struct Options {
  Backend backend = Backend::seq;
  Method method = Method::tuned;
  /// Zero means all.
  int threads = 0;
  Rules rules;
  PaperOptions paper;
  TunedOptions tuned;
};

/// A view of texts that lie end to end. Each but the last must end with white space, so that no word spans two.
struct Texts {
  std::string_view bytes;
  /// The offset after each text, or nothing if there is only one. Only the paper's method reads them.
  std::span<const std::uint64_t> ends;
};

/// Owns a compiled dictionary and its buffers, and serves any number of calls, one at a time. A result belongs to the
/// engine, and is valid until the engine's next call or its destruction. The paper's method throws an InputError if the
/// texts' ends do not rise to the size of their bytes, or if a batch is too large, as one of 2 GiB is.
class Engine {
 public:
  virtual ~Engine() = default;

  /// Returns where the words lie in texts that are in host memory. spans_of() and for_each_word() read the result.
  virtual Boundaries& segment(Texts texts) = 0;

  /// Returns how often each word occurs in all the texts together.
  virtual Tally& count(Texts texts) = 0;

  /// Counts text that comes in chunks, more quickly than a count() of each. What add_counts() does not add to `total`
  /// at once, finish_counts() does. Between them, the engine takes no other call.
  virtual void add_counts(Texts texts, Tally& total) { total += count(texts); }
  virtual void finish_counts(Tally& /*total*/) {}

  /// Returns how many bytes of text a cuda engine left to the host in its last segment() or count().
  virtual std::uint64_t host_fallback_bytes() const { return 0; }
};

/// A view of the arrays of Boundaries in GPU memory.
struct DeviceBoundaries {
  std::uint64_t* bits = nullptr;
  std::size_t bit_words = 0;
  Match* matches = nullptr;
  std::size_t match_count = 0;
};

/// The count of a stray, which is a word that has no place in Tally::counts: a run of letters and digits, or a
/// character beyond the basic plane. `span` is one of the places where the text has it.
struct StrayCount {
  Span span;
  std::uint64_t count;
};

/// A view of counts in GPU memory. `counts` is laid out as Tally::counts is.
struct DeviceTally {
  std::uint64_t* counts = nullptr;
  StrayCount* strays = nullptr;
  std::size_t stray_count = 0;
};

/// The tuned CUDA engine, which also takes text in GPU memory. It keeps the GPU that was current at its creation. Text
/// is read fastest if it is aligned to 16 bytes, and must live until the stream has done the work. Results in GPU
/// memory are ready when the stream is, and are valid until the engine next segments or counts.
class DeviceEngine : public Engine {
 public:
  /// Enqueues on `stream` what segment() does. Under `full` it waits for the stream, to size the list of matches.
  virtual DeviceBoundaries segment_on_device(std::span<const char> text, StreamHandle stream) = 0;

  /// Enqueues on `stream` what count() does. It waits for the stream, to size the list of strays.
  virtual DeviceTally count_on_device(std::span<const char> text, StreamHandle stream) = 0;

  /// Copies a result to the host, and waits for it. The copy lives as a result of segment() does.
  virtual Boundaries& download(const DeviceBoundaries& boundaries, StreamHandle stream) = 0;

  /// Does the same for counts. `text` is a copy of the text in host memory, from which the strays are spelt.
  virtual Tally& download(const DeviceTally& tally, std::string_view text, StreamHandle stream) = 0;
};

/// Compiles the dictionary, and returns an engine that needs neither argument to outlive it. Throws an InputError for
/// mpi, for cuda in a build without CUDA, and if the dictionary or a setting is beyond the method's limits. Tuned
/// settings that need more shared memory than the GPU has are refused by the first call that uses them.
std::unique_ptr<Engine> make_engine(const Dictionary& dictionary, const Options& options);

/// Like make_engine() for `tuned` on cuda, whatever backend and method the options name.
std::unique_ptr<DeviceEngine> make_device_engine(const Dictionary& dictionary, const Options& options);

}  // namespace breakeven::segment
