#include "impls/ssi/files/model_file.hpp"

#include <algorithm>

#include "datasets/formats/safetensors.hpp"
#include "datasets/io/unicode.hpp"

namespace breakeven::ssi {
namespace {

constexpr const char* format_name = "breakeven-ssi";
constexpr const char* format_version = "2";

using datasets::tensor_of;

/// The tensors that are plain arrays, both for writing and for reading.
template <class Stored, class Visit>
void for_each_array(Stored& stored, const Visit& visit) {
  auto& documents = stored.index.documents;
  visit("vectors.indptr", documents.row_offsets);
  visit("vectors.indices", documents.columns);
  visit("vectors.data", documents.values);
  visit("terms.offsets", documents.term_offsets);
  visit("terms.text", documents.term_text);
  visit("terms.df", documents.frequencies);
  visit("links.known", stored.links.kept);
  visit("links.held_out", stored.links.held_out);
}

template <class Range, class Enum>
std::string name_in(const Range& names, Enum value) {
  return std::string(names.at(static_cast<std::size_t>(value)));
}

/// Reads how the model's terms were made. Version 1 does not say, since there was only one way.
void read_term_rule(datasets::Tensors& contents, Index& index, const std::filesystem::path& path) try {
  if (contents.metadata["version"] == "1") {
    index.tokens = tfidf::TokenRule::categories;
    index.folding = tfidf::Folding::lower_case;
    return;
  }
  index.tokens = parse_enum<tfidf::TokenRule>("token rule", contents.metadata["tokens"], tfidf::token_rule_names);
  index.folding = parse_enum<tfidf::Folding>("folding", contents.metadata["folding"], tfidf::folding_names);
} catch (const InputError& error) {
  throw InputError(path.string() + ": it has an " + error.what());
}

bool rises_to(const HostArray<std::uint64_t>& offsets, std::size_t end) {
  return offsets.size() > 0 && offsets[0] == 0 && std::ranges::is_sorted(offsets) && offsets[offsets.size() - 1] == end;
}

/// The checksum speaks against accidents; this keeps any other file from causing a read out of bounds.
bool is_consistent(const StoredModel& stored) {
  const Documents& documents = stored.index.documents;
  const auto joins_documents = [&](Link link) { return std::max(link.source, link.target) < documents.documents(); };
  return rises_to(documents.row_offsets, documents.entries()) && documents.values.size() == documents.entries() &&
         rises_to(documents.term_offsets, documents.term_text.size()) &&
         documents.term_offsets.size() == documents.terms() + 1 &&
         std::ranges::all_of(documents.columns, [&](std::uint32_t word) { return word < documents.terms(); }) &&
         stored.names.size() == documents.documents() && std::ranges::all_of(stored.links.kept, joins_documents) &&
         std::ranges::all_of(stored.links.held_out, joins_documents);
}

}  // namespace

void write_model(const std::filesystem::path& path, const StoredModel& stored) {
  const Model& model = stored.index.model;
  HostArray<float> rows;
  rows.resize(model.words() * model.dimensions());
  for (std::size_t word = 0; word < model.words(); ++word)
    std::copy_n(model.row(word), model.dimensions(), &rows[word * model.dimensions()]);
  const std::string names = join(stored.names, "\n");
  datasets::Tensors contents{{{"format", format_name},
                              {"version", format_version},
                              {"tokens", name_in(tfidf::token_rule_names, stored.index.tokens)},
                              {"folding", name_in(tfidf::folding_names, stored.index.folding)}},
                             {{"U", tensor_of(rows)},
                              {"b", tensor_of(std::span(model.bias(), model.dimensions()))},
                              {"learnt_weight", tensor_of(std::span(&stored.index.learnt_weight, 1))},
                              {"seed", tensor_of(std::span(&stored.seed, 1))},
                              {"documents", tensor_of(names)}}};
  if (!stored.dictionary.empty()) contents.tensors["dictionary"] = tensor_of(stored.dictionary);
  contents.tensors.at("U").shape = {model.words(), model.dimensions()};
  for_each_array(stored, [&](const char* name, const auto& array) { contents.tensors[name] = tensor_of(array); });
  datasets::write_safetensors(path, contents);
}

StoredModel read_model(const std::filesystem::path& path) {
  // It is not mapped, since a mapped file that becomes shorter ends the process with a signal.
  const std::string file = read_file(path);
  datasets::Tensors contents = datasets::read_safetensors(bytes_of(file), path);
  const auto require = [&](bool holds, const std::string& cause = "it is damaged: its tensors do not fit each other") {
    if (!holds) throw InputError(path.string() + ": " + cause);
  };
  require(contents.metadata["format"] == format_name, "it is no model of breakeven ssi");
  const std::string version = contents.metadata["version"];
  require(version == "1" || version == format_version,
          "its format is of version " + version + "; this build reads 1 to " + format_version);
  const auto load = [&](const char* name, auto& array) {
    try {
      contents.copy_to(name, array);
    } catch (const InputError& error) {
      require(false, error.what());
    }
  };

  StoredModel stored;
  read_term_rule(contents, stored.index, path);
  for_each_array(stored, load);
  std::vector<float> rows;
  std::vector<float> bias;
  std::vector<float> weight;
  std::vector<std::uint64_t> seed;
  std::string names;
  load("U", rows);
  load("b", bias);
  load("learnt_weight", weight);
  load("seed", seed);
  load("documents", names);
  if (contents.tensors.contains("dictionary")) load("dictionary", stored.dictionary);
  require(datasets::first_invalid_utf8(stored.dictionary) == std::string::npos);
  stored.names = split(names, '\n');
  const std::size_t words = stored.index.documents.terms();
  require(is_consistent(stored) && !bias.empty() && rows.size() == words * bias.size() && weight.size() == 1 &&
          seed.size() == 1);

  stored.seed = seed[0];
  stored.index.learnt_weight = weight[0];
  stored.index.model = Model(rows, bias);
  return stored;
}

}  // namespace breakeven::ssi
