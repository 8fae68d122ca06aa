#include <fmt/format.h>
#include <unistd.h>

#include "datasets/flags.hpp"
#include "datasets/formats/batches.hpp"
#include "datasets/io/single_text.hpp"
#include "datasets/io/size_on_disk.hpp"
#include "harness/mpi/message.hpp"
#include "harness/mpi/ranks.hpp"
#include "harness/os/files.hpp"
#include "harness/runtime/gpu.hpp"
#include "harness/runtime/system.hpp"
#include "harness/tool/flags.hpp"
#include "harness/tool/job_progress.hpp"
#include "harness/tool/notes.hpp"
#include "impls/xml/cluster.hpp"
#include "impls/xml/core/prolog.hpp"
#include "impls/xml/core/text_input.hpp"
#include "impls/xml/tool/command.hpp"
#include "impls/xml/tool/dump.hpp"

namespace breakeven::xml {
namespace {

class XmlTool final : public Command {
 public:
  Usage usage() override {
    Usage usage{
        "xml",
        "Parse an XML document of any size: count its elements, list them, or print records or text from it",
        "breakeven xml dump.xml.bz2\n"
        "  breakeven xml dump.xml --select /mediawiki/page/title\n"
        "  breakeven xml dump.xml --records \"//page[ns='0']\" --field title=title --field text=revision/text\n"
        "  mpirun -n 4 breakeven xml map.osm --backend mpi",
        {{"FILE", &path_, "Plain, compressed, or alone in an archive (default: standard input, which is also -)"},
         {"--dump", &dumps_, "Print a line of JSON for each element"},
         {"--select", &selected_, "Print the text of each match of a path such as //title or //node/@id", "PATH"},
         {"--json", &as_json_, "Print each match as a JSON string"},
         {"--records", &records_, "Print a record for each element that a path such as //page[ns='0'] matches", "PATH"},
         {"--field", &fields_, "A field of each record, by a path from there, as in id=@id; may be repeated",
          "NAME=PATH"},
         {"--format", &record_format_, "For --records: jsonl (the default) or csv", "NAME"},
         {"--check", &asks_for_check_, "Reject whatever is not well-formed XML 1.0 (the default)"},
         {"--no-check", &skips_check_, "Parse more quickly: check only the tags, and what is printed"},
         {"--ranks-on", &ranks_on_, "For mpi: cpu, gpu, or auto, which is a GPU where there is one", "NAME"},
         {"--piece", &piece_, "The text to hold at a time (default: what suits the backend)", "SIZE"}}};
    usage.is_tool = true;
    engine_.add_to(usage.options);
    flags_.insert_before("--backend", usage.options);
    return usage;
  }

  int run() override {
    read_options();
    if (options_.backend != Backend::mpi) {
      if (environment("OMPI_COMM_WORLD_RANK") == "1") tell({"without --backend mpi, each rank parses its whole FILE"});
      progress_.emplace([this] { return datasets::size_on_disk(path_); }, printer_ != nullptr);
      engine_.choose_backend();
      input_.emplace(path_, encoding_);
      name_faults([&] { report(parse_here()); });
      return exit_code::done;
    }
    const World world;
    run_or_abort(world, [&] { name_faults([&] { parse_on(world); }); });
    if (refusal_) name_faults([&] { std::rethrow_exception(refusal_); });
    return exit_code::done;
  }

 private:
  void read_options() {
    options_ = {.backend = engine_.given_backend(),
                .method = engine_.method<Method>(),
                .threads = engine_.threads(),
                .piece_bytes = piece_.empty() ? 0 : parse_count("--piece", piece_, 1, 0x1p36),
                .checks = !skips_check_};
    encoding_ = flags_.encoding();
    engine_.apply_to_input();
    engine_.device();
    if (parse_enum<RanksOn>("value of --ranks-on", ranks_on_, ranks_on_names) != RanksOn::automatic &&
        options_.backend != Backend::mpi)
      throw InputError("--ranks-on needs --backend mpi");
    if (int{dumps_} + int{!selected_.empty()} + int{!records_.empty()} > 1)
      throw InputError("--dump, --select and --records print different things: give one of them");
    if (records_.empty() && (!fields_.empty() || !record_format_.empty()))
      throw InputError("--field and --format need --records");
    if (asks_for_check_ && skips_check_) throw InputError("give --check or --no-check, not both");
    if (selected_.size() + records_.size() > 1)
      throw InputError(records_.empty() ? "--select takes one path" : "--records takes one path");
    const bool as_csv = !record_format_.empty() && index_of("format", record_format_, {"jsonl", "csv"}) == 1;
    if (as_csv && as_json_) throw InputError("give --json or --format csv, not both");
    if (path_.empty() && isatty(STDIN_FILENO) != 0) throw InputError("name a FILE, or pipe a document in");
    if (path_.empty()) path_ = "-";
    const int threads = options_.thread_count();
    if (dumps_) printer_ = make_dump(threads);
    if (!selected_.empty())
      printer_ = make_query_printer(Query::of_text(selected_.front(), as_json_), print_now, threads);
    if (!records_.empty())
      printer_ = make_query_printer(Query::of_records(records_.front(), fields_, as_csv), print_now, threads);
  }

