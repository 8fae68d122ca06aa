#include "datasets/corpus_arguments.hpp"

#include <fmt/format.h>

#include <atomic>

#include "datasets/formats/uncut.hpp"
#include "datasets/rank_shares.hpp"
#include "harness/mpi/message.hpp"
#include "harness/os/overwriting.hpp"
#include "harness/runtime/parallel.hpp"
#include "harness/tool/notes.hpp"

namespace breakeven::datasets {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t first_text_bytes = std::size_t{1} << 20;
constexpr std::size_t most_paths_to_compare = 100;

std::size_t count_blank(const Batch& batch, int threads) {
  constexpr std::size_t documents_a_task = 8192;
  std::atomic<std::size_t> blank = 0;
  const auto count = [&](std::size_t first, std::size_t size) {
    std::size_t found = 0;
    for (std::size_t d = first; d < first + size; ++d) {
      const std::span text(&batch.text[batch.offsets[d]], batch.offsets[d + 1] - batch.offsets[d]);
      found += static_cast<std::size_t>(std::ranges::all_of(
          text, [](char byte) { return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n'; }));
    }
    blank += found;
  };
  parallel_for(batch.documents(), documents_a_task, count, threads);
  return blank;
}

}  // namespace

std::vector<Option> CorpusArguments::options() {
  std::vector<Option> all = input_.options();
  all.insert(all.begin(),
             {"corpus", &paths_,
              "Folders, archives, files or -; a file or a wiki's article is a document, unless --lines or --column",
              "CORPUS", true});
  for (Option& option : dictionary_.options("First cut Chinese into the words of this list,", false))
    all.push_back(std::move(option));
  return all;
}

CorpusArguments CorpusArguments::with_paths(Names paths) const {
  CorpusArguments other;
  other.paths_ = std::move(paths);
  other.input_ = input_;
  other.dictionary_ = dictionary_;
  return other;
}

void CorpusArguments::refuse_output(const fs::path& output, Names other_inputs) const {
  other_inputs.insert(other_inputs.end(), paths_.begin(), paths_.end());
  other_inputs.insert(other_inputs.end(), dictionary_.paths().begin(), dictionary_.paths().end());
  refuse_joining(output, other_inputs);
}

Names CorpusArguments::notes_on_repeated_paths() const {
  Names notes;
  for (const std::string& path : paths_) {
    const auto holds = [&](const std::string& other) { return &other != &path && lies_within(path, other); };
    if (paths_.size() <= most_paths_to_compare && std::ranges::any_of(paths_, holds))
      notes.push_back(path + " is given twice, and counts twice");
  }
  return notes;
}

/// Each id goes to one rank, which so sees all that are equal to it.
void CorpusArguments::refuse_repeated_ids(const ToolRank& rank) const {
  std::vector<std::string> lines(rank.world().size());
  for (std::string_view rest = names_.view(); !rest.empty();) {
    const std::string_view id = take_line(rest);
    lines[std::hash<std::string_view>()(id) % lines.size()].append(id).push_back('\n');
  }
  lines = rank.world().deal(std::move(lines));
  rank.together([&] {
    std::unordered_set<std::string_view> ids;
    for (std::string_view rest : lines) {
      while (!rest.empty()) {
        if (const std::string_view id = take_line(rest); !ids.insert(id).second)
          throw InputError(fmt::format("{}: two documents have the id '{}'", join(paths_), id));
      }
    }
  });
}

void CorpusArguments::read(Background& worker, const Reading& reading, const std::function<void(const Batch&)>& take) {
  const ToolRank* const rank = reading.rank;
  std::size_t blank = 0;
  UncutDetector detector;
  const bool must_be_cut = !format().allows_uncut && !has_dictionary() && !reading.will_be_cut;
  Batches batches(worker, reading.expects_gpu ? gpu_batches : cpu_batches(reading.threads), [&](Batch& batch) {
    if (rank != nullptr) rank->check_for_stop();
    if (reading.has_gpu()) batches.pin(batch);
    first_text_ += batch.view().substr(0, first_text_bytes - first_text_.size());
    if (must_be_cut) detector.add(batch.view());
    blank += count_blank(batch, reading.threads);
    take(batch);
  });
  names_.id_columns = reading.id_columns;
  names_.wiki_links = reading.wiki_links;
  DocumentReader reader(format(), reading.threads, batches, &names_);
  reader.notes = notes_on_repeated_paths();
  if (rank == nullptr) {
    reader.read(paths_);
    batches.release();
    detector.refuse_uncut(paths_);
  } else {
    read_share(*rank, paths_, reader, worker);
    batches.release();
    if (!format().table.id_column.empty()) refuse_repeated_ids(*rank);
    UncutDetector all;
    for (const UncutDetector& each : gather_all(rank->world(), detector)) all += each;
    rank->together([&] { all.refuse_uncut(paths_); });
    blank = sum_over(rank->world(), blank);
  }
  first_text_ += '\n';
  if (blank > 0) {
    reader.notes.push_back(
        fmt::format("blank documents are empty rows, and count in an idf that is learnt from them: {}", blank));
  }
  rank != nullptr ? rank->tell_once(reader.notes) : tell(reader.notes);
}

InputError CorpusArguments::refusal_of(std::size_t document, const std::string& cause) const {
  return InputError("document " + names_.list().at(document) + ": " + cause);
}

}  // namespace breakeven::datasets
