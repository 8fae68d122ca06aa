#include "impls/ssi/bench/data.hpp"

#include <fmt/format.h>

#include "datasets/catalogue/catalogue.hpp"
#include "datasets/flags.hpp"
#include "datasets/formats/links.hpp"
#include "datasets/io/head.hpp"
#include "datasets/io/input.hpp"
#include "harness/runtime/parallel.hpp"
#include "harness/tool/notes.hpp"
#include "impls/ssi/core/link_pairs.hpp"
#include "impls/tfidf/batcher.hpp"

namespace breakeven::ssi {
namespace {

constexpr double held_out_share = 0.1;
constexpr std::size_t documents_at_a_time = 16384;

/// Keeps the names of documents, and passes their texts on.
struct DocumentSink {
  void add(std::string name, std::string_view text) {
    names.push_back(std::move(name));
    take(text);
  }

  Names& names;
  std::function<void(std::string_view)> take;
};

std::vector<Link> generate(const Case& c, const Context& context, DocumentSink& sink) {
  const std::size_t documents = c.count("documents");
  const datasets::Topics topics = topics_of(c, context);
  for (std::size_t done = 0; done < documents; done += documents_at_a_time) {
    Names texts(std::min(documents_at_a_time, documents - done));
    parallel_for(texts.size(), 64, [&](std::size_t first, std::size_t count) {
      for (std::size_t i = first; i < first + count; ++i) topics.append(done + i, texts[i]);
    });
    for (std::size_t i = 0; i < texts.size(); ++i) sink.add(std::to_string(done + i), texts[i]);
  }
  std::vector<Link> links;
  for (std::uint32_t d = 0; d < documents; ++d) {
    for (std::size_t i = 0; i < datasets::Topics::links_a_document; ++i)
      links.push_back({d, static_cast<std::uint32_t>(topics.link(d, i))});
  }
  return links;
}

std::vector<Link> read_wikispeedia(DocumentSink& sink) {
  auto files = datasets::real_set("wikispeedia").read([](const std::string& name) {
    return name.ends_with(".txt") || name == "links.tsv";
  });
  std::string link_text = std::move(files.extract("links.tsv").mapped());
  for (const auto& [name, text] : files) sink.add(name, text);
  Names notes;
  datasets::TextReader text(datasets::stream_of(std::move(link_text), "links.tsv"), {}, notes);
  return links_of(datasets::read_links(std::move(text), {sink.names, {}, {}}, notes));
}

bool starts_with_export(const std::string& path, const datasets::DocumentFormat& format) {
  Names notes;
  const std::vector<datasets::InputFile> files = datasets::list_input(path, format.encoding, notes);
  return !format.splits_files() && !files.empty() && datasets::is_wiki_export(*files.front().open(), format.encoding);
}

std::vector<Link> read_users(const Case& c, const Context& context, DocumentSink& sink) {
  const auto has_enough = [&] { return sink.names.size() == c.count(head_axis_name); };
  const auto keep = [&](const std::string& document, std::string_view text) {
    sink.add(document, text);
    if (has_enough()) throw datasets::Enough();
  };
  const datasets::DocumentFormat format = datasets::InputFlags(datasets::InputFlags::Kind::corpus, c).document_format();
  const std::filesystem::path file = links_file_of(c, context);
  if (file.empty()) {
    datasets::WikiLinks links(usable_threads());
    tell(datasets::read_documents({context.user_input}, format, usable_threads(), keep, nullptr, &links));
    return links_of(links.pairs(sink.names.size()));
  }
  if (!std::filesystem::is_regular_file(file))
    throw InputError(file.string() + ": no such file; --set links=FILE names the links beside the corpus");
  datasets::IdColumns id_columns;
  tell(datasets::read_documents({context.user_input}, format, usable_threads(), keep, &id_columns));
  Names notes;
  datasets::TextReader text = datasets::open_text(file, format.encoding, notes);
  const datasets::LinkPairs pairs =
      datasets::read_links(std::move(text), {sink.names, format, id_columns, c.word("link_columns")}, notes);
  // Most links lead out of the head of a corpus, so notes on them would mislead.
  if (!has_enough()) tell(notes);
  return links_of(pairs);
}

std::vector<Link> read_into(const Case& c, const Context& context, DocumentSink sink) {
  if (c.dataset.is_user_input()) return datasets::load_for_case([&] { return read_users(c, context, sink); });
  return c.dataset.base == "generated" ? generate(c, context, sink) : read_wikispeedia(sink);
}

}  // namespace

std::filesystem::path links_file_of(const Case& c, const Context& context) {
  const datasets::DocumentFormat format = datasets::InputFlags(datasets::InputFlags::Kind::corpus, c).document_format();
  if (c.word("links") == usual_links_file && starts_with_export(context.user_input, format)) return {};
  return std::filesystem::weakly_canonical(context.user_input).parent_path() / c.word("links");
}

datasets::Topics topics_of(const Case& c, const Context& context) {
  return {c.count("documents"), c.count("words"), CounterRandom(context.seed).fork(5)};
}

std::vector<Link> read_corpus(const Case& c, const Context& context,
                              const std::function<void(std::string_view)>& take) {
  Names names;
  return read_into(c, context, {names, take});
}

LinkedCorpus load_corpus(const Case& c, const Context& context) {
  if (c.dataset.repeats > 1) throw InputError(c.dataset.text() + ": a linked corpus cannot be repeated");
  const CounterRandom random(context.seed);
  const auto engine = tfidf::make_engine(vector_options(c.count("words")));
  Names names;
  tfidf::Batcher batcher(*engine, names);
  std::vector<Link> links = read_into(c, context, {names, [&](std::string_view text) { batcher.add(text); }});
  LinkedCorpus corpus{with_unit_rows(std::move(batcher.finish())),
                      split_links(std::move(links), held_out_share, random.fork(3))};
  if (corpus.documents.entries() == 0 || corpus.links.kept.empty() || corpus.links.held_out.empty()) {
    throw InputError(fmt::format("{}: {} documents, {} terms and {} usable links are too few to both train and test on",
                                 c.dataset.text(), corpus.documents.documents(), corpus.documents.terms(),
                                 corpus.links.kept.size() + corpus.links.held_out.size()));
  }
  return corpus;
}

Problem::Problem(LinkedCorpus loaded, std::uint64_t seed)
    : corpus(std::move(loaded)),
      held_out(corpus.documents, corpus.links.held_out, seed),
      cosine_error(error_of(held_out.cosine_leads())) {
  constexpr std::size_t sample = 200;
  const TripleSampler sampler = make_sampler(corpus.links.kept, corpus.documents.documents(), CounterRandom(seed));
  for (std::size_t i = 0; i < sample; ++i) {
    const Triple triple = sampler(i);
    for (const std::uint32_t document : {triple.query, triple.relevant, triple.other})
      entries_a_triple += static_cast<double>(vector_of(corpus.documents, document).size) / sample;
  }
}

}  // namespace breakeven::ssi
