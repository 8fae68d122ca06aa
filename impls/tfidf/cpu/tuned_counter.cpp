#include "impls/tfidf/cpu/tuned_counter.hpp"

#include "harness/runtime/host/groups.hpp"
#include "impls/tfidf/core/weight.hpp"

namespace breakeven::tfidf {

void Counter::clear() {
  scanner_.recent.fill({});
  tallies_.clear();
  present_count_ = 0;
  store_.resize(0);
  if (ngrams_) ngrams_->end_document();
}

void Counter::scan(std::string_view text) {
  scanner_.scan(text);
  if (!ngrams_) expect({scanner_.terms.data(), scanner_.tokens});
}

void Counter::expect(std::span<const std::uint32_t> terms) {
  const std::size_t numbered = scanner_.cache.terms().size();
  if (numbered > tallies_.size()) tallies_.resize(numbered + 1024);
  if (present_count_ + terms.size() >= present_.size()) present_.resize(2 * (present_count_ + terms.size()) + 1);
  for (const std::uint32_t term : terms) __builtin_prefetch(&tallies_[term], 1);
}

void Counter::count_tokens(std::size_t first, std::size_t end) {
  if (!ngrams_) return count_terms(scanner_.terms.data() + first, end - first);
  const std::span<const std::uint32_t> terms = ngrams_->add({scanner_.terms.data() + first, end - first});
  expect(terms);
  for (std::size_t done = 0; done < terms.size(); done += Scanner::most_tokens)
    count_terms(&terms[done], std::min(Scanner::most_tokens, terms.size() - done));
}

void Counter::count_terms(const std::uint32_t* terms, std::size_t count) {
  Tally* tallies = tallies_.data();
  std::uint32_t* present = present_.data() + present_count_;
  std::array<std::uint32_t, Scanner::most_tokens> counts_before;
  in_groups(
      count, [&](std::size_t i) { return terms[i]; },
      [&](std::size_t i, std::uint32_t term) { counts_before[i] = tallies[term].count++; });
  // A term that is not new is multiplied by 0, which gives stop_term. That is written too, and then overwritten.
  in_groups(
      count, [&](std::size_t i) { return terms[i] * static_cast<std::uint32_t>(counts_before[i] == 0); },
      [&](std::size_t, std::uint32_t term) {
        *present = term;
        present += static_cast<int>(term != stop_term);
      });
  present_count_ = present - present_.data();
}

void Counter::count_text(std::string_view text) {
  for (; !text.empty(); text.remove_prefix(scanner_.bytes)) {
    scan(text);
    count_tokens(0, scanner_.tokens);
  }
}

void Counter::count_documents(Corpus corpus, std::uint64_t* lengths) {
  const std::uint64_t end = corpus.offsets[corpus.documents];
  std::size_t document = 0;
  for (std::uint64_t at = corpus.offsets[0]; at < end; at += scanner_.bytes) {
    scan({corpus.text + at, end - at});
    std::size_t counted = 0;
    for (; document < corpus.documents && corpus.offsets[document + 1] <= at + scanner_.bytes; ++document) {
      std::size_t last = counted;
      while (last < scanner_.tokens && at + scanner_.starts[last] < corpus.offsets[document + 1]) ++last;
      count_tokens(std::exchange(counted, last), last);
      lengths[document] = end_row();
    }
    count_tokens(counted, scanner_.tokens);
  }
  std::fill(lengths + document, lengths + corpus.documents, 0);
}

bool Counter::hand_over(std::vector<std::uint32_t>& totals) {
  totals.resize(std::max(totals.size(), tallies_.size()));
  for (const std::uint32_t term : std::span(present_.data(), std::exchange(present_count_, 0))) {
    if ((totals[term] += std::exchange(tallies_[term].count, 0)) > largest_count) return false;
  }
  return true;
}

void Counter::take_over(const std::vector<std::uint32_t>& totals) {
  tallies_.resize(totals.size());
  present_.resize(totals.size());
  for (std::uint32_t term = 0; term < totals.size(); ++term) {
    if ((tallies_[term].count = totals[term]) > 0) present_[present_count_++] = term;
  }
}

std::size_t Counter::end_row() {
  if (ngrams_) ngrams_->end_document();
  const std::size_t stored = store_.size();
  store_.resize(stored + 3 * present_count_);
  std::uint32_t* word = store_.data() + stored;
  const auto store = [&word, tallies = tallies_.data()](std::size_t, std::uint32_t term) {
    const std::uint32_t count = std::exchange(tallies[term].count, 0);
    ++tallies[term].frequency;
    if ((count >> stored_count_bits | term >> (32 - stored_count_bits)) == 0) {
      *word++ = term << stored_count_bits | count;
    } else {
      for (const std::uint32_t part : {0U, term, count}) *word++ = part;
    }
  };
  in_groups(
      present_count_, [this](std::size_t i) { return present_[i]; }, store);
  store_.resize(word - store_.data());
  return std::exchange(present_count_, 0);
}

}  // namespace breakeven::tfidf
