#include "datasets/corpus_arguments.hpp"

#include <fmt/format.h>

#include "harness/os/overwriting.hpp"
#include "harness/tool/notes.hpp"

namespace breakeven::datasets {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t first_text_bytes = std::size_t{1} << 20;
constexpr std::size_t most_paths_to_compare = 100;

/// Names are written one a line.
std::string on_one_line(const std::string& name) {
  std::string line;
  for (const char byte : name) line += byte == '\n' ? "\\n" : byte == '\r' ? "\\r" : std::string(1, byte);
  return line;
}

}  // namespace

std::vector<Option> CorpusArguments::options() {
  std::vector<Option> all = input_.options();
  all.insert(all.begin(),
             {"corpus", &paths_, "Folders, archives, files or -; a file is a document, unless --lines or --column",
              "CORPUS", true});
  return all;
}

void CorpusArguments::refuse_output(const fs::path& output, Names other_inputs) const {
  other_inputs.insert(other_inputs.end(), paths_.begin(), paths_.end());
  refuse_joining(output, other_inputs);
}

void CorpusArguments::note_repeated_paths() const {
  for (const std::string& path : paths_) {
    const auto holds = [&](const std::string& other) { return &other != &path && lies_within(path, other); };
    if (paths_.size() <= most_paths_to_compare && std::ranges::any_of(paths_, holds))
      tell({path + " is given twice, and counts twice"});
  }
}

void CorpusArguments::read(const std::function<void(std::string_view)>& take, int threads, IdColumns* id_columns) {
  note_repeated_paths();
  std::size_t blank = 0;
  const auto note_and_take = [&](const std::string& name, std::string_view text) {
    names_.push_back(on_one_line(name));
    if (first_text_.size() < first_text_bytes) first_text_.append(text.substr(0, first_text_bytes)).push_back('\n');
    blank += static_cast<std::size_t>(text.find_first_not_of(" \t\r\n") == std::string::npos);
    take(text);
  };
  tell(read_documents(paths_, format(), threads, note_and_take, id_columns));
  if (blank > 0) tell({fmt::format("blank documents are empty rows, and count in idf: {}", blank)});
}

}  // namespace breakeven::datasets
