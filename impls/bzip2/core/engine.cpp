#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <optional>

#include "harness/runtime/host_array.hpp"
#include "harness/runtime/system.hpp"
#include "impls/bzip2/core/backends.hpp"

namespace breakeven::bzip2 {
namespace {

/// What a full block of prose takes in a file, and its text. Windows and writes are sized by these.
constexpr std::size_t typical_block_bytes = std::size_t{256} << 10;
constexpr std::size_t typical_text_bytes = std::size_t{1} << 20;

const char* cause_of(Fault fault, std::uint64_t offset) {
  switch (fault) {
    case Fault::cut: return "it is cut short";
    case Fault::no_stream:
      return offset == 0 ? "it is no bzip2 file" : "it is damaged: bytes follow the last stream that start no other";
    case Fault::no_mark: return "it is damaged: neither a block nor the stream's end starts there";
    case Fault::stream_crc: return "it is damaged: a stream's CRC is wrong";
    case Fault::block_crc: return "it is damaged: a block's CRC is wrong";
    case Fault::tables: return "it is damaged: a block's tables are wrong";
    case Fault::code: return "it is damaged: a block has bits that are no symbol";
    case Fault::overfull: return "it is damaged: a block holds more than its stream allows";
    case Fault::origin: return "it is damaged: a block's first row lies outside it";
    case Fault::open_run: return "it is damaged: a block ends within a run";
    default: return "it is damaged: a block takes more than 4 MiB";
  }
}

/// Follows a file from block to block. Marks are found by searching, so that a batch of them can be decoded at once,
/// but a block counts only if it starts where the one before has ended.
class ChainedEngine final : public Engine {
 public:
  explicit ChainedEngine(std::unique_ptr<BlockDecoder> decoder) : decoder_(std::move(decoder)) {}

  Progress step(std::span<const std::byte> input, bool is_last, std::span<char> output, StreamHandle stream) override {
    const std::uint64_t first_byte = file_.bit / 8;
    std::size_t produced = 0;
    std::optional<Search> search;
    for (bool goes_on = true;;) {
      produced += write_pending(output.subspan(produced), stream);
      if (!file_.pending.empty() || file_.damage || file_.has_ended || !goes_on) break;
      if (!search || is_used_up(*search)) search = load(input.subspan(file_.bit / 8 - first_byte), is_last, stream);
      goes_on = advance(*search);
    }
    if (file_.damage && file_.pending.empty() && produced == 0) throw Damage(*file_.damage);
    return {static_cast<std::size_t>(file_.bit / 8 - first_byte), produced};
  }

  bool has_ended() const override { return file_.has_ended && file_.pending.empty() && !file_.damage; }
  void restart() override { file_ = {}; }
  std::size_t batch_bytes() const override { return decoder_->batch_blocks() * typical_block_bytes; }

 private:
  /// A block that is decoded and belongs to the file, and whose text is still to be written.
  struct Pending {
    std::uint32_t block;
    std::uint32_t text_bytes;
    std::uint32_t crc;
    std::uint64_t first_bit;
  };

  /// How far the file has been followed. Its bits are counted from its start.
  struct File {
    std::uint64_t bit = 0;
    bool is_in_stream = false;
    std::uint32_t level = 0;
    std::uint32_t stream_crc = 0;
    bool has_ended = false;
    std::deque<Pending> pending;
    std::optional<Damage> damage;
  };

  /// The window that the decoder has, and the marks in it.
  struct Search {
    std::uint64_t first_bit;
    std::uint64_t end_bit;
    bool ends_input;
    bool ends_file;
    std::vector<std::uint64_t> marks;
    /// Whether the file has been followed as far as this window allows.
    bool is_spent = false;
  };

  Search load(std::span<const std::byte> rest, bool is_last, StreamHandle stream) {
    const std::size_t size = std::min(rest.size(), batch_bytes() + most_block_bytes + 1);
    decoder_->load(rest.first(size), stream);
    const std::uint64_t first_bit = file_.bit / 8 * 8;
    Search search{first_bit, first_bit + size * 8, size == rest.size(), size == rest.size() && is_last};
    if (follow(decoder_->gap_at(file_.bit - first_bit, file_.is_in_stream), search)) search.marks = decoder_->marks();
    return search;
  }

  std::span<const std::uint64_t> marks_ahead(const Search& search) const {
    return {std::ranges::lower_bound(search.marks, file_.bit - search.first_bit), search.marks.end()};
  }

  /// A window that cannot fill another batch is moved on, if the input goes further.
  bool is_used_up(const Search& search) const {
    return search.is_spent || (!search.ends_input && marks_ahead(search).size() <= decoder_->batch_blocks());
  }

  /// Decodes one batch. Returns false if nothing more can be done with this input.
  bool advance(Search& search) {
    if (!search.is_spent) {
      const std::span ahead = marks_ahead(search);
      const std::span marks = ahead.first(std::min(ahead.size(), decoder_->batch_blocks()));
      const std::vector<Block> blocks = decoder_->decode(marks);
      for (std::uint32_t i = 0; i < marks.size() && !search.is_spent; ++i) {
        if (search.first_bit + marks[i] == file_.bit) accept(i, blocks[i], search);
      }
    }
    return !(search.is_spent && search.ends_input);
  }

