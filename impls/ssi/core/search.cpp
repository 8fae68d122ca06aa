#include <algorithm>
#include <numeric>

#include "impls/ssi/core/bands.hpp"
#include "impls/ssi/core/simd.hpp"
#include "impls/ssi/index.hpp"

namespace breakeven::ssi {
namespace {

/// Returns what turns a query into a vector over the index's words, with its documents' frequencies.
tfidf::Model query_model(const Index& index) {
  const Documents& documents = index.documents;
  tfidf::Model model{.options = vector_options(0, 1),
                     .term_offsets = {documents.term_offsets.begin(), documents.term_offsets.end()},
                     .term_text = {documents.term_text.begin(), documents.term_text.end()},
                     .documents = documents.documents()};
  model.options.tokens = index.tokens;
  model.options.folding = index.folding;
  model.options.dictionary = index.dictionary;
  for (const std::uint32_t frequency : documents.frequencies)
    model.idf.push_back(tfidf::idf_of(frequency, model.documents, model.options));
  return model;
}

}  // namespace

Searcher::Searcher(const Index& index, int threads)
    : index_(index), threads_(threads), terms_(query_model(index)), engine_(tfidf::make_engine(terms_.options)) {}

std::vector<Hit> Searcher::search(std::string_view text, std::size_t top) {
  tfidf::CorpusBuffer corpus;
  corpus.add(text);
  tfidf::Matrix& matrix = engine_->transform(corpus.view(), terms_);
  if (matrix.entries() == 0) return {};
  tfidf::make_unit_length({matrix.values.data(), matrix.entries()});
  const SparseVector query = vector_of(matrix, 0);
  std::vector<float> semantic(index_.model.stride());
  index_.model.embed(query, semantic.data());

  // Embedding all documents costs about as much as this many passes over them.
  constexpr std::size_t queries_before_tables = 8;
  if (++queries_ == queries_before_tables) make_tables();
  const std::vector<double> scores =
      postings_ ? scores_from_tables(query, semantic) : scores_in_one_pass(query, semantic);
  std::vector<Hit> hits;
  for (std::uint32_t document = 0; document < scores.size(); ++document) {
    if (scores[document] != 0) hits.push_back({document, scores[document]});
  }
  top = std::min(top, hits.size());
  std::partial_sort(hits.begin(), hits.begin() + static_cast<std::ptrdiff_t>(top), hits.end(),
                    [](Hit a, Hit b) { return a.score != b.score ? a.score > b.score : a.document < b.document; });
  hits.resize(top);
  return hits;
}

void Searcher::make_tables() {
  const Documents& documents = index_.documents;
  // A pass over very short documents reads less than a pass over their semantic vectors.
  if (documents.documents() * index_.model.stride() > 8 * documents.entries()) return;
  std::vector<std::uint32_t> all(documents.documents());
  std::iota(all.begin(), all.end(), 0);
  semantic_ = embed_all(index_.model, documents, all, threads_);
  postings_.emplace(documents);
}

/// The score is linear in the document, so each word has one value, and no document needs embedding.
std::vector<double> Searcher::scores_in_one_pass(SparseVector query, std::span<const float> semantic) const {
  const Model& model = index_.model;
  std::vector<double> values(model.words() + 1);
  for (std::size_t word = 0; word < values.size(); ++word)
    values[word] = index_.learnt_weight * dot(model.row(word), semantic.data(), model.stride());
  for (std::size_t i = 0; i < query.size; ++i) values[query.words[i]] += query.weights[i];
  std::vector<double> scores(index_.documents.documents(), values.back());
  for (std::size_t document = 0; document < scores.size(); ++document) {
    const SparseVector vector = vector_of(index_.documents, document);
    double sum = 0;
    for (std::size_t i = 0; i < vector.size; ++i) sum += vector.weights[i] * values[vector.words[i]];
    scores[document] += sum;
  }
  return scores;
}

std::vector<double> Searcher::scores_from_tables(SparseVector query, std::span<const float> semantic) const {
  std::vector<double> scores(index_.documents.documents());
  for (std::size_t document = 0; document < scores.size(); ++document)
    scores[document] =
        index_.learnt_weight * dot(&semantic_[document * semantic.size()], semantic.data(), semantic.size());
  const tfidf::Postings& postings = postings_.value();
  for (std::size_t i = 0; i < query.size; ++i) {
    for (std::uint64_t k = postings.offsets[query.words[i]]; k < postings.offsets[query.words[i] + 1]; ++k)
      scores[postings.all[k].document] += static_cast<double>(query.weights[i]) * postings.all[k].value;
  }
  return scores;
}

std::vector<Hit> search(const Index& index, std::string_view text, std::size_t top) {
  return Searcher(index, 1).search(text, top);
}

}  // namespace breakeven::ssi
