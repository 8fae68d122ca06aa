#include <fmt/format.h>

#include "datasets/text_column.hpp"
#include "harness/runtime/host_buffer.hpp"
#include "harness/runtime/overwriting.hpp"
#include "impls/recode/merge.hpp"
#include "impls/recode/raw_words.hpp"
#include "impls/recode/recode.hpp"
#include "impls/recode/workload.hpp"

namespace breakeven::recode {
namespace {

namespace fs = std::filesystem;

// Below this many references, starting threads takes longer than the work.
constexpr std::size_t least_for_threads = std::size_t{1} << 20;
// A raw column is recoded and written this many references at a time, whatever its size.
constexpr std::size_t raw_chunk = std::size_t{1} << 24;

template <class Values>
void write_lines(AtomicFile& file, const Values& values) {
  fmt::memory_buffer text;
  const auto flush = [&] {
    file.write(std::as_bytes(std::span(text.data(), text.size())));
    text.clear();
  };
  for (const auto& value : values) {
    fmt::format_to(fmt::appender(text), "{}", value);
    text.push_back('\n');
    if (text.size() > 1 << 20) flush();
  }
  flush();
}

class RecodeTool final : public Command {
 public:
  Usage usage() override {
    return {"recode",
            "Merge a delta into a dictionary-encoded column, or recode a raw array",
            "breakeven recode main.csv delta.csv --column city --out merged\n"
            "  breakeven recode --map map.u32 column.u32 --out recoded.u32",
            {{"files", &files_, "MAIN and DELTA; with --map, the one raw column", "FILE", true},
             {"--out", &out_, "A folder for dictionary.txt and references.txt; with --map, a file", "PATH", true},
             {"--column", &format_.column, "A table's column: a name (with a header) or a number from 1 (without)",
              "COLUMN"},
             {"--separator", &format_.separator, "The table's separator, or 'tab' (default: detected)", "CHARACTER"},
             {"--encoding", &format_.encoding, "The text's encoding, as iconv names it (default: detected)", "NAME"},
             {"--map", &map_, "Recode raw little-endian 32-bit words through this map", "FILE"},
             {"--bits", &bits_, "With --map: bits in each packed input reference (default: 32)", "N"},
             {"--out-bits", &out_bits_, "With --map: bits in each output reference (default: as the input)", "N"},
             {"--count", &count_, "With --bits: how many references the column holds", "N"},
             backend_option(),
             {"--variant", &variant_, "tuned or paper", "NAME"},
             threads_option(threads_),
             device_option(device_)}};
  }

  int run() override {
    const bool raw = !map_.empty();
    if (files_.size() != (raw ? 1 : 2)) {
      throw InputError(raw ? "with --map, give one column file" : "give two files, MAIN and DELTA, or a --map");
    }
    if (raw && !(format_.column + format_.separator + format_.encoding).empty()) {
      throw InputError("--column, --separator and --encoding are for text, and --map is for raw arrays");
    }
    if (!raw && !(bits_ + out_bits_ + count_).empty()) throw InputError("--bits, --out-bits and --count need --map");
    if (!format_.separator.empty() && format_.column.empty()) throw InputError("--separator needs --column");
    if (out_.empty()) throw InputError("--out needs a path");
    read_engine_options();
    raw ? recode_raw() : merge_delta();
    return exit_code::done;
  }

 private:
  Option backend_option() {
    Option option = backend_.option();
    option.help = "seq, omp or cuda (default: seq for a small column, else omp)";
    return option;
  }

  void read_engine_options() {
    options_.method = parse_enum<Method>("variant", variant_, Names{"paper", "tuned"});
    if (!threads_.empty()) options_.threads = parse_threads(threads_);
    options_.backend = backend_.choose(parse_device(device_));
  }

  /// Never cuda unasked: creating its context takes longer than the CPU needs for gigabytes.
  std::unique_ptr<Engine> engine_for(std::size_t references) {
    if (!backend_.is_given()) options_.backend = references < least_for_threads ? Backend::seq : Backend::omp;
    return make_engine(options_);
  }

