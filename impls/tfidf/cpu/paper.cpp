// The paper's five stages on the CPU, batch by batch, with chained hash tables. It is the reference.
#include <bit>

#include "harness/runtime/parallel.hpp"
#include "impls/tfidf/core/paper_key.hpp"
#include "impls/tfidf/core/paper_rows.hpp"
#include "impls/tfidf/core/phases.hpp"

namespace breakeven::tfidf {
namespace {

constexpr std::size_t largest_document = std::size_t{1} << 31;
// The tables start with these sizes, and double as they fill.
constexpr std::size_t most_first_document_buckets = 1 << 16;
constexpr std::size_t first_occurrence_buckets = 1024;

/// A hash table that counts terms. It compares their text as well as their keys, so no match is false.
class ChainedTable {
 public:
  struct Entry {
    PaperKey id;
    std::uint32_t next;
    std::uint32_t count;
    std::uint32_t length;
    std::uint64_t offset;  ///< of its text
  };

  void clear(std::size_t expected) {
    entries.clear();
    heads_.assign(std::bit_ceil(expected), none);
  }

  /// Counts `term`, and returns its entry's index. `text` holds the entries' text. For a new term, `keep()` returns the
  /// offset of its text there.
  template <class Keep>
  std::uint32_t count(PaperKey id, std::string_view term, const std::string& text, const Keep& keep) {
    for (std::uint32_t i = head(id); i != none; i = entries[i].next) {
      Entry& entry = entries[i];
      if (entry.id.key != id.key || entry.id.identity != id.identity || term != text_of(entry, text)) continue;
      ++entry.count;
      return i;
    }
    if (entries.size() == heads_.size()) {
      heads_.assign(2 * heads_.size(), none);
      for (std::uint32_t i = 0; i < entries.size(); ++i) entries[i].next = std::exchange(head(entries[i].id), i);
    }
    const auto index = static_cast<std::uint32_t>(entries.size());
    entries.push_back({id, std::exchange(head(id), index), 1, static_cast<std::uint32_t>(term.size()), keep()});
    return index;
  }

  static std::string_view text_of(const Entry& entry, const std::string& text) {
    return {text.data() + entry.offset, entry.length};
  }

  std::vector<Entry> entries;

 private:
  static constexpr std::uint32_t none = UINT32_MAX;
  std::uint32_t& head(PaperKey id) { return heads_[id.key & (heads_.size() - 1)]; }

  std::vector<std::uint32_t> heads_;
};

struct Document {
  struct Token {
    std::uint32_t offset;
    std::uint32_t length;
  };

  void tokenize(std::string_view raw, const TermRulesView& rules, std::size_t number) {
    text.resize(std::max(text.size(), usual_room(raw.size())));
    tokens.clear();
    std::uint32_t size = 0;
    const char* end = raw.data() + raw.size();
    for (const char* at = raw.data(); at < end; ++at) {
      const std::size_t length = take_token_into(rules.alphabet, at, end, text, size);
      if (length == 0 || rules.is_stop_word(&text[size], length)) continue;
      if (size + length > UINT32_MAX) throw DocumentError(number, "the paper's variant takes up to 4 GiB once folded");
      size += tokens.emplace_back(Token{size, static_cast<std::uint32_t>(length)}).length;
    }
  }

  void strip_affixes(const TermRulesView& rules) {
    for (Token& token : tokens) token.length = rules.strip_affixes(&text[token.offset], token.length);
  }

  void count(int key_bits) {
    table.clear(std::min(tokens.size(), most_first_document_buckets));
    for (const Token token : tokens) {
      const std::string_view term(&text[token.offset], token.length);
      table.count(PaperKey::of(term.data(), term.size(), key_bits), term, text, [&] { return token.offset; });
    }
  }

