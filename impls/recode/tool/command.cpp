#include <fmt/format.h>

#include "datasets/flags.hpp"
#include "datasets/formats/raw_words.hpp"
#include "harness/os/overwriting.hpp"
#include "harness/os/size_on_disk.hpp"
#include "harness/runtime/host/background.hpp"
#include "harness/runtime/host_buffer.hpp"
#include "harness/tool/flags.hpp"
#include "harness/tool/job_progress.hpp"
#include "harness/tool/notes.hpp"
#include "impls/recode/tool/command.hpp"
#include "impls/recode/tool/merge.hpp"

namespace breakeven::recode {
namespace {

namespace fs = std::filesystem;

// Below this many references, starting threads takes longer than the work.
constexpr std::size_t least_for_threads = std::size_t{1} << 20;
// A raw column is recoded and written this many references at a time, whatever its size.
constexpr std::size_t raw_chunk = std::size_t{1} << 24;

class RecodeTool final : public Command {
 public:
  Usage usage() override {
    Usage usage{
        "recode",
        "Merge deltas into a dictionary-encoded column, or recode a raw array",
        "breakeven recode main.csv delta.csv --column city --out merged\n"
        "  breakeven recode merged monday.csv tuesday.csv --column city --out merged\n"
        "  breakeven recode --map map.u32 column.u32 --out recoded.u32",
        {{"files", &files_, "MAIN, which may be an earlier output, and any deltas; with --map, one raw column", "FILE",
          true},
         {"--out", &out_, "A folder for the dictionary and the references; with --map, a file", "PATH", true},
         {"--numeric", &is_numeric_, "Sort the values as numbers (default: as MAIN is, or else by their bytes)"},
         {"--references", &references_, "Keep them as text or binary (default: as MAIN does, or else text)", "NAME"},
         {"--map", &map_, "Recode raw little-endian 32-bit words through this map", "FILE"},
         {"--bits", &bits_, "With --map: bits in each packed input reference (default: 32)", "N"},
         {"--out-bits", &out_bits_, "With --map: bits in each output reference (default: as the input)", "N"},
         {"--count", &count_, "With --bits: how many references the column holds", "N"}}};
    usage.is_tool = true;
    engine_.add_to(usage.options);
    input_.insert_before("--map", usage.options);
    return usage;
  }

  int run() override {
    const bool raw = !map_.empty();
    if (raw && files_.size() != 1) throw InputError("with --map, give one column file");
    if (raw && (is_numeric_ || !references_.empty()))
      throw InputError("--numeric and --references are for a merge, not for --map");
    if (raw && !input_.first_given().empty())
      throw InputError(input_.first_given() + " is for text, and --map is for raw arrays");
    if (!raw && !(bits_ + out_bits_ + count_).empty()) throw InputError("--bits, --out-bits and --count need --map");
    if (out_.empty()) throw InputError("--out needs a path");
    read_engine_options();
    raw ? recode_raw() : merge_delta();
    return exit_code::done;
  }

 private:
  void read_engine_options() {
    options_.method = engine_.method<Method>();
    if (engine_.has_threads()) options_.threads = engine_.threads();
    options_.backend = engine_.given_backend();
    engine_.apply_to_input();
  }

  /// Never cuda unasked: creating its context takes longer than the CPU needs for gigabytes.
  std::unique_ptr<Engine> engine_for(std::size_t references) {
    if (!engine_.has_backend()) options_.backend = references < least_for_threads ? Backend::seq : Backend::omp;
    return make_engine(options_);
  }

  void merge_delta() {
    MergeRequest request{files_, out_, input_.column_format(), input_.encoding(), is_numeric_, {}, engine_.threads()};
    if (!references_.empty())
      request.is_binary = index_of("value of --references", references_, {"text", "binary"}) == 1;
    Background context(request.threads);
    context.start([this] { engine_.choose_backend(); });
    request.make_engine = [&](std::size_t references) {
      context.wait();
      if (options_.backend == Backend::cuda) use_gpu(engine_.device());
      return engine_for(references);
    };
    const std::string summary = merge_files(std::move(request));
    fmt::print("{} recoded on {} {}: {}\n", summary, name_of(options_.backend), engine_.variant(), out_);
  }

