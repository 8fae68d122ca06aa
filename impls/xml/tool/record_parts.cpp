#include "impls/xml/tool/record_parts.hpp"

#include <fmt/format.h>

#include "datasets/rank_shares.hpp"
#include "harness/mpi/message.hpp"
#include "harness/os/overwriting.hpp"
#include "harness/tool/notes.hpp"
#include "impls/xml/cluster.hpp"
#include "impls/xml/core/text_input.hpp"
#include "impls/xml/query/printer.hpp"
#include "impls/xml/tool/input.hpp"

namespace breakeven::xml {
namespace {

namespace fs = std::filesystem;

/// No other command writes files of these names into folders of those.
OutputRules part_rules() {
  return {{},
          [](const fs::path&) { return true; },
          [](const fs::path& folder) {
            return files_in_parts(folder, {"records.jsonl", "records.csv"});
          }};
}

class PartWriter {
 public:
  PartWriter(const RecordsJob& job, const ToolRank* rank) : job_(job), rank_(rank) {}

  void run() {
    in_step(rank_, [&] {
      datasets::require_readable(job_.paths);
      refuse_joining(fs::path(job_.out) / "part-00000", job_.paths);
    });
    PartsFolder folder(rank_, job_.out, part_rules());
    if (rank_ == nullptr) {
      paths_ = job_.paths;
    } else if (!share_ranges()) {
      const datasets::DocumentFormat whole_files;
      files_ = datasets::share_of(*rank_, job_.paths, whole_files, notes_);
    }
    const char* const name = job_.query.format == Query::Format::csv ? "records.csv" : "records.jsonl";
    in_step(rank_, [&] { folder.write_part(name, [this](AtomicFile& file) { write(file); }); });
    folder.commit();
    tell_notes();
  }

 private:
  /// Parses one plain file on all ranks, which tells each where its records are. Returns false for any other input.
  bool share_ranges() {
    const std::string& path = job_.paths.front();
    const World& world = rank_->world();
    if (job_.paths.size() > 1 || world.size() == 1) return false;
    std::optional<datasets::SingleText> text;
    std::uint64_t size = 0;
    rank_->together([&] {
      if (rank_->is_first() && datasets::is_plain_file(path))
        naming_faults(text.emplace(path, job_.encoding), [&] { size = size_to_share(*text, path); });
    });
    size = broadcast(world, size);
    if (size == 0) return false;

    Source source;
    std::unique_ptr<Cluster> cluster;
    rank_->together([&] {
      source = open_shared(path, size, job_.options.threads);
      cluster = make_cluster(world, job_.options);
    });
    std::optional<SyntaxError> fault;
    try {
      cluster->parse(source, false);
    } catch (const SyntaxError& error) {
      fault = error;
    }
    rank_->together([&] {
      if (fault) throw error_in(*text, *fault);
    });
    excerpt_ = cluster->excerpt(source, std::bind_front(depth_of_first_subtree, std::cref(job_.query.path)));
    return true;
  }

  static void naming_faults(const datasets::SingleText& text, const std::function<void()>& work) try {
    work();
  } catch (const SyntaxError& fault) {
    throw error_in(text, fault);
  }

  void write(AtomicFile& file) {
    std::uint64_t bytes = 0;
    const auto write_text = [&](std::string_view text) {
      file.write(bytes_of(text));
      bytes += text.size();
    };
    const auto printer = make_query_printer(job_.query, write_text, job_.options.thread_count());
    const Visit visit = [&](const Part& part) {
      if (rank_ != nullptr) rank_->check_for_stop();
      printer->add(part);
    };
    excerpt_ ? read_excerpt(visit) : read_files(visit);
    printer->finish();
    if (bytes == 0) write_text(job_.query.header());
    has_records_ = bytes > job_.query.header().size();
    std::ranges::move(printer->entity_notes(), std::back_inserter(notes_));
  }

  void read_excerpt(const Visit& visit) const try {
    Options options = job_.options;
    options.checks = false;  // the first pass has done that
    Parser(options).stream(excerpt_, visit);
  } catch (const SyntaxError& fault) {
    throw InputError(fmt::format("{}: counted within this rank's share, {}", job_.paths.front(), fault.what()));
  }

  void read_files(const Visit& visit) {
    Parser parser(job_.options);
    const auto read = [&](const std::vector<datasets::InputFile>& files) {
      for (const datasets::InputFile& file : files) {
        datasets::SingleText text(file.open(), job_.encoding);
        naming_faults(text, [&] { stream_text(parser, job_.options, text, visit); });
        std::ranges::move(text.notes, std::back_inserter(notes_));
      }
    };
    for (const datasets::FileList& list : files_) read(list(notes_));
    for (const std::string& path : paths_) {
      if (!query_where_decoded(path, job_.encoding, job_.options, job_.query.names_with_text(), visit))
        read(datasets::list_input(path, job_.encoding, notes_));
    }
  }

  void tell_notes() {
    const auto on_any = [this](bool holds) {
      return rank_ == nullptr ? holds : sum_over(rank_->world(), holds ? 1 : 0) > 0;
    };
    for (const Query::Field& field : job_.query.fields) *field.was_found = on_any(*field.was_found);
    std::ranges::move(notes_on_missing(job_.query, on_any(has_records_)), std::back_inserter(notes_));
    rank_ != nullptr ? rank_->tell_once(notes_) : tell(notes_);
  }

  const RecordsJob& job_;
  const ToolRank* rank_;
  /// This rank's share is one of these three.
  Names paths_;
  Feed excerpt_;
  std::vector<datasets::FileList> files_;
  bool has_records_ = false;
  Names notes_;
};

}  // namespace

void write_record_parts(const RecordsJob& job, const ToolRank* rank) { PartWriter(job, rank).run(); }

}  // namespace breakeven::xml
