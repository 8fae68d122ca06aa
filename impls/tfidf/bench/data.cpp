#include "impls/tfidf/bench/data.hpp"

#include <fmt/format.h>

#include <cstring>
#include <unordered_set>

#include "datasets/catalogue/cache.hpp"
#include "datasets/catalogue/catalogue.hpp"
#include "datasets/flags.hpp"
#include "datasets/generate/news.hpp"
#include "datasets/io/head.hpp"
#include "harness/os/files.hpp"
#include "harness/os/size_on_disk.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/parallel.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/tool/notes.hpp"
#include "impls/tfidf/tfidf.hpp"

namespace breakeven::tfidf {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string_view>;

constexpr std::size_t files_a_folder = 1000;

CorpusData assemble(const Texts& texts, std::size_t repeats) {
  CorpusData data{.repeats = repeats};
  for (std::size_t d = 0; d < texts.size() * repeats; ++d) {
    data.offsets.push_back(data.offsets.back() + texts[d % texts.size()].size() + 1);
  }
  data.text = HostBuffer(data.offsets.back());
  parallel_for(texts.size() * repeats, 64, [&](std::size_t first, std::size_t count) {
    for (std::size_t d = first; d < first + count; ++d) {
      *std::ranges::copy(texts[d % texts.size()], &data.text.as<char>()[data.offsets[d]]).out = '\n';
    }
  });
  return data;
}

double document_bytes(const Case& c) { return c.number("length") * datasets::News::bytes_a_word + 1; }

/// Generates as many documents as the case asks for, or else as many as it takes to reach its size.
CorpusData generate(const Case& c, CounterRandom random) {
  const datasets::News news({c.count("vocabulary"), c.count("length"), c.word("lengths") == "skewed"}, random);
  const std::size_t wanted = c.count("documents");
  Names documents;
  std::size_t used = 0;
  for (std::size_t bytes = 0; wanted > 0 ? used < wanted : bytes < c.count("corpus");
       bytes += documents[used++].size() + 1) {
    if (used < documents.size()) continue;
    documents.resize(
        wanted > 0 ? wanted : used + static_cast<std::size_t>((c.number("corpus") - bytes) / document_bytes(c)) + 1);
    parallel_for(documents.size() - used, 16, [&](std::size_t first, std::size_t count) {
      for (std::size_t d = used + first; d < used + first + count; ++d) news.append(d, documents[d]);
    });
  }
  return assemble(Texts(documents.begin(), documents.begin() + used), c.dataset.repeats);
}

/// Returns the paragraphs of a few dozen words, each on one line and only once, since every article has the same
/// footer.
std::string paragraphs_of(std::string_view articles) {
  constexpr std::size_t least_words = 12;
  constexpr std::size_t most_words = 88;
  std::string all;
  std::unordered_set<std::string> known;
  Names words;
  for (const std::string& article : split(articles, '\0')) {
    for (const std::string& line : split(article + "\n", '\n')) {
      std::ranges::copy_if(split(line, ' '), std::back_inserter(words), [](const auto& word) { return !word.empty(); });
      if (!line.empty()) continue;
      if (words.size() >= least_words && words.size() <= most_words && known.insert(join(words, " ")).second)
        all.append(join(words, " ")).push_back('\0');
      words.clear();
    }
  }
  return all;
}

/// Loads the articles in the order of their names. In the cache, a zero byte ends each, since no text holds one.
CorpusData load_real(const Case& c) {
  const bool is_cut = c.dataset.base == paragraphs_set;
  const datasets::RealSet& set = datasets::real_set(is_cut ? "wikispeedia" : c.dataset.base);
  const std::string joined = datasets::Cache().fetch("tfidf " + set.checksum + (is_cut ? " paragraphs" : ""), [&] {
    std::string all;
    for (auto& [name, bytes] : set.read([](const std::string& file) { return file.ends_with(".txt"); })) {
      all.append(set.text_of(name, std::move(bytes))).push_back('\0');
    }
    return is_cut ? paragraphs_of(all) : all;
  });
  Texts texts;
  for (std::size_t at = 0; at < joined.size(); at += texts.back().size() + 1) texts.emplace_back(&joined[at]);
  return assemble(texts, c.dataset.repeats);
}

CorpusData load_users(const Case& c, const Context& context) {
  Names documents;
  datasets::TextHead head(c.count(head_axis_name));
  bool is_whole_file = false;
  const auto keep = [&](const std::string& name, std::string_view text) {
    is_whole_file = name == context.user_input;
    documents.emplace_back(head.take(text));
    if (head.is_full()) throw datasets::Enough();
  };
  tell(datasets::load_for_case([&] {
    const datasets::InputFlags flags(datasets::InputFlags::Kind::corpus, c);
    return datasets::read_documents({context.user_input}, flags.document_format(), usable_threads(), keep);
  }));
  if (documents.empty()) throw InputError(context.user_input.string() + ": it holds no documents");
  CorpusData data = assemble(Texts(documents.begin(), documents.end()), c.dataset.repeats);
  if (make_engine({.backend = Backend::omp})->vectorise(data.view().slice(0, documents.size())).terms() == 0) {
    const std::string part = head.is_full() ? " in the first " + format_bytes(c.number(head_axis_name)) : "";
    throw InputError(fmt::format("{}: no terms{}: no words, or only stop words", context.user_input.string(), part));
  }
  if (documents.size() == 1 && (is_whole_file || !head.is_full()))
    tell({"it is one document; --set split=lines or field=NAME make it many"});
  return data;
}

std::string folder_of(const fs::path& root, std::size_t document) {
  return fmt::format("{}/{}", root.native(), document / files_a_folder);
}

std::string file_of(const fs::path& root, std::size_t document) {
  return fmt::format("{}/{}.txt", folder_of(root, document), document);
}

}  // namespace

CorpusData load_corpus(const Case& c, const Context& context) {
  if (c.dataset.base == "generated") return generate(c, CounterRandom(context.seed));
  return c.dataset.is_user_input() ? load_users(c, context) : load_real(c);
}

double forecast_bytes(const Case& c, const Context& context) {
  const auto repeats = static_cast<double>(c.dataset.repeats);
  if (c.dataset.is_user_input()) return repeats * size_on_disk(context.user_input, c.number(head_axis_name));
  if (c.dataset.base == paragraphs_set) return repeats * 35e6;
  if (c.dataset.base != "generated") return repeats * (c.dataset.base == "wikispeedia" ? 98e6 : 5e6);
  return repeats * (c.count("documents") > 0 ? c.number("documents") * document_bytes(c) : c.number("corpus"));
}

void write_documents(Corpus corpus, const fs::path& folder) {
  make_folder(folder);
  parallel_for(corpus.documents, files_a_folder, [&](std::size_t first, std::size_t count) {
    make_folder(folder_of(folder, first));
    for (std::size_t d = first; d < first + count; ++d) {
      write_file(file_of(folder, d), bytes_of(corpus[d].substr(0, corpus[d].size() - 1)));
    }
  });
}

void read_documents(const fs::path& folder, std::size_t first, std::size_t count, int threads, CorpusBuffer& buffer) {
  Names texts(count);
  const auto read = [&](std::size_t from, std::size_t size) {
    for (std::size_t i = from; i < from + size; ++i) texts[i] = read_file(file_of(folder, first + i));
  };
  parallel_for(count, 8, read, threads);
  buffer.clear();
  for (const std::string& text : texts) buffer.add(text);
}

}  // namespace breakeven::tfidf