  void merge_delta() {
    const fs::path dictionary_path = fs::path(out_) / "dictionary.txt";
    const fs::path references_path = fs::path(out_) / "references.txt";
    for (const fs::path& path : {dictionary_path, references_path}) refuse_overwriting(path, files_);
    const datasets::TextColumn main_rows(files_[0], format_);
    const datasets::TextColumn delta_rows(files_[1], format_);
    for (const Names& notes : {main_rows.notes(), delta_rows.notes()}) {
      tell(notes);
    }

    EncodedColumn main = encode(main_rows.values());
    EncodedColumn delta = encode(delta_rows.values());
    const MergedDictionary merged = merge(main.dictionary, delta.dictionary);
    const auto engine = engine_for(main.references.size());
    const auto recode_in_place = [&](std::vector<std::uint32_t>& references, Map map) {
      engine->set_map(map);
      engine->recode({references.data(), references.size()}, {references.data(), references.size()});
    };
    recode_in_place(main.references, merged.main_map);
    recode_in_place(delta.references, merged.delta_map);

    make_folder(out_);
    AtomicFile dictionary(dictionary_path);
    AtomicFile references(references_path);
    write_lines(dictionary, merged.dictionary);
    write_lines(references, main.references);
    write_lines(references, delta.references);
    references.flush();
    dictionary.commit();
    references.commit();
    fmt::print("{} + {} rows, {} distinct values ({} new), recoded on {} {}: {}\n", main.references.size(),
               delta.references.size(), merged.dictionary.size(), merged.dictionary.size() - main.dictionary.size(),
               name_of(options_.backend), variant_, out_);
  }

  Source raw_source(const RawWords& file) const {
    const int bits = bits_.empty() ? 32 : static_cast<int>(parse_count("--bits", bits_, 1, 32));
    if (bits < 32 && count_.empty()) throw InputError("--bits needs --count, as the last word may have spare bits");
    const Source source{file.words().data(),
                        count_.empty() ? file.words().size() : parse_count("--count", count_, 0, 0x1p50), bits};
    if (source.word_count() != file.words().size()) {
      throw InputError(fmt::format("{}: {} references of {} bits take {} bytes, and it has {}", files_[0], source.size,
                                   bits, source.bytes().size(), file.words().size_bytes()));
    }
    return source;
  }

  void recode_raw() {
    refuse_overwriting(out_, {map_, files_[0]});
    const RawWords map(map_);
    const RawWords column(files_[0]);
    const Source source = raw_source(column);
    const int out_bits =
        out_bits_.empty() ? source.bits : static_cast<int>(parse_count("--out-bits", out_bits_, 1, 32));
    const auto engine = engine_for(source.size);
    engine->set_map(map.words());

    AtomicFile output(out_);
    const HostBuffer buffer(packed_words(std::min(source.size, raw_chunk), out_bits) * sizeof(std::uint32_t), 1);
    for (std::size_t first = 0; first < source.size; first += raw_chunk) {
      const Destination chunk{buffer.as<std::uint32_t>().data(), std::min(raw_chunk, source.size - first), out_bits};
      try {
        engine->recode(source.slice(first, chunk.size), chunk, first);
      } catch (const ReferenceError& error) {
        throw InputError(fmt::format("{}: offset {}: {}", files_[0], error.position() * source.bits / 8, error.what()));
      }
      output.write(chunk.bytes());
    }
    output.commit();
    // The output may be a pipe, which the summary must stay out of.
    fmt::print(fs::is_regular_file(out_) ? stdout : stderr, "{} references recoded on {} {}: {}\n", source.size,
               name_of(options_.backend), variant_, out_);
  }

  Names files_;
  std::string out_;
  datasets::ColumnFormat format_;
  std::string map_;
  std::string bits_;
  std::string out_bits_;
  std::string count_;
  BackendOption backend_;
  std::string variant_ = "tuned";
  std::string threads_;
  std::string device_ = "0";
  Options options_;
};

}  // namespace

std::unique_ptr<Command> make_tool() { return std::make_unique<RecodeTool>(); }

}  // namespace breakeven::recode