  void name_faults(const std::function<void()>& work) const {
    try {
      work();
    } catch (const SyntaxError& error) {
      // Only the first rank opens the input in this way.
      throw input_ ? error_in(*input_, error) : InputError(fmt::format("{}: {}", path_, error.what()));
    }
  }

  Visit visit() const {
    return printer_ ? Visit([this](const Part& part) { printer_->add(part); }) : Visit();
  }

  Summary parse_here() {
    Parser parser(options_);
    if (const auto source = plain_source(*input_, options_.thread_count())) return parser.stream(*source, visit());
    return parser.stream(read_ahead(feed_of(*input_)), visit());
  }

  /// Lets the feed run on, to decompress or convert, while another thread parses what it has given so far.
  Feed read_ahead(Feed feed) const {
    const int threads = options_.thread_count();
    if (threads == 1) return feed;
    const int gpu = options_.backend == Backend::cuda ? gpu::current() : -1;
    return [feed = std::move(feed), threads, gpu](const Take& take) {
      Background parser(threads);
      if (gpu >= 0) parser.start([gpu] { use_gpu(gpu); });
      datasets::Batches batches(parser, {.most = std::size_t{4} << 20},
                                [&](datasets::Batch& batch) { take(batch.view()); });
      try {
        feed([&](std::string_view bytes) { batches.append_bytes(bytes); });
      } catch (const InputError&) {
        batches.drain();
        throw;
      }
      batches.drain();
    };
  }

  /// Bad input lets all ranks end in order, because Open MPI's mpirun now and then hangs after MPI_Abort.
  template <class Error>
  void hold_back(const std::function<void()>& work) {
    try {
      work();
    } catch (const Error&) {
      refusal_ = std::current_exception();
    }
  }

  /// Opens the input. Zero if the ranks cannot share it out.
  std::uint64_t size_to_share() {
    input_.emplace(path_, encoding_);
    const std::optional<Source> source = input_->decoder.name() == path_ ? plain_source(*input_, 1) : std::nullopt;
    return source && !read_prolog(*source).needs_expanding() ? source->size : 0;
  }

  void parse_on(const World& world) {
    const bool is_first = world.rank() == 0;
    std::uint64_t size = 0;
    if (is_first) hold_back<InputError>([&] { size = size_to_share(); });
    size = broadcast(world, size);

    const bool is_master = is_first && options_.method == Method::paper && size > 0;
    const auto ranks_on = parse_enum<RanksOn>("", ranks_on_, ranks_on_names);
    const bool works = !is_master && (is_first || size > 0);
    const bool has_gpu = share_out_gpus(world, works ? ranks_on : RanksOn::cpu, engine_.device()).has_gpu;
    // mpirun decides how many cores work, unless it is told otherwise.
    if (!engine_.has_threads() && !is_master) options_.threads = 1;
    options_.backend = has_gpu ? Backend::cuda : options_.threads > 1 ? Backend::omp : Backend::seq;
    if (size == 0) {
      if (!is_first || refusal_) return;
      return hold_back<InputError>([&] {
        report(parse_here());
        tell({"rank 0 parsed alone: ranks share out only a plain file in UTF-8 that needs no replacing or expanding"});
      });
    }

    const Source source = file_source(datasets::open_regular_file(path_), options_.threads);
    if (source.size != size)
      throw InputError(fmt::format("{}: it has {} bytes here and {} for rank 0", path_, source.size, size));
    const auto cluster = make_cluster(world, options_);
    hold_back<SyntaxError>([&] {
      const Summary summary = printer_ ? cluster->visit(source, visit()) : cluster->parse(source, false);
      if (is_first) report(summary);
    });
  }

  void report(const Summary& summary) {
    if (printer_) printer_->finish();
    progress_.reset();
    if (!printer_) {
      print(fmt::format("{{\"elements\":{},\"attributes\":{},\"max_depth\":{}}}\n", summary.elements,
                        summary.attributes, summary.max_depth));
    }
    if (std::fflush(stdout) != 0) throw_file_error("standard output", "write");
    tell(input_->notes);
    if (summary.was_expanded)
      tell(
          {"the DTD declares entities, attribute defaults or attribute types, so one thread expanded the document "
           "first"});
    if (printer_) tell(printer_->notes());
  }

  std::string path_;
  datasets::InputFlags flags_{datasets::InputFlags::Kind::text};
  datasets::Encoding encoding_;
  std::optional<datasets::SingleText> input_;
  std::exception_ptr refusal_;
  bool dumps_ = false;
  Names selected_;
  bool as_json_ = false;
  Names records_;
  Names fields_;
  std::string record_format_;
  bool asks_for_check_ = false;
  bool skips_check_ = false;
  // Never cuda unasked: reading is what takes the time.
  EngineFlags engine_{{.has_mpi = true}};
  std::string ranks_on_ = "auto";
  std::string piece_;
  Options options_;
  std::unique_ptr<Printer> printer_;
  std::optional<JobProgress> progress_;
};

}  // namespace

std::unique_ptr<Command> make_tool() { return std::make_unique<XmlTool>(); }

}  // namespace breakeven::xml
