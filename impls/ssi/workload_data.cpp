#include "impls/ssi/workload_data.hpp"

#include "datasets/catalogue.hpp"
#include "datasets/links.hpp"
#include "datasets/topics.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven::ssi {
namespace {

constexpr double held_out_share = 0.1;
constexpr std::size_t documents_at_a_time = 16384;

void add_all(tfidf::Engine& engine, const Names& texts) {
  tfidf::CorpusBuffer buffer;
  for (const std::string& text : texts) buffer.add(text);
  engine.add(buffer.view());
}

std::vector<Link> generate(const Case& c, CounterRandom random, tfidf::Engine& engine) {
  const std::size_t documents = c.count("documents");
  const datasets::Topics topics(documents, c.count("words"), random);
  for (std::size_t done = 0; done < documents; done += documents_at_a_time) {
    Names texts(std::min(documents_at_a_time, documents - done));
    parallel_for(texts.size(), 64, [&](std::size_t first, std::size_t count) {
      for (std::size_t i = first; i < first + count; ++i) topics.append(done + i, texts[i]);
    });
    add_all(engine, texts);
  }
  std::vector<Link> links;
  for (std::uint32_t d = 0; d < documents; ++d) {
    for (std::size_t i = 0; i < datasets::Topics::links_a_document; ++i)
      links.push_back({d, static_cast<std::uint32_t>(topics.link(d, i))});
  }
  return links;
}

std::vector<Link> read_wikispeedia(tfidf::Engine& engine) {
  auto files = datasets::real_set("wikispeedia").read([](const std::string& name) {
    return name.ends_with(".txt") || name == "links.tsv";
  });
  std::string link_text = std::move(files.extract("links.tsv").mapped());
  Names names;
  Names texts;
  for (auto& [name, text] : files) {
    names.push_back(name);
    texts.push_back(std::move(text));
  }
  add_all(engine, texts);
  std::vector<Link> links;
  for (const auto& [source, target] : datasets::read_links(std::move(link_text), "links.tsv", names).pairs)
    links.push_back({source, target});
  return links;
}

}  // namespace

LinkedCorpus load_corpus(const Case& c, const Context& context) {
  if (c.dataset.repeats > 1) throw InputError(c.dataset.text() + ": a linked corpus cannot be repeated");
  const CounterRandom random(context.seed);
  const auto engine = tfidf::make_engine(vector_options(c.count("words")));
  std::vector<Link> links =
      c.dataset.base == "generated" ? generate(c, random.fork(5), *engine) : read_wikispeedia(*engine);
  return {with_unit_rows(std::move(engine->finish())), split_links(std::move(links), held_out_share, random.fork(3))};
}

}  // namespace breakeven::ssi