  void recode_raw() {
    engine_.choose_backend();
    refuse_overwriting(out_, {map_, files_[0]});
    for (const fs::path file : {map_, files_[0]}) {
      if (file.filename() == "main-map.txt" || file.filename() == "references.txt")
        throw InputError(file.string() +
                         ": it is text, and --map takes 32-bit words; a merge writes those with --references binary");
    }
    const int bits = bits_.empty() ? 32 : static_cast<int>(parse_count("--bits", bits_, 1, 32));
    const int out_bits = out_bits_.empty() ? bits : static_cast<int>(parse_count("--out-bits", out_bits_, 1, 32));
    if (bits < 32 && count_.empty()) throw InputError("--bits needs --count, as the last word may have spare bits");
    const std::size_t count = count_.empty() ? SIZE_MAX : parse_count("--count", count_, 0, 0x1p50);
    Names notes;
    const std::vector<std::uint32_t> map = datasets::RawWords(map_, notes).read_up_to();
    datasets::RawWords column(files_[0], notes);
    tell(notes);
    const auto require_words = [&](std::uint64_t words) {
      if (count_.empty() || words == packed_words(count, bits)) return;
      throw InputError(fmt::format("{}: {} references of {} bits take {} bytes, and it has {}", column.name(), count,
                                   bits, packed_words(count, bits) * sizeof(std::uint32_t),
                                   words * sizeof(std::uint32_t)));
    };
    if (column.size()) require_words(*column.size());
    const std::size_t most = count_.empty() ? column.size().value_or(SIZE_MAX) : count;
    const auto engine = engine_for(most);
    engine->set_map(map);

    AtomicFile output(out_);
    const int threads = engine_.threads();
    const HostBuffer source(packed_words(std::min(most, raw_chunk), bits) * sizeof(std::uint32_t), 1);
    // One half is written while the other is filled.
    const std::size_t half = packed_words(std::min(most, raw_chunk), out_bits);
    const HostBuffer recoded(2 * half * sizeof(std::uint32_t), 1);
    Background writer(threads);
    std::optional<JobProgress> progress(
        std::in_place,
        [this] {
          return size_on_disk(Names{map_, files_[0]});
        },
        is_standard_output(out_));
    std::size_t done = 0;
    for (std::size_t turn = 0; done < most; ++turn) {
      const std::size_t wanted = std::min(raw_chunk, most - done);
      const std::size_t words = column.read(source.as<std::uint32_t>().first(packed_words(wanted, bits)), threads);
      const Destination chunk{recoded.as<std::uint32_t>().data() + turn % 2 * half, std::min(wanted, words * 32 / bits),
                              out_bits};
      if (chunk.size < wanted) require_words(column.words_read());
      if (chunk.size == 0) break;
      try {
        engine->recode({source.as<const std::uint32_t>().data(), chunk.size, bits}, chunk, done);
      } catch (const ReferenceError& error) {
        throw InputError(fmt::format("{}: offset {}: {}", column.name(), error.position() * bits / 8, error.what()));
      }
      writer.start([&output, chunk] { output.write(chunk.bytes()); });
      done += chunk.size;
    }
    // Only at its end does a pipe show its length, and a compressed file its checksum.
    while (!column.size() && !column.read_up_to(raw_chunk).empty()) continue;
    require_words(column.words_read());
    writer.wait();
    output.commit();
    progress.reset();
    // The output may be a pipe or standard output, which the summary must stay out of.
    const bool has_own_file = fs::is_regular_file(out_) && !is_standard_output(out_);
    fmt::print(has_own_file ? stdout : stderr, "{} references recoded on {} {}: {}\n", done, name_of(options_.backend),
               engine_.variant(), out_);
  }

  Names files_;
  std::string out_;
  datasets::InputFlags input_{datasets::InputFlags::Kind::column};
  bool is_numeric_ = false;
  std::string references_;
  std::string map_;
  std::string bits_;
  std::string out_bits_;
  std::string count_;
  EngineFlags engine_{{.default_backend = "seq for a small column, else omp"}};
  Options options_;
};

}  // namespace

std::unique_ptr<Command> make_tool() { return std::make_unique<RecodeTool>(); }

}  // namespace breakeven::recode