  void accept(std::uint32_t place, const Block& block, Search& search) {
    if (block.fault != Fault::none) return stop(block.fault, search);
    if (block.packed_bytes > file_.level * packed_bytes_a_level) return stop(Fault::overfull, search);
    file_.pending.push_back({place, block.text_bytes, block.crc, file_.bit});
    file_.stream_crc = std::rotl(file_.stream_crc, 1) ^ block.crc;
    follow(block.gap, search);
  }

  /// Moves over a gap. Returns whether a block follows it.
  bool follow(const Gap& gap, Search& search) {
    if (gap.stream_crc_bit != 0 && gap.stream_crc != std::exchange(file_.stream_crc, 0)) {
      file_.bit = search.first_bit + gap.stream_crc_bit;
      stop(Fault::stream_crc, search);
      return false;
    }
    file_.bit = search.first_bit + gap.end_bit;
    file_.is_in_stream = gap.is_in_stream;
    if (gap.level != 0) file_.level = gap.level;
    if (gap.fault != Fault::none) stop(gap.fault, search);
    return gap.fault == Fault::none;
  }

  void stop(Fault fault, Search& search) {
    search.is_spent = true;
    if (fault == Fault::cut && !search.ends_file) return;
    file_.has_ended = fault == Fault::cut && !file_.is_in_stream && file_.bit == search.end_bit && file_.bit > 0;
    if (!file_.has_ended) note_damage(fault, file_.bit);
  }

  void note_damage(Fault fault, std::uint64_t bit) {
    file_.damage.emplace(bit / 8, cause_of(fault, bit / 8), fault == Fault::no_stream && bit > 0);
  }

  /// Returns the bytes of the blocks that it has written and found sound.
  std::size_t write_pending(std::span<char> output, StreamHandle stream) {
    // The GPU holds what it writes to the host, so one write must not be of any size.
    const std::size_t most_bytes = decoder_->batch_blocks() * typical_text_bytes + most_block_text_bytes;
    std::size_t written = 0;
    while (true) {
      std::vector<Placement> placements;
      std::size_t size = 0;
      for (const Pending& pending : file_.pending) {
        if (size + pending.text_bytes > std::min(most_bytes, output.size() - written)) break;
        placements.push_back({pending.block, size});
        size += pending.text_bytes;
      }
      if (placements.empty()) return written;
      for (const std::uint32_t crc : decoder_->write(placements, output.subspan(written, size), stream)) {
        if (crc != file_.pending.front().crc) {
          note_damage(Fault::block_crc, file_.pending.front().first_bit);
          file_.pending.clear();
          return written;
        }
        written += file_.pending.front().text_bytes;
        file_.pending.pop_front();
      }
    }
  }

  std::unique_ptr<BlockDecoder> decoder_;
  File file_;
};

}  // namespace

Damage::Damage(std::uint64_t at, const std::string& cause, bool is_trailing)
    : InputError(fmt::format("cannot unpack past byte {}: {}", at, cause)),
      offset(at),
      follows_last_stream(is_trailing) {}

std::string Engine::decompress(std::span<const std::byte> file) {
  HostArray<char> text;
  std::size_t size = 0;
  for (restart(); !has_ended();) {
    text.resize(2 * size + most_block_text_bytes);
    const Progress progress = step(file, true, std::span(text).subspan(size));
    file = file.subspan(progress.consumed);
    size += progress.produced;
  }
  return {text.data(), size};
}

std::size_t Engine::decompress(std::span<const std::byte> file, std::span<char> output, StreamHandle stream) {
  std::size_t size = 0;
  for (restart(); !has_ended();) {
    const Progress progress = step(file, true, output.subspan(size), stream);
    if (progress.consumed + progress.produced == 0 && !has_ended())
      throw InputError(fmt::format("the text does not fit into {} bytes", output.size()));
    file = file.subspan(progress.consumed);
    size += progress.produced;
  }
  return size;
}

std::unique_ptr<Engine> make_engine_on(std::unique_ptr<BlockDecoder> decoder) {
  return std::make_unique<ChainedEngine>(std::move(decoder));
}

std::unique_ptr<Engine> make_engine(const Options& options) {
  constexpr std::size_t most_batch_blocks = 1 << 16;
  if (options.backend == Backend::mpi) throw InputError("bzip2 has no mpi backend");
  if (options.threads < 0) throw InputError("the number of threads cannot be negative");
  if (options.batch_blocks > most_batch_blocks)
    throw InputError(fmt::format("a batch has at most {} blocks", most_batch_blocks));
  if (options.backend == Backend::cuda) return make_engine_on(make_cuda_decoder(options.batch_blocks));
  const int threads = options.backend == Backend::seq ? 1 : options.threads > 0 ? options.threads : usable_threads();
  return make_engine_on(make_cpu_decoder(threads, options.batch_blocks));
}

bool ends_like_a_stream(std::span<const std::byte> bytes) {
  const Window window{reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
  constexpr std::uint64_t mark_and_crc = mark_bits + 32;
  for (std::uint64_t padding = 0; padding < 8 && padding + mark_and_crc <= window.bits(); ++padding) {
    BitReader reader(window, window.bits() - padding - mark_and_crc);
    if (read_mark(reader) == end_mark) return true;
  }
  return false;
}

}  // namespace breakeven::bzip2
