#include <fmt/format.h>
#include <unistd.h>

#include "datasets/flags.hpp"
#include "datasets/formats/dictionary.hpp"
#include "datasets/formats/texts.hpp"
#include "datasets/io/size_on_disk.hpp"
#include "harness/os/files.hpp"
#include "harness/runtime/error.hpp"
#include "harness/tool/flags.hpp"
#include "harness/tool/notes.hpp"
#include "impls/segment/chunker.hpp"
#include "impls/segment/core/backends.hpp"
#include "impls/segment/core/entries.hpp"
#include "impls/segment/tool/command.hpp"
#include "impls/segment/tool/lines.hpp"
#include "impls/segment/tool/score.hpp"

namespace breakeven::segment {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{8} << 20;
constexpr std::size_t paper_text_bytes = std::size_t{16} << 10;

/// Groups lines into texts, which the paper's variants share out.
Texts as_texts(std::string_view chunk, std::vector<std::uint64_t>& ends) {
  ends.clear();
  for (std::size_t end = 0; end < chunk.size(); ends.push_back(end))
    end = std::min(chunk.find('\n', end + paper_text_bytes), chunk.size() - 1) + 1;
  return {chunk, ends};
}

class SegmentTool final : public Command {
 public:
  Usage usage() override {
    Usage usage{
        "segment",
        "Cut Chinese text into the words of a dictionary, count them, or score them",
        "breakeven segment --dict words.txt news.txt\n"
        "  breakeven segment --dict words.txt --count corpus/\n"
        "  breakeven segment --dict words.txt --gold gold.txt test.txt",
        {{"TEXT", &paths_, "Files, folders or archives (default: standard input, which is also -)"},
         {"--dict", &dictionaries_, "A list with a word at the start of each line; may be repeated", "FILE", true},
         {"--match", &match_, "longest, shortest or full", "NAME"},
         {"--dictionary-only", &dictionary_only_, "Do not keep runs of letters and digits together"},
         {"--count", &counts_, "Print each word, a tab and its count, the commonest first"},
         {"--gold", &gold_, "Print recall, precision and F against this segmented text", "FILE"},
         {"--dict-encoding", &dictionary_encoding_, "The encoding of the word lists (default: UTF-8)", "NAME"}}};
    engine_.add_to(usage.options);
    input_.insert_before("--dict-encoding", usage.options);
    return usage;
  }

  int run() override {
    encoding_ = input_.encoding();
    const Options options = read_options();
    const Dictionary dictionary = read_dictionary();
    const auto engine = make_engine(dictionary, options);
    std::vector<std::uint64_t> ends;
    if (!gold_.empty()) {
      score(dictionary, *engine);
    } else if (counts_) {
      Tally tally(dictionary);
      read_chunks(dictionary, [&](std::string_view chunk) { tally += engine->count(as_texts(chunk, ends)); });
      for (const auto& [word, count] : tally.sorted()) print(fmt::format("{}\t{}\n", word, count));
    } else {
      LineWriter writer(threads_of(options), print);
      read_chunks(dictionary, [&](std::string_view chunk) {
        writer.add(chunk, engine->segment(as_texts(chunk, ends)));
        if (std::fflush(stdout) != 0) throw_file_error("standard output", "write");
      });
    }
    return exit_code::done;
  }

 private:
  Options read_options() const {
    Options options{.backend = engine_.given_backend(),
                    .method = engine_.method<Method>(),
                    .threads = engine_.threads(),
                    .rules = {parse_enum<Algorithm>("value of --match", match_, algorithm_names), dictionary_only_}};
    if (counts_ && !gold_.empty()) throw InputError("--count and --gold print different things: give one of them");
    const bool text_takes_input = contains(paths_, "-") || (paths_.empty() && gold_.empty());
    if (int{text_takes_input} + int{gold_ == "-"} + std::count(dictionaries_.begin(), dictionaries_.end(), "-") > 1)
      throw InputError("standard input can be read only once: name a file for the text or the dictionary");
    // Unless it counts, printing takes the time.
    options.backend = engine_.choose_backend([&] { return counts_ ? datasets::size_on_disk(paths_) : 0; });
    return options;
  }

  Dictionary read_dictionary() const {
    Names notes;
    const auto lists = datasets::read_word_lists(dictionaries_, dictionary_encoding_, notes);
    tell(notes);
    const datasets::DictionaryWords found = datasets::words_in(lists, word_of_entry);
    tell(found.notes);
    return Dictionary(found.words);
  }

  void read_chunks(const Dictionary& dictionary, const Chunker::Take& take) const {
    Chunker chunker(dictionary, chunk_bytes, take);
    datasets::TextVisitor visitor{.take = [&](std::string_view text) { chunker.add(text); }};
    if (!counts_) visitor.on_idle = [&] { chunker.flush(); };
    try {
      tell(datasets::stream_texts(paths_.empty() ? Names{"-"} : paths_, encoding_, visitor));
    } catch (const InputError&) {
      // The lines before a fault in the text are printed.
      if (gold_.empty() && !counts_) chunker.flush();
      throw;
    }
    chunker.finish();
  }

  /// With no text named and none piped in, the gold file's own is cut.
  void score(const Dictionary& dictionary, Engine& engine) const {
    Names notes;
    Scorer scorer(gold_, datasets::read_texts({gold_}, encoding_, notes));
    tell(notes);
    if (contains(paths_, gold_)) tell({"the text is the gold file, whose spaces give the answer away; leave it out"});
    std::vector<std::uint64_t> ends;
    const auto take = [&](std::string_view chunk) { scorer.add(chunk, engine.segment(as_texts(chunk, ends))); };
    if (!paths_.empty() || isatty(STDIN_FILENO) == 0) read_chunks(dictionary, take);
    if (paths_.empty() && !scorer.has_text()) take(scorer.unsegmented());
    print(scorer.report());
  }

  Names paths_;
  Names dictionaries_;
  std::string match_ = "longest";
  bool dictionary_only_ = false;
  bool counts_ = false;
  std::string gold_;
  datasets::InputFlags input_{datasets::InputFlags::Kind::text};
  datasets::Encoding encoding_;
  std::string dictionary_encoding_;
  EngineFlags engine_{{.gpu_from = 0x1p31, .gpu_condition = " to --count"}};
};

}  // namespace

std::unique_ptr<Command> make_tool() { return std::make_unique<SegmentTool>(); }

}  // namespace breakeven::segment
