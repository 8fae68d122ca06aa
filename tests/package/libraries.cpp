// Calls each workload's library as its page in docs/ does.
#include <algorithm>
#include <cstdio>

#include "impls/recode/recode.hpp"
#include "impls/segment/chunker.hpp"
#include "impls/segment/paper_engine.hpp"
#include "impls/segment/segment.hpp"
#include "impls/ssi/ssi.hpp"
#include "impls/tfidf/similar.hpp"
#include "impls/tfidf/tfidf.hpp"
#include "impls/xml/xml.hpp"

using namespace breakeven;

namespace {

bool recodes() {
  const std::vector<std::uint32_t> map{0, 2, 3};
  std::vector<std::uint32_t> column{2, 0, 1, 2};
  const auto engine = recode::make_engine({.backend = Backend::omp});
  engine->set_map(map);
  engine->recode({column.data(), column.size()}, {column.data(), column.size()});
  return column == std::vector<std::uint32_t>{3, 0, 2, 3};
}

tfidf::Matrix vectors() {
  tfidf::CorpusBuffer corpus;
  for (const char* text : {"Cats run.", "A cat sleeps.", "Dogs bark."}) corpus.add(text);
  return std::move(tfidf::make_engine({.backend = Backend::omp})->vectorise(corpus.view()));
}

bool vectorises() { return vectors().term(1) == "cat"; }

bool trains() {
  const ssi::Documents documents = ssi::with_unit_rows(vectors());
  const std::vector<ssi::Link> links{{0, 1}};
  const auto trainer = ssi::make_trainer(documents, links, {.backend = Backend::omp});
  trainer->train(100);
  return trainer->progress().triples == 100 && trainer->progress().updates > 0;
}

bool segments() {
  const segment::Dictionary dictionary({"研究", "研究生", "生命", "起源"});
  const auto engine = segment::make_engine(dictionary, {.backend = Backend::omp});
  const std::string_view text = "研究生命起源";
  return segment::spans_of(engine->segment({text}), text) == std::vector<segment::Span>{{0, 9}, {9, 3}, {12, 6}};
}

bool counts_each_text() {
  segment::PaperEngine engine(segment::Dictionary({"研究"}), {});
  const std::vector<std::uint64_t> ends{13, 19};
  const segment::TextCounts& counts = engine.count_each({"研究研究\n研究", ends});
  return counts.size() == 2 && counts[0].at(0).word == "研究" && counts[0].at(0).count == 2 &&
         counts[1].at(0).count == 1;
}

bool counts_in_chunks() {
  const segment::Dictionary dictionary({"研究"});
  const auto engine = segment::make_engine(dictionary, {});
  segment::Tally total(dictionary);
  segment::Chunker chunker(dictionary, 64, [&](std::string_view chunk) { total += engine->count({chunk}); });
  for (int i = 0; i < 100; ++i) chunker.add("研究");
  chunker.finish();
  return total.sorted() == std::vector<segment::WordCount>{{"研究", 100}};
}

bool parses() {
  return xml::Parser({.backend = Backend::omp}).parse("<a><b id='1'/></a>").summary == xml::Summary{2, 1, 2};
}

}  // namespace

int main() {
  int code = 0;
  for (const auto& [name, works] : {std::pair("recode", &recodes),
                                    {"tfidf", &vectorises},
                                    {"ssi", &trains},
                                    {"segment", &segments},
                                    {"segment's PaperEngine", &counts_each_text},
                                    {"segment's Chunker", &counts_in_chunks},
                                    {"xml", &parses}}) {
    if (works()) continue;
    std::fprintf(stderr, "%s gave a wrong result\n", name);
    code = 1;
  }
  return code;
}
