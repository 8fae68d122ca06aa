#pragma once

#include <algorithm>

#include "harness/runtime/parallel.hpp"
#include "impls/bzip2/core/grid/links.hpp"
#include "impls/bzip2/core/grid/runs.hpp"
#include "impls/bzip2/core/grid/symbols.hpp"
#include "impls/bzip2/core/grid/walk.hpp"
#include "impls/bzip2/core/phases.hpp"

namespace breakeven::bzip2::grid {

/// Runs the steps on a Machine, which is the GPU or a test's stand-in for it. A Machine has:
///
///   Array<T>                  its memory, with reserve(count), data() and capacity()
///   enter(stream)             returns a guard, during whose life the other functions may be called
///   holds(address)            whether that is its memory
///   copy(to, from, bytes)     waits for the copy, and for all steps before it
///   phase(label, work)        calls work(), and times what that starts
///   run(name, threads, step)  calls step(thread) for each
///   run_with_scratch<Kind>    the same, with a Kind::Scratch for each thread
template <class Machine>
class Decoder final : public BlockDecoder {
 public:
  explicit Decoder(std::size_t batch_blocks) : batch_blocks_(batch_blocks) {
    static const Constants constants{};
    [[maybe_unused]] const auto guard = machine_.enter(nullptr);
    upload(constants_, std::span(&constants, 1));
  }

  std::size_t batch_blocks() const override { return batch_blocks_; }

  void load(std::span<const std::byte> window, StreamHandle stream) override {
    [[maybe_unused]] const auto guard = machine_.enter(stream_ = stream);
    const std::byte* bytes = window.data();
    if (!machine_.holds(bytes)) machine_.phase(phases::upload, [&] { bytes = upload(input_, window); });
    window_ = {reinterpret_cast<const std::uint8_t*>(bytes), window.size()};
  }

  Gap gap_at(std::uint64_t bit, bool is_in_stream) override {
    [[maybe_unused]] const auto guard = machine_.enter(stream_);
    machine_.run("read gap", 1, ReadGap{window_, bit, is_in_stream, zeroed(gap_, 1)});
    return download(gap_, 1).front();
  }

  std::vector<std::uint64_t> marks() override {
    [[maybe_unused]] const auto guard = machine_.enter(stream_);
    std::size_t count = 4 * batch_blocks_;
    do {
      marks_.reserve(count);
      const FindMarks find{window_, &constants_.data()->filter, marks_.data(), marks_.capacity(),
                           zeroed(mark_count_, 1)};
      machine_.phase(phases::find,
                     [&] { machine_.run("find marks", divide_up(window_.size, FindMarks::bytes_a_thread), find); });
      count = download(mark_count_, 1).front();
    } while (count > marks_.capacity());
    std::vector<std::uint64_t> found = download(marks_, count);
    std::sort(found.begin(), found.end());
    return found;
  }

  std::vector<Block> decode(std::span<const std::uint64_t> marks) override {
    [[maybe_unused]] const auto guard = machine_.enter(stream_);
    count_ = marks.size();
    batch_ = {zeroed(blocks_, count_), workspaces_.reserve(count_)};
    const ReadSymbols read{window_, upload(marks_, marks), batch_};
    machine_.phase(phases::huffman,
                   [&] { machine_.template run_with_scratch<ReadSymbols>("read symbols", count_, read); });
    machine_.phase(phases::links, [&] {
      in_each_block("move to front", MoveToFront());
      in_each_block("place chunks", PlaceChunks());
      in_each_block("trace bytes", TraceBytes());
      in_each_block("place bytes", PlaceBytes());
      in_each_block("write links", WriteLinks());
    });
    machine_.phase(phases::walk, [&] {
      in_each_block("read segments", ReadSegments());
      in_each_block("read chains", ReadChains());
      in_each_block("order chains", OrderChains());
      in_each_block("copy slots", CopySlots());
      in_each_block("finish long segments", FinishLongSegments());
      in_each_block("repeat period", RepeatPeriod());
      in_each_block("derandomise", Derandomise{&constants_.data()->distances});
    });
    machine_.phase(phases::expand, [&] {
      in_each_block("measure pieces", MeasurePieces());
      in_each_block("place pieces", PlacePieces());
    });
    return download(blocks_, count_);
  }

  std::vector<std::uint32_t> write(std::span<const Placement> placements, std::span<char> output,
                                   StreamHandle stream) override {
    [[maybe_unused]] const auto guard = machine_.enter(stream);
    char* const text = machine_.holds(output.data()) ? output.data() : text_.reserve(output.size());
    const std::vector<std::uint32_t> ones(placements.size(), ~0U);
    const ExpandPieces expand{batch_, upload(placements_, placements), &constants_.data()->crc, text,
                              upload(crcs_, std::span(ones))};
    machine_.phase(phases::expand, [&] { machine_.run("expand pieces", placements.size() * most_pieces, expand); });
    if (text != output.data())
      machine_.phase(phases::download, [&] { machine_.copy(output.data(), text, output.size()); });
    return download(crcs_, placements.size());
  }

 private:
  template <class T>
  using Array = Machine::template Array<T>;

  struct Constants {
    MarkFilter filter;
    FlipDistances distances = flip_distances;
    CrcTables crc;
  };

  template <class T>
  T* upload(Array<T>& array, std::span<const T> values) {
    machine_.copy(array.reserve(values.size()), values.data(), values.size_bytes());
    return array.data();
  }

  template <class T>
  T* zeroed(Array<T>& array, std::size_t count) {
    return upload<T>(array, std::vector<T>(count));
  }

  template <class T>
  std::vector<T> download(const Array<T>& array, std::size_t count) {
    std::vector<T> values(count);
    machine_.copy(values.data(), array.data(), count * sizeof(T));
    return values;
  }

  template <class Part>
  void in_each_block(const char* name, const Part& part) {
    if constexpr (requires { typename Part::Scratch; })
      machine_.template run_with_scratch<Part>(name, count_ * Part::threads, InEachBlock<Part>{batch_, part});
    else
      machine_.run(name, count_ * Part::threads, InEachBlock<Part>{batch_, part});
  }

  Machine machine_;
  std::size_t batch_blocks_;
  StreamHandle stream_ = nullptr;
  Window window_;
  Batch batch_{};
  std::size_t count_ = 0;
  Array<Constants> constants_;
  Array<std::byte> input_;
  Array<Gap> gap_;
  Array<unsigned long long> mark_count_;
  Array<std::uint64_t> marks_;
  Array<Block> blocks_;
  Array<Workspace> workspaces_;
  Array<Placement> placements_;
  Array<std::uint32_t> crcs_;
  Array<char> text_;
};

}  // namespace breakeven::bzip2::grid
