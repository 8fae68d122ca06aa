#pragma once

#include <array>

#include "datasets/io/byte_stream.hpp"
#include "harness/runtime/host/background.hpp"
#include "harness/runtime/host_array.hpp"
#include "impls/bzip2/bzip2.hpp"

namespace breakeven::bzip2 {

/// The size of a file from which the GPU makes up for its start, against 16 threads, by where the text goes.
/// docs/bzip2.md has the figures.
inline constexpr std::uint64_t gpu_pays_for_host_from = std::uint64_t{2} << 30;
inline constexpr std::uint64_t gpu_pays_for_gpu_from = std::uint64_t{512} << 20;

/// Streams a file or a pipe through an engine, in bounded memory. With more than one thread, the engine works on one
/// part while the caller has the text before it. The source is read on the caller's thread alone.
class Reader {
 public:
  /// Whether zeros that fill up a tar's last record may follow the last stream.
  enum class Padding { refused, allowed };

  /// Where next() returns the text. Only the cuda backend can leave it on the GPU.
  enum class Memory { host, gpu };

  /// `gpu` is the one that the cuda backend selects.
  Reader(datasets::Stream source, const Options& options, int gpu, Padding padding, Memory memory = Memory::host);
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader();

  /// The next text, or nothing at the end. It lasts until the next call. All sound text is returned before an
  /// InputError names the file and the damage.
  std::string_view next();

 private:
  /// Compressed bytes, behind room for what the part before leaves over.
  struct Part {
    HostArray<std::byte> bytes;
    std::size_t size = 0;
    bool is_last = false;
    /// The source is a pipe that has just ended a stream, so its writer may be waiting for an answer.
    bool pauses = false;
  };

  /// Room for a step's text. It uses one of the two kinds of memory.
  struct Text {
    HostArray<char> on_host;
    std::shared_ptr<char> on_gpu;
    std::span<char> room;
  };

  void swap_with_spare();
  void read_ahead();
  void start_step();
  void make_room(Text& text) const;
  void step(Text& text);
  bool finish_step();
  bool is_padding_from(std::uint64_t offset);
  bool needs_input() const;

  datasets::Stream source_;
  Options options_;
  int gpu_;
  Padding padding_;
  Memory memory_;
  std::unique_ptr<Engine> engine_;

  std::array<Part, 2> parts_;
  Part* current_ = &parts_.front();
  Part* ahead_ = &parts_.back();
  bool has_read_ahead_ = false;
  std::size_t part_bytes_;
  /// What the engine has yet to consume of the current part, and where that starts in the file.
  std::span<const std::byte> window_;
  std::uint64_t offset_ = 0;

  std::array<Text, 2> texts_;
  std::size_t turn_ = 0;
  Progress progress_;
  std::uint64_t text_bytes_ = 0;
  bool is_stepping_ = false;
  bool has_ended_ = false;
  Background worker_;
};

/// Hands the engine to datasets/io, so that all bzip2 input of this program goes through it.
void read_all_input_through_engine();

}  // namespace breakeven::bzip2
