#include <fmt/format.h>
#include <unistd.h>

#include "datasets/dictionary_arguments.hpp"
#include "datasets/flags.hpp"
#include "datasets/formats/texts.hpp"
#include "datasets/rank_shares.hpp"
#include "harness/os/size_on_disk.hpp"
#include "harness/tool/flags.hpp"
#include "harness/tool/job_progress.hpp"
#include "harness/tool/notes.hpp"
#include "impls/segment/chunker.hpp"
#include "impls/segment/cluster.hpp"
#include "impls/segment/compiler.hpp"
#include "impls/segment/core/backends.hpp"
#include "impls/segment/tool/command.hpp"
#include "impls/segment/tool/folder.hpp"
#include "impls/segment/tool/lines.hpp"
#include "impls/segment/tool/score.hpp"

namespace breakeven::segment {
namespace {

/// A line that is longer than this is cut where no word reaches over.
constexpr std::size_t long_line_bytes = std::size_t{1} << 20;
constexpr std::size_t paper_text_bytes = std::size_t{16} << 10;

/// Groups lines into texts, which the paper's variants share out.
Texts as_texts(std::string_view chunk, std::vector<std::uint64_t>& ends) {
  ends.clear();
  for (std::size_t end = 0; end < chunk.size(); ends.push_back(end))
    end = std::min(chunk.find('\n', end + paper_text_bytes), chunk.size() - 1) + 1;
  return {chunk, ends};
}

/// Counts take little room, so their batches may be the largest. Words that are printed take more room than their text,
/// and many times more under `full` or with the paper's buffers.
datasets::BatchSizes batch_sizes(const Options& options, bool counts, bool expects_gpu) {
  datasets::BatchSizes sizes = expects_gpu ? datasets::gpu_batches : datasets::cpu_batches(threads_of(options));
  const bool is_roomy = options.method == Method::paper || (!counts && options.rules.match == Algorithm::full);
  sizes.most = std::min(2 * sizes.most, std::size_t{is_roomy ? 8U : counts ? 128U : 32U} << 20);
  sizes.first = std::min(sizes.first, sizes.most);
  return sizes;
}

std::string lines_of(const std::vector<WordCount>& counts) {
  const Phase phase(tool_phases::format);
  std::string lines;
  for (const auto& [word, count] : counts)
    lines.append(word).append(1, '\t').append(fmt::format_int(count).c_str()).push_back('\n');
  return lines;
}

class SegmentTool final : public Command {
 public:
  Usage usage() override {
    Usage usage{.name = "segment",
                .summary = "Cut Chinese text into the words of a dictionary, count them, or score them",
                .example =
                    "breakeven segment --dict words.txt news.txt\n"
                    "  breakeven segment --dict words.txt --count corpus/\n"
                    "  breakeven segment --dict words.txt corpus/ --out words/\n"
                    "  breakeven segment --dict words.txt --gold gold.txt test.txt",
                .options = lists_.options("A list", true),
                .is_tool = true};
    usage.options.insert(usage.options.end(),
                         {{"TEXT", &paths_, "Files, folders or archives (default: standard input, which is also -)"},
                          {"--match", &match_, "longest, shortest or full", "NAME"},
                          {"--dictionary-only", &dictionary_only_, "Do not keep runs of letters and digits together"},
                          {"--count", &counts_, "Print each word, a tab and its count, the commonest first"},
                          {"--gold", &gold_, "Print recall, precision and F against this segmented text", "FILE"},
                          {"--out", &out_, "A folder that gets each file's words, in a file of the same name", "DIR"}});
    engine_flags_.add_to(usage.options);
    input_.insert_before("--backend", usage.options);
    return usage;
  }

  int run() override {
    if (engine_flags_.given_backend() == Backend::mpi) {
      ToolRank::run([this](const ToolRank& rank) { count_on(rank); });
      return exit_code::done;
    }
    read_options();
    engine_flags_.apply_to_input();
    // With --out each file is a batch of its own, and under `full`, printing takes the time.
    const bool suits_gpu = counts_ || (out_.empty() && gold_.empty() && options_.rules.match != Algorithm::full);
    const auto gpu_input_bytes = [&] { return suits_gpu ? size_on_disk(paths_) : 0; };
    sizes_ = batch_sizes(options_, counts_, engine_flags_.tries_gpu(gpu_input_bytes));
    std::optional<WordsFolder> folder;
    if (!out_.empty()) folder.emplace(out_, texts(), format_.encoding, format_.splits_files());

    Background worker(threads_);
    worker.start([&] { options_.backend = engine_flags_.choose_backend(gpu_input_bytes); });
    dictionary_ = datasets::load_dictionary(lists_.read(), Compiler{options_.rules});
    if (!gold_.empty()) {
      score(worker);
    } else if (counts_) {
      count(worker);
    } else {
      folder ? write_words(worker, *folder) : print_words(worker);
    }
    if (options_.backend == Backend::cuda) use_gpu(engine_flags_.device());  // this thread destroys the engine
    return exit_code::done;
  }

 private:
  using Read = std::function<void(datasets::DocumentReader&)>;

