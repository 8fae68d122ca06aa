// A word list and a text. The tuned engines must cut and count as the paper's does.
#include "datasets/formats/dictionary.hpp"
#include "datasets/formats/texts.hpp"
#include "impls/segment/compiler.hpp"
#include "impls/segment/segment.hpp"
#include "tests/fuzz/fuzz.hpp"

void breakeven::fuzz::try_input(std::string_view input) {
  using namespace segment;
  const Names parts = parts_of(input, 2);
  Names notes;
  const auto lists = datasets::read_word_lists({scratch_file("words", parts[0])}, {}, notes);
  const Dictionary dictionary(datasets::words_in(lists, Compiler::word_of_entry).words);
  const std::string text = datasets::read_texts({scratch_file("text", parts[1])}, {.replaces = true}, notes);

  const Rules rules{static_cast<Algorithm>(input.size() % 3), input.size() % 2 == 0};
  const auto reference = make_engine(dictionary, {.method = Method::paper, .rules = rules});
  const std::vector<Span> spans = spans_of(reference->segment({text}), text);
  const std::vector<WordCount> counts = reference->count({text}).sorted();
  for (const Backend backend : {Backend::seq, Backend::omp}) {
    const auto engine =
        make_engine(dictionary, {.backend = backend, .threads = 2, .rules = rules, .tuned = {.chunk_bytes = 64}});
    require(spans_of(engine->segment({text}), text) == spans, "the words agree");
    require(engine->count({text}).sorted() == counts, "the counts agree");
  }
}
