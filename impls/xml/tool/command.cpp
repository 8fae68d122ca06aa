#include <fmt/format.h>
#include <unistd.h>

#include "datasets/flags.hpp"
#include "harness/mpi/message.hpp"
#include "harness/os/files.hpp"
#include "harness/os/size_on_disk.hpp"
#include "harness/tool/flags.hpp"
#include "harness/tool/job_progress.hpp"
#include "harness/tool/notes.hpp"
#include "impls/xml/cluster.hpp"
#include "impls/xml/core/text_input.hpp"
#include "impls/xml/tool/command.hpp"
#include "impls/xml/tool/dump.hpp"
#include "impls/xml/tool/input.hpp"
#include "impls/xml/tool/record_parts.hpp"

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
        {{"FILE", &paths_,
          "Plain, compressed, or alone in an archive (default: standard input, which is also -); with --out, any "
          "number"},
         {"--dump", &dumps_, "Print a line of JSON for each element"},
         {"--select", &selected_, "Print the text of each match of a path such as //title or //node/@id", "PATH"},
         {"--json", &as_json_, "Print each match as a JSON string"},
         {"--records", &records_, "Print a record for each element that a path such as //page[ns='0'] matches", "PATH"},
         {"--field", &fields_, "A field of each record, by a path from there, as in id=@id; may be repeated",
          "NAME=PATH"},
         {"--format", &record_format_, "For --records: jsonl (the default) or csv", "NAME"},
         {"--out", &out_, "For --records: a folder that gets them, in a part for each rank", "DIR"},
         {"--check", &asks_for_check_, "Reject whatever is not well-formed XML 1.0 (the default)"},
         {"--no-check", &skips_check_, "Parse more quickly: check only the tags, and what is printed"},
         {"--piece", &piece_, "The text to hold at a time (default: what suits the backend)", "SIZE"}}};
    usage.is_tool = true;
    engine_.add_to(usage.options);
    flags_.insert_before("--backend", usage.options);
    return usage;
  }

  int run() override {
    if (engine_.given_backend() == Backend::mpi) {
      name_faults([this] { ToolRank::run([this](const ToolRank& rank) { run_on(rank); }); });
      return exit_code::done;
    }
    read_options();
    progress_.emplace([this] { return size_on_disk(paths_); }, printer_ != nullptr);
    engine_.choose_backend();
    if (!out_.empty()) {
      write_record_parts({paths_, encoding_, records_query(), options_, out_}, nullptr);
    } else if (const auto summary = parse_where_decoded()) {
      report(*summary);
    } else {
      input_.emplace(path(), encoding_);
      name_faults([&] { report(parse_here()); });
    }
    return exit_code::done;
  }

 private:
  const std::string& path() const { return paths_.front(); }

  bool is_csv() const { return !record_format_.empty() && index_of("format", record_format_, {"jsonl", "csv"}) == 1; }
  Query records_query() const { return Query::of_records(records_.front(), fields_, is_csv()); }

  void read_options() {
    options_ = {.backend = engine_.given_backend(),
                .method = engine_.method<Method>(),
                .threads = engine_.threads(),
                .piece_bytes = piece_.empty() ? 0 : parse_count("--piece", piece_, 1, 0x1p36),
                .checks = !skips_check_};
    encoding_ = flags_.encoding();
    engine_.apply_to_input();
    engine_.device();
    if (int{dumps_} + int{!selected_.empty()} + int{!records_.empty()} > 1)
      throw InputError("--dump, --select and --records print different things: give one of them");
    if (records_.empty() && (!fields_.empty() || !record_format_.empty()))
      throw InputError("--field and --format need --records");
    if (records_.empty() && !out_.empty()) throw InputError("--out needs --records; redirect anything else");
    if (paths_.size() > 1 && out_.empty()) throw InputError("name one FILE, or give --records and --out for several");
    if (asks_for_check_ && skips_check_) throw InputError("give --check or --no-check, not both");
    if (selected_.size() + records_.size() > 1)
      throw InputError(records_.empty() ? "--select takes one path" : "--records takes one path");
    if (is_csv() && as_json_) throw InputError("give --json or --format csv, not both");
    if (paths_.empty() && isatty(STDIN_FILENO) != 0) throw InputError("name a FILE, or pipe a document in");
    if (paths_.empty()) paths_ = {"-"};
    const int threads = options_.thread_count();
    if (dumps_) printer_ = make_dump(threads);
    if (selected_.empty() && (records_.empty() || !out_.empty())) return;
    Query query = selected_.empty() ? records_query() : Query::of_text(selected_.front(), as_json_);
    names_with_text_ = query.names_with_text();
    printer_ = make_query_printer(std::move(query), print_now, threads);
  }

  void name_faults(const std::function<void()>& work) const {
    try {
      work();
    } catch (const SyntaxError& error) {
      // Only the first rank opens the input in this way.
      throw input_ ? error_in(*input_, error) : InputError(fmt::format("{}: {}", path(), error.what()));
    }
  }

  Visit visit() const {
    return printer_ ? Visit([this](const Part& part) { printer_->add(part); }) : Visit();
  }

  std::optional<Summary> parse_where_decoded() const {
    if (!printer_) return count_where_decoded(path(), encoding_, options_);
    if (dumps_) return std::nullopt;
    return query_where_decoded(path(), encoding_, options_, names_with_text_, visit());
  }

  Summary parse_here() {
    Parser parser(options_);
    return stream_text(parser, options_, *input_, visit());
  }

  void choose_engine(const ToolRank& rank, bool works, bool is_master = false) {
    const ToolRank::Engine own = rank.choose_engine(engine_, works);
    if (!is_master) options_.threads = own.threads;
    options_.backend = is_master && options_.threads > 1 ? Backend::omp : own.backend;
  }

  void run_on(const ToolRank& rank) {
    rank.together([&] {
      read_options();
      if (!out_.empty() && options_.method == Method::paper) throw InputError("on ranks, --out needs --variant tuned");
    });
    if (out_.empty()) return parse_on(rank);
    choose_engine(rank, true);
    write_record_parts({paths_, encoding_, records_query(), options_, out_}, &rank);
  }

  void parse_on(const ToolRank& rank) {
    std::uint64_t size = 0;
    rank.together([&] {
      if (rank.is_first()) size = size_to_share(input_.emplace(path(), encoding_), path());
    });
    size = broadcast(rank.world(), size);

    const bool is_master = rank.is_first() && options_.method == Method::paper && size > 0;
    choose_engine(rank, !is_master && (rank.is_first() || size > 0), is_master);
    if (size == 0) {
      return rank.together([&] {
        if (!rank.is_first()) return;
        report(parse_here());
        tell({"rank 0 parsed alone: ranks share out only a plain file in UTF-8 that needs no replacing or expanding"});
      });
    }

    Source source;
    rank.together([&] { source = open_shared(path(), size, options_.threads); });
    const auto cluster = make_cluster(rank.world(), options_);
    Summary summary;
    std::optional<SyntaxError> fault;
    try {
      summary = printer_ ? cluster->visit(source, visit()) : cluster->parse(source, false);
    } catch (const SyntaxError& error) {
      fault = error;
    }
    rank.together([&] {
      if (fault) throw SyntaxError(*fault);
      if (rank.is_first()) report(summary);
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
    if (input_) tell(input_->notes);
    if (summary.was_expanded)
      tell(
          {"the DTD declares entities, attribute defaults or attribute types, so one thread expanded the document "
           "first"});
    if (printer_) tell(printer_->notes());
  }

  Names paths_;
  std::string out_;
  datasets::InputFlags flags_{datasets::InputFlags::Kind::text};
  datasets::Encoding encoding_;
  std::optional<datasets::SingleText> input_;
  bool dumps_ = false;
  Names selected_;
  bool as_json_ = false;
  Names records_;
  Names fields_;
  std::string record_format_;
  bool asks_for_check_ = false;
  bool skips_check_ = false;
  // A plain file never goes to the GPU unasked: reading is what takes the time.
  EngineFlags engine_{{.has_mpi = true}};
  std::string piece_;
  Options options_;
  std::unique_ptr<Printer> printer_;
  Names names_with_text_;
  std::optional<JobProgress> progress_;
};

}  // namespace

std::unique_ptr<Command> make_tool() { return std::make_unique<XmlTool>(); }

}  // namespace breakeven::xml
