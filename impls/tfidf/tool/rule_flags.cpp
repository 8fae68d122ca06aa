#include "impls/tfidf/tool/rule_flags.hpp"

#include "harness/runtime/quantity.hpp"
#include "harness/tool/flags.hpp"
#include "harness/tool/notes.hpp"

namespace breakeven::tfidf {
namespace {

Names read_stop_words(const std::string& file, const datasets::Encoding& encoding) {
  if (file == "none") return {};
  Names notes;
  Names lines = split(datasets::read_texts({file}, encoding, notes), '\n');
  std::erase_if(lines, [](const std::string& line) { return line.starts_with('#'); });
  tell(notes);
  return lines;
}

Ngrams parse_ngrams(const std::string& text) {
  const Names ends = split(text, contains(text, ',') ? ',' : '-');
  if (ends.size() > 2)
    throw InputError("--ngrams takes a number of words or a range, such as 2 or 1-2, not '" + text + "'");
  const std::size_t least = parse_count("--ngrams", ends.front(), 1, Ngrams::longest);
  return {least, parse_count("the end of --ngrams", ends.back(), static_cast<double>(least), Ngrams::longest)};
}

}  // namespace

std::vector<Option> RuleFlags::options() {
  return {
      {"--tokens", &tokens_, "words (default), or sklearn for scikit-learn's tokens and lower case", "RULE"},
      {"--no-stem", &no_stem_, "Keep the endings of words"},
      {"--stop-words", &stop_words_, "none, or a file of words (default: a built-in English list)", "FILE"},
      {"--ngrams", &ngrams_, "Terms are runs of this many words: 2 for pairs alone, 1-2 for words and pairs", "N[-M]"},
      {"--weighting", &weighting_, "paper (default), sklearn or bm25", "NAME"},
      {"--tf", &tf_, "What a count becomes: count (default), sublinear for 1 + ln(count), or binary", "NAME"},
      {"--k1", &k1_, "With bm25: how soon a count stops mattering (default: 1.2)", "F"},
      {"--b", &b_, "With bm25: how much a document's length matters, from 0 to 1 (default: 0.75)", "F"},
      {"--min-df", &min_df_, "Keep terms that are in at least this many documents", "N"},
      {"--max-df", &max_df_, "Keep terms that are in at most this share of the documents", "F"},
      {"--max-features", &max_features_, "Keep this many terms, those with the highest total counts", "N"}};
}

Names RuleFlags::given() {
  Names names;
  for (const Option& option : options()) {
    const auto* flag = std::get_if<bool*>(&option.target);
    if (flag != nullptr ? **flag : !std::get<std::string*>(option.target)->empty()) names.push_back(option.name);
  }
  return names;
}

Options RuleFlags::read(const datasets::Encoding& encoding) const {
  const bool as_sklearn = !tokens_.empty() && index_of("token rule", tokens_, {"words", "sklearn"}) == 1;
  Options options = as_sklearn ? sklearn_options() : Options();
  options.stem = !no_stem_;
  options.stop_words = stop_words_.empty() ? std::nullopt : std::optional(read_stop_words(stop_words_, encoding));
  if (!ngrams_.empty()) options.ngrams = parse_ngrams(ngrams_);
  options.weighting =
      weighting_.empty() ? Weighting::paper : parse_enum<Weighting>("weighting", weighting_, weighting_names);
  options.formula = read_formula(options.weighting);
  options.pruning = read_pruning();
  return options;
}

Formula RuleFlags::read_formula(Weighting weighting) const {
  if (weighting != Weighting::bm25 && !(k1_.empty() && b_.empty()))
    throw InputError("--k1 and --b are for --weighting bm25");
  Formula formula;
  if (!tf_.empty()) formula.tf = parse_enum<TermFrequency>("value of --tf", tf_, term_frequency_names);
  if (!k1_.empty()) formula.k1 = parse_real("--k1", k1_, 0, 1e6);
  if (!b_.empty()) formula.b = parse_real("--b", b_, 0, 1);
  return formula;
}

Pruning RuleFlags::read_pruning() const {
  Pruning pruning;
  if (!min_df_.empty()) pruning.min_df = parse_count("--min-df", min_df_, 0, 0x1p32);
  if (!max_features_.empty()) pruning.max_features = parse_count("--max-features", max_features_, 1, 0x1p32);
  if (!max_df_.empty()) pruning.max_df = parse_number(max_df_).value_or(0);
  if (!(pruning.max_df > 0 && pruning.max_df <= 1))
    throw InputError("--max-df takes a share of the documents, above 0 and at most 1, not '" + max_df_ + "'");
  return pruning;
}

}  // namespace breakeven::tfidf
