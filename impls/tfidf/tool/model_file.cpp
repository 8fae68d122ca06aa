#include "impls/tfidf/tool/model_file.hpp"

#include <fmt/format.h>

#include "datasets/dictionary_arguments.hpp"
#include "datasets/formats/safetensors.hpp"
#include "datasets/io/unicode.hpp"
#include "harness/runtime/quantity.hpp"
#include "impls/segment/compiler.hpp"

namespace breakeven::tfidf {
namespace {

constexpr const char* model_format = "breakeven-tfidf";
constexpr const char* model_version = "1";

constexpr std::array<std::string_view, 2> truth_names{"false", "true"};

/// The settings that are words, and those that are numbers, both for writing and for reading.
template <class Stored, class Word, class Number>
void for_each_setting(Stored& model, const Word& word, const Number& number) {
  auto& options = model.options;
  word("stem", options.stem, truth_names);
  word("tokens", options.tokens, token_rule_names);
  word("folding", options.folding, folding_names);
  word("drops_single_characters", options.drops_single_characters, truth_names);
  word("weighting", options.weighting, weighting_names);
  word("tf", options.formula.tf, term_frequency_names);
  word("idf", options.formula.idf, idf_names);
  word("norm", options.formula.norm, norm_names);
  number("k1", options.formula.k1);
  number("b", options.formula.b);
  number("least_ngram", options.ngrams.least);
  number("most_ngram", options.ngrams.most);
  number("documents", model.documents);
  number("mean_length", model.mean_length);
}

Model model_in(datasets::Tensors contents, const std::filesystem::path& path) {
  if (contents.metadata["format"] != model_format) throw InputError("it is no vocabulary of breakeven tfidf");
  if (const std::string& version = contents.metadata["version"]; version != model_version)
    throw InputError(fmt::format("its format is of version {}; this build reads {}", version, model_version));
  Model model;
  const auto word = [&]<class Value>(const char* key, Value& value, const auto& names) {
    value = static_cast<Value>(index_of(key, contents.metadata[key], Names(names.begin(), names.end())));
  };
  const auto number = [&]<class Value>(const char* key, Value& value) {
    const double read = parse_number(contents.metadata[key]).value_or(-1);
    if (!(read >= 0 && read <= 0x1p53)) throw InputError(fmt::format("it is damaged: its {} is no number", key));
    value = static_cast<Value>(read);
  };
  for_each_setting(model, word, number);
  contents.copy_to("terms.offsets", model.term_offsets);
  contents.copy_to("terms.text", model.term_text);
  contents.copy_to("terms.idf", model.idf);
  model.check();

  std::string stop_words;
  std::string dictionary;
  contents.copy_to("stop_words", stop_words);
  contents.copy_to("dictionary", dictionary);
  model.options.stop_words = split(stop_words, '\n');
  if (datasets::first_invalid_utf8(dictionary) != std::string::npos) throw InputError("its dictionary is not UTF-8");
  if (!dictionary.empty())
    model.options.dictionary = datasets::load_dictionary({{path.string(), dictionary, true}}, segment::Compiler());
  return model;
}

}  // namespace

void write_model(AtomicFile& file, const Model& model) {
  using datasets::tensor_of;
  // The built-in list is stored too, so that a later release may change its own.
  const std::string stop_words = join(model.options.stop_words.value_or(english_stop_words()), "\n");
  const std::string_view dictionary = model.options.dictionary ? model.options.dictionary->lines() : "";
  datasets::Tensors contents{{{"format", model_format}, {"version", model_version}},
                             {{"terms.offsets", tensor_of(model.term_offsets)},
                              {"terms.text", tensor_of(model.term_text)},
                              {"terms.idf", tensor_of(model.idf)},
                              {"stop_words", tensor_of(stop_words)},
                              {"dictionary", tensor_of(dictionary)}}};
  const auto word = [&](const char* key, auto value, const auto& names) {
    contents.metadata[key] = names.at(static_cast<std::size_t>(value));
  };
  for_each_setting(model, word, [&](const char* key, auto value) { contents.metadata[key] = fmt::to_string(value); });
  datasets::write_safetensors(file, contents);
}

Model read_model(const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / model_file_name;
  if (std::filesystem::is_directory(folder) && !std::filesystem::exists(path)) {
    throw InputError(
        fmt::format("{}: it has no {}; run tfidf on its corpus again to get one", folder.string(), model_file_name));
  }
  const std::string bytes = read_file(path);
  datasets::Tensors contents = datasets::read_safetensors(bytes_of(bytes), path);
  try {
    return model_in(std::move(contents), path);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace breakeven::tfidf