  void count_on(const ToolRank& rank) {
    rank.together([&] {
      read_options();
      if (!counts_) throw InputError("--backend mpi is for --count; to cut files on several hosts, give each its own");
    });
    const ToolRank::Engine own = rank.choose_engine(engine_flags_);
    options_.backend = own.backend;
    options_.threads = threads_ = own.threads;
    sizes_ = batch_sizes(options_, true, own.backend == Backend::cuda);
    rank.together([&] {
      dictionary_ = datasets::load_dictionary(lists_.read(), Compiler{options_.rules});
      engine();
    });
    Background worker(threads_);
    if (own.backend == Backend::cuda) worker.start([&] { use_gpu(own.device); });
    Tally tally(*dictionary_);
    const auto read = [&](datasets::DocumentReader& reader) {
      datasets::read_share(rank, texts(), reader, worker);
      rank.tell_once(std::exchange(reader.notes, {}));
    };
    read_chunks(worker, read, [&](Texts chunk) {
      rank.check_for_stop();
      engine().add_counts(chunk, tally);
    });
    engine().finish_counts(tally);
    const std::vector<WordCount> counts = merge_counts(tally, rank.world());
    rank.together([&] { print_now(lines_of(counts)); });
  }

  void read_options() {
    format_ = {.table = input_.column_format(), .encoding = input_.encoding(), .is_running_text = true};
    options_ = {.backend = engine_flags_.given_backend(),
                .method = engine_flags_.method<Method>(),
                .threads = engine_flags_.threads(),
                .rules = {parse_enum<Algorithm>("value of --match", match_, algorithm_names), dictionary_only_}};
    threads_ = threads_of(options_);
    if (counts_ && !gold_.empty()) throw InputError("--count and --gold print different things: give one of them");
    if (!out_.empty() && (counts_ || !gold_.empty()))
      throw InputError("--out is for the words themselves; redirect what --count or --gold prints");
    Names inputs = gold_.empty() ? texts() : paths_;
    inputs.push_back(gold_);
    lists_.check(inputs);
    if (gold_ == "-" && contains(paths_, "-"))
      throw InputError("standard input can be read only once: name a file for the text or for --gold");
  }

  /// It is made on first use, so that reading need not wait for the GPU's context.
  Engine& engine() {
    if (!engine_) engine_ = make_engine(*dictionary_, options_);
    return *engine_;
  }

  Names texts() const { return paths_.empty() ? Names{"-"} : paths_; }

  JobProgress progress(bool prints) const {
    return JobProgress([this] { return size_on_disk(paths_); }, prints);
  }

  /// Calls `take` on the worker's thread for each chunk of what `read` reads. The lines before a fault are taken too.
  void read_chunks(Background& worker, const Read& read, const std::function<void(Texts)>& take) {
    std::vector<std::uint64_t> ends;
    Chunker chunker(*dictionary_, long_line_bytes, [&](std::string_view chunk) {
      take(options_.method == Method::paper ? as_texts(chunk, ends) : Texts{chunk});
    });
    datasets::Batches batches(worker, sizes_, [&](datasets::Batch& batch) {
      if (options_.backend == Backend::cuda) batches.pin(batch);
      chunker.add(batch.view());
      if (batch.view().ends_with('\n')) chunker.finish();
    });
    datasets::DocumentReader reader(format_, threads_, batches);
    read(reader);
    batches.release();
    tell(reader.notes);
  }

  void read_chunks(Background& worker, const std::function<void(Texts)>& take) {
    read_chunks(
        worker, [&](datasets::DocumentReader& reader) { reader.read(texts()); }, take);
  }

  void count(Background& worker) {
    Tally tally(*dictionary_);
    {
      const JobProgress shown = progress(false);
      read_chunks(worker, [&](Texts chunk) { engine().add_counts(chunk, tally); });
      if (engine_) engine_->finish_counts(tally);
    }
    print_now(lines_of(tally.sorted()));
  }

  void print_words(Background& worker) {
    const JobProgress shown = progress(true);
    LineWriter writer(threads_, print_now);
    read_chunks(worker, [&](Texts chunk) { writer.add(chunk.bytes, engine().segment(chunk)); });
    writer.finish();
  }

  void write_words(Background& worker, WordsFolder& folder) {
    const JobProgress shown = progress(false);
    LineWriter writer(threads_, [&](std::string_view text) { folder.write(text); });
    const auto read = [&](datasets::DocumentReader& reader) {
      for (const WordsFolder::File& file : folder.files()) {
        folder.open(file);
        reader.read(file.input);
        writer.finish();
      }
    };
    read_chunks(worker, read, [&](Texts chunk) { writer.add(chunk.bytes, engine().segment(chunk)); });
    folder.commit();
  }

  /// With no text named and none piped in, the gold file's own is cut.
  void score(Background& worker) {
    Names notes;
    Scorer scorer(gold_, datasets::read_texts({gold_}, format_.encoding, notes));
    tell(notes);
    if (contains(paths_, gold_)) tell({"the text is the gold file, whose spaces give the answer away; leave it out"});
    const auto take = [&](Texts chunk) { scorer.add(chunk.bytes, engine().segment(chunk)); };
    if (!paths_.empty() || isatty(STDIN_FILENO) == 0) read_chunks(worker, take);
    worker.wait();
    std::vector<std::uint64_t> ends;
    if (paths_.empty() && !scorer.has_text()) {
      worker.start([&] { take(as_texts(scorer.unsegmented(), ends)); });
      worker.wait();
    }
    print(scorer.report());
  }

  Names paths_;
  datasets::DictionaryArguments lists_;
  std::string match_ = "longest";
  bool dictionary_only_ = false;
  bool counts_ = false;
  std::string gold_;
  std::string out_;
  datasets::InputFlags input_{datasets::InputFlags::Kind::column};
  EngineFlags engine_flags_{
      {.gpu_from = 0x1p31, .gpu_condition = " to count, or to print words that do not overlap", .has_mpi = true}};

  datasets::DocumentFormat format_;
  datasets::BatchSizes sizes_;
  int threads_ = 1;
  /// The worker's first job sets the backend.
  Options options_;
  std::optional<Dictionary> dictionary_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace

std::unique_ptr<Command> make_tool() { return std::make_unique<SegmentTool>(); }

}  // namespace breakeven::segment