  std::string text;
  std::vector<Token> tokens;
  ChainedTable table;
};

/// The share of the occurrence table that one thread fills.
struct alignas(64) Occurrences {
  ChainedTable table;
  std::string text;
};

class PaperEngine final : public Engine {
 public:
  explicit PaperEngine(const Options& options)
      : Engine(options), tables_(options), batch_(batch_of(options)), parts_(options.threads) {}

 private:
  void start() override {
    rows_.clear();
    for (Occurrences& part : parts_) {
      part.table.clear(first_occurrence_buckets);
      part.text.clear();
    }
  }

  void take(Corpus corpus) override {
    for (std::size_t d = 0; d < corpus.documents; ++d) {
      if (corpus[d].size() > largest_document)
        throw DocumentError(documents_ + d, "the paper's variant takes up to 2 GiB");
    }
    for (std::size_t first = 0; first < corpus.documents; first += batch_) {
      take_batch(corpus.slice(first, std::min(batch_, corpus.documents - first)), documents_ + first);
    }
  }

  void take_batch(Corpus batch, std::size_t first_row) {
    documents_in_hand_.resize(std::max(documents_in_hand_.size(), batch.documents));
    const TermRulesView rules = tables_.view();
    const auto stage = [&](const PhaseLabel& label, std::size_t count, const auto& body) {
      const Phase phase(label, first_row / batch_);
      const auto one = [&](std::size_t index, std::size_t) { body(index); };
      parallel_for(count, 1, one, options_.threads);
    };
    std::vector<Document>& held = documents_in_hand_;
    stage(phases::tokenize, batch.documents, [&](std::size_t d) { held[d].tokenize(batch[d], rules, first_row + d); });
    stage(phases::strip_affixes, batch.documents, [&](std::size_t d) { held[d].strip_affixes(rules); });
    stage(phases::document_hash, batch.documents, [&](std::size_t d) { held[d].count(options_.paper.key_bits); });
    for (std::size_t d = 0; d < batch.documents; ++d) rows_.add(held[d].table.entries.size());
    stage(phases::occurrence_table, parts_.size(), [&](std::size_t part) {
      for (std::size_t d = 0; d < batch.documents; ++d) insert(held[d], part, rows_[first_row + d]);
    });
  }

  /// Adds the document's terms that fall to this part of the occurrence table, and writes their entries in its row.
  void insert(const Document& document, std::size_t part, std::span<PaperRows::Entry> row) {
    auto& [table, text] = parts_[part];
    for (std::size_t i = 0; i < row.size(); ++i) {
      const ChainedTable::Entry& entry = document.table.entries[i];
      // The key's high half, read as a fraction of 2^32, picks the part.
      if ((entry.id.key >> 32) * parts_.size() >> 32 != part) continue;
      const std::string_view term = ChainedTable::text_of(entry, document.text);
      const auto keep = [&all = text, term] { return all.append(term).size() - term.size(); };
      row[i] = {static_cast<std::uint32_t>(table.count(entry.id, term, text, keep) * parts_.size() + part),
                entry.count};
    }
  }

  void complete() override {
    std::size_t longest = 0;
    for (const Occurrences& part : parts_) longest = std::max(longest, part.table.entries.size());
    std::vector<std::string_view> terms(longest * parts_.size());
    std::vector<std::uint32_t> frequencies(terms.size());
    for (std::size_t part = 0; part < parts_.size(); ++part) {
      for (std::size_t term = part; const ChainedTable::Entry& entry : parts_[part].table.entries) {
        terms[term] = ChainedTable::text_of(entry, parts_[part].text);
        frequencies[term] = entry.count;
        term += parts_.size();
      }
    }
    rows_.complete(terms, frequencies, {documents_, wants_counts()}, matrix_, options_.threads);
  }

  TermRules tables_;
  std::size_t batch_;
  std::vector<Occurrences> parts_;
  std::vector<Document> documents_in_hand_;
  PaperRows rows_;
};

}  // namespace

std::unique_ptr<Engine> make_cpu_paper(const Options& options) { return std::make_unique<PaperEngine>(options); }

}  // namespace breakeven::tfidf
