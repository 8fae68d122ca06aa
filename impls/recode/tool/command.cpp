#include <fmt/format.h>

#include "datasets/flags.hpp"
#include "datasets/formats/raw_words.hpp"
#include "datasets/formats/tables/value_column.hpp"
#include "datasets/io/decompress.hpp"
#include "datasets/io/input.hpp"
#include "harness/os/overwriting.hpp"
#include "harness/runtime/host_buffer.hpp"
#include "harness/tool/flags.hpp"
#include "harness/tool/notes.hpp"
#include "harness/tool/output_folder.hpp"
#include "impls/recode/merge.hpp"
#include "impls/recode/recode.hpp"
#include "impls/recode/tool/command.hpp"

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

OutputRules merge_rules() {
  const Names names{"references.txt", "dictionary.txt"};
  const auto is_own = [names](const fs::path& folder) {
    constexpr std::size_t sample_bytes = 64;
    const std::string references = start_of_file(folder / "references.txt", sample_bytes);
    const bool has_both =
        std::ranges::all_of(names, [&](const std::string& name) { return fs::exists(folder / name); });
    return (has_both && references.find_first_not_of("0123456789\n") == std::string::npos) || holds_only(folder, names);
  };
  return {names, is_own};
}

class RecodeTool final : public Command {
 public:
  Usage usage() override {
    Usage usage{"recode",
                "Merge a delta into a dictionary-encoded column, or recode a raw array",
                "breakeven recode main.csv delta.csv --column city --out merged\n"
                "  breakeven recode --map map.u32 column.u32 --out recoded.u32",
                {{"files", &files_, "MAIN and DELTA; with --map, the one raw column", "FILE", true},
                 {"--out", &out_, "A folder for dictionary.txt and references.txt; with --map, a file", "PATH", true},
                 {"--map", &map_, "Recode raw little-endian 32-bit words through this map", "FILE"},
                 {"--bits", &bits_, "With --map: bits in each packed input reference (default: 32)", "N"},
                 {"--out-bits", &out_bits_, "With --map: bits in each output reference (default: as the input)", "N"},
                 {"--count", &count_, "With --bits: how many references the column holds", "N"}}};
    engine_.add_to(usage.options);
    input_.insert_before("--map", usage.options);
    return usage;
  }

  int run() override {
    const bool raw = !map_.empty();
    if (files_.size() != (raw ? 1 : 2)) {
      throw InputError(raw ? "with --map, give one column file" : "give two files, MAIN and DELTA, or a --map");
    }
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
    options_.backend = engine_.choose_backend();
  }

  /// Never cuda unasked: creating its context takes longer than the CPU needs for gigabytes.
  std::unique_ptr<Engine> engine_for(std::size_t references) {
    if (!engine_.has_backend()) options_.backend = references < least_for_threads ? Backend::seq : Backend::omp;
    return make_engine(options_);
  }

  void merge_delta() {
    const OutputRules rules = merge_rules();
    for (const std::string& name : rules.names) refuse_joining(fs::path(out_) / name, files_);
    OutputFolder folder(out_, rules);
    const datasets::ColumnFormat format = input_.column_format();
    const datasets::Encoding encoding = input_.encoding();
    datasets::require_readable(files_);
    Names notes;
    const auto text_of = [&](const std::string& path) {
      datasets::TextReader text = datasets::open_text(path, encoding, notes);
      if (format.column.empty() && contains(Names{".csv", ".tsv", ".jsonl"}, datasets::format_extension(text.name())))
        notes.push_back(text.name() + ": no column was named, so each whole line is one value");
      return text;
    };
    // One reader takes both, so that DELTA is read by MAIN's rules.
    datasets::ColumnReader reader(format, engine_.threads(), notes);
    const datasets::ValueColumn main_rows(reader, text_of(files_[0]), notes);
    const datasets::ValueColumn delta_rows(reader, text_of(files_[1]), notes);
    tell(notes);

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

    folder.write("dictionary.txt", [&](AtomicFile& file) { write_lines(file, merged.dictionary); });
    folder.write("references.txt", [&](AtomicFile& file) {
      write_lines(file, main.references);
      write_lines(file, delta.references);
    });
    folder.commit();
    fmt::print("{} + {} rows, {} distinct values ({} new), recoded on {} {}: {}\n", main.references.size(),
               delta.references.size(), merged.dictionary.size(), merged.dictionary.size() - main.dictionary.size(),
               name_of(options_.backend), engine_.variant(), out_);
  }

  void recode_raw() {
    refuse_overwriting(out_, {map_, files_[0]});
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
    const HostBuffer recoded(packed_words(std::min(most, raw_chunk), out_bits) * sizeof(std::uint32_t), 1);
    std::size_t done = 0;
    while (done < most) {
      const std::size_t wanted = std::min(raw_chunk, most - done);
      const std::size_t words = column.read(source.as<std::uint32_t>().first(packed_words(wanted, bits)), threads);
      const Destination chunk{recoded.as<std::uint32_t>().data(), std::min(wanted, words * 32 / bits), out_bits};
      if (chunk.size < wanted) require_words(column.words_read());
      if (chunk.size == 0) break;
      try {
        engine->recode({source.as<const std::uint32_t>().data(), chunk.size, bits}, chunk, done);
      } catch (const ReferenceError& error) {
        throw InputError(fmt::format("{}: offset {}: {}", column.name(), error.position() * bits / 8, error.what()));
      }
      output.write(chunk.bytes());
      done += chunk.size;
    }
    // Only at its end does a pipe show its length, and a compressed file its checksum.
    while (!column.size() && !column.read_up_to(raw_chunk).empty()) continue;
    require_words(column.words_read());
    output.commit();
    // The output may be a pipe or standard output, which the summary must stay out of.
    const bool has_own_file = fs::is_regular_file(out_) && !is_standard_output(out_);
    fmt::print(has_own_file ? stdout : stderr, "{} references recoded on {} {}: {}\n", done, name_of(options_.backend),
               engine_.variant(), out_);
  }

  Names files_;
  std::string out_;
  datasets::InputFlags input_{datasets::InputFlags::Kind::column};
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
