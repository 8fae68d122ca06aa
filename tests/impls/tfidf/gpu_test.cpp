#include <cmath>
#include <cstring>

#include "harness/runtime/device_array.hpp"
#include "harness/runtime/host_buffer.hpp"
#include "impls/tfidf/bench/check.hpp"
#include "tests/impls/tfidf/properties.hpp"
#include "tests/impls/tfidf/similar_properties.hpp"
#include "tests/simulated_gpu.hpp"
#include "tests/support.hpp"

namespace breakeven::tfidf {
namespace {

using namespace properties;
using testing::refuses;

Options tuned(TunedSettings settings = {}) { return {.backend = Backend::cuda, .tuned = settings}; }

Options paper(Method method, PaperSettings settings = {}) {
  settings.expected_terms = 4000;
  return {.backend = Backend::cuda, .method = method, .paper = settings};
}

/// Holds a corpus in GPU memory, `skew` bytes past an aligned address and with not a byte to spare.
class OnDevice {
 public:
  explicit OnDevice(const Options& options) : engine_(make_device_engine(options)) {}

  const Matrix& vectorise(Corpus corpus, std::size_t skew = 0, const Model* model = nullptr) {
    const Stream stream;
    const std::size_t bytes = corpus.offsets[corpus.documents];
    const DeviceBuffer text(skew + bytes);
    copy_async(text.data() + skew, corpus.text, bytes, stream.get());
    DeviceArray<std::uint64_t> offsets;
    const Corpus there{text.data<char>() + skew, offsets.assign(corpus.offsets, corpus.documents + 1, stream.get()),
                       corpus.documents};
    download(engine_->vectorise_on_device(there, stream.get(), model), matrix_, stream.get());
    return matrix_;
  }

 private:
  std::unique_ptr<DeviceEngine> engine_;
  Matrix matrix_;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(tfidf_gpu)

BOOST_AUTO_TEST_CASE(every_engine_has_the_common_properties) {
  for (const Options& options :
       {tuned(), paper(Method::paper_atomic, {.batch = 5}), paper(Method::paper_nonatomic, {.batch = 5})}) {
    gives_the_worked_example(options);
    handles_awkward_corpora(options, 4);
    handles_degenerate_corpora(options);
    takes_a_corpus_in_parts(options);
    refuses_bad_bounds_and_recovers(options);
  }
}

BOOST_AUTO_TEST_CASE(a_word_is_one_term_however_it_was_typed) {
  for (const Options& options : {tuned(), tuned({.chunk_bytes = 2000}), paper(Method::paper_atomic, {.batch = 2}),
                                 paper(Method::paper_nonatomic)}) {
    makes_one_term_of_a_word(options);
    follows_every_rule_and_folding(options);
    makes_room_for_tokens_that_grow(options);
    sorts_a_long_run_of_marks(options, 100);
  }
}

BOOST_AUTO_TEST_CASE(models_ngrams_and_scikit_learns_rule) {
  for (const Options& options : {tuned(), tuned({.device_bytes = 32 << 10}), paper(Method::paper_atomic)}) {
    applies_a_model(options);
    follows_sklearns_rule(options);
    if (options.method == Method::tuned) makes_ngrams(options);
  }
}

BOOST_AUTO_TEST_CASE(a_model_and_ngrams_apply_in_gpu_memory) {
  Options options = tuned();
  options.ngrams = {1, 2};
  const Model model =
      make_engine({.ngrams = options.ngrams})->fit(corpus_of(awkward_documents(CounterRandom(1), 30, 500)).view());
  const CorpusBuffer corpus = corpus_of(awkward_documents(CounterRandom(2), 30, 500));
  const auto host = make_engine(model.options);
  const Matrix& expected = host->transform(corpus.view(), model);
  OnDevice device(options);
  const Matrix& matrix = device.vectorise(corpus.view(), 3, &model);
  BOOST_TEST(matrix.terms() == model.terms());
  BOOST_TEST(std::ranges::equal(matrix.row_offsets, expected.row_offsets));
  BOOST_TEST(std::ranges::equal(matrix.columns, expected.columns));
  BOOST_TEST(
      std::ranges::equal(matrix.values, expected.values, [](float a, float b) { return std::abs(a - b) <= 1e-6 * b; }));
}

BOOST_AUTO_TEST_CASE(settings_change_no_result) {
  for (Options options :
       {tuned({.scan_threads = 32, .row_threads = 32, .row_slots = 256}),
        tuned({.scan_threads = 992, .row_threads = 512, .row_slots = 4096}), tuned({.pins_result = false}),
        paper(Method::paper_atomic, {.document_threads = 7, .overlap = false}),
        paper(Method::paper_atomic, {.occurrence_blocks = 1}),
        paper(Method::paper_nonatomic, {.document_threads = 1, .occurrence_blocks = 7})}) {
    options.stem = false;
    options.stop_words = {"É, a's", "中文"};
    options.pruning.min_df = 2;
    handles_awkward_corpora(options, 2);
  }
  BOOST_TEST(refuses([] { make_engine(tuned({.scan_threads = 48})); }, "multiple of 32"));
  BOOST_TEST(refuses([] { make_engine(tuned({.row_slots = 3000})); }, "power of two"));
}

BOOST_AUTO_TEST_CASE(pruning_and_either_weighting_give_the_hosts_matrix) {
  Names documents = awkward_documents(CounterRandom(5), 300, 2000);
  for (std::string& document : documents) document += " everywhere";
  const CorpusBuffer corpus = corpus_of(documents);
  for (const Weighting weighting : {Weighting::paper, Weighting::sklearn, Weighting::bm25}) {
    for (const Pruning& pruning : {Pruning{}, {.min_df = 3}, {.max_df = 0.1}, {.max_features = 50}, {.min_df = 1000}}) {
      Options options = tuned();
      options.weighting = weighting;
      options.pruning = pruning;
      const auto host = make_engine({.method = Method::paper, .weighting = weighting, .pruning = pruning});
      const Matrix& expected = host->vectorise(corpus.view());
      BOOST_TEST(compare(OnDevice(options).vectorise(corpus.view()), expected).note == "");
      BOOST_TEST(compare(make_engine(options)->vectorise(corpus.view()), expected).note == "");
      options.tuned.device_bytes = 32 << 10;
      BOOST_TEST(compare(make_engine(options)->vectorise(corpus.view()), expected).note == "");
    }
  }
}

BOOST_AUTO_TEST_CASE(neither_the_corpus_nor_a_document_has_to_fit) {
  const Options options = tuned({.device_bytes = 32 << 10});
  handles_awkward_corpora(options, 2);
  takes_a_corpus_in_parts(options);
  Names shared_term = awkward_documents(CounterRandom(3), 12, 500);
  for (std::string& document : shared_term) document += " everywhere";
  matches_oracle(shared_term, options);
  std::string no_ascii;
  for (int i = 0; i < 200; ++i) no_ascii += "中文。𐐀😀";
  matches_oracle({no_ascii, std::string(700, ' ') + std::string(900, 'z'), "中文"}, tuned({.chunk_bytes = 301}));
}

BOOST_AUTO_TEST_CASE(rows_of_every_size_class_and_tables_that_grow) {
  Names documents;
  for (const std::size_t terms : {1,   15,  16,  17,  31,  32,   33,   63,   64,   65,     120,    121,   192,
                                  193, 480, 481, 960, 961, 1280, 1281, 3840, 3841, 14'464, 14'465, 17'000}) {
    documents.push_back(distinct_words(terms, terms));
  }
  for (const std::size_t tokens : {240, 960, 1920}) {
    const std::string twice = distinct_words(0, tokens);
    documents.push_back(twice.substr(0, twice.size() / 2));
  }
  const auto engine = make_engine(tuned({.chunk_bytes = 1 << 20}));
  matches_oracle(documents, {}, [&](Corpus corpus) -> Matrix& {
    engine->add(corpus.slice(0, 2));
    engine->add(corpus.slice(2, corpus.documents - 2));
    return engine->finish();
  });
}

// The sort ranks up to 2,048 terms at once, and reads the text of those that agree in twelve bytes.
BOOST_AUTO_TEST_CASE(terms_with_a_common_start_are_sorted) {
  for (const int terms : {2047, 2048, 3000}) {
    std::string text;
    for (int i = 0; i < terms; ++i) text += std::string(i % 3 == 0 ? 11 : 13, 'q') + std::to_string(i) + " ";
    matches_oracle({text, "one"}, tuned());
  }
}

BOOST_AUTO_TEST_CASE(a_corpus_on_the_device_may_lie_anywhere) {
  for (const std::size_t chunk : {0, 3000}) {
    OnDevice device(tuned({.chunk_bytes = chunk}));
    for (const std::size_t skew : {0, 1, 15}) {
      matches_oracle(awkward_documents(CounterRandom(skew), 9, 1500), {},
                     [&](Corpus corpus) -> const Matrix& { return device.vectorise(corpus, skew); });
    }
    matches_oracle({}, {}, [&](Corpus corpus) -> const Matrix& { return device.vectorise(corpus); });
    const std::array<std::uint64_t, 3> open_ended{0, 3, 5};
    BOOST_TEST(refuses([&] { device.vectorise({"ab cd", open_ended.data(), 2}); }, "document 1, counting from 0"));
    const std::array<std::uint64_t, 4> falling{0, 3, 0, 3};
    BOOST_TEST(refuses([&] { device.vectorise({"ab ", falling.data(), 3}); }, "offsets fall"));
  }
}

BOOST_AUTO_TEST_CASE(tokens_straddle_tiles) {
  Names documents;
  for (std::size_t shift = 0; shift < 40; ++shift)
    documents.push_back(std::string(1000, ' ') + "Ⱥ中𐐀x—" + std::string(9, 'Q'));
  documents.insert(documents.end(), {std::string(3000, 'y') + "ed", std::string(3000, 'Y') + "ing"});
  matches_oracle(documents, tuned());
}

BOOST_AUTO_TEST_CASE(the_papers_tables_report_their_limits) {
  for (const Method method : {Method::paper_atomic, Method::paper_nonatomic}) {
    const auto run = [&](PaperSettings settings, const Names& documents) {
      return [=] { make_engine(paper(method, settings))->vectorise(corpus_of(documents).view()); };
    };
    BOOST_TEST(refuses(run({.document_threads = 1, .bucket_size = 2}, {"x", "x x x"}),
                       "document 1, counting from 0: a bucket"));
    BOOST_TEST(refuses(run({.key_bits = 1}, {"bat bet bit"}), "one key and one identity"));
    BOOST_TEST(refuses(run({.key_bits = 1}, {"bat", "bet", "bit"}), "one key and one identity"));
    BOOST_TEST(refuses(run({}, Names{distinct_words(0, 20'000)}), "occurrence table is full"));
  }
}

BOOST_AUTO_TEST_CASE(similar_documents_match_dense_products) { finds_similar_documents(Backend::cuda, 40); }

BOOST_AUTO_TEST_CASE(a_search_keeps_its_candidates_and_odd_values) {
  matches_the_plain_search(Backend::cuda, 5);
  keeps_what_single_precision_would_lose(Backend::cuda);
}

BOOST_AUTO_TEST_CASE(an_engine_keeps_its_gpu) {
  for (const Options& options : {tuned(), paper(Method::paper_atomic, {.batch = 2})}) {
    const auto engine = make_engine(options);
    testing::call_from_another_gpu([&] {
      matches_oracle({"The cats ran.", "A cat runs.", "Dogs bark."}, options,
                     [&](Corpus corpus) -> Matrix& { return engine->vectorise(corpus); });
    });
  }
}

BOOST_AUTO_TEST_CASE(more_scan_threads_than_shared_memory_holds_are_refused) {
  constexpr int turings_shared_bytes = 64 << 10;
  testing::with_shared_memory(turings_shared_bytes, [] {
    BOOST_TEST(refuses([] { make_engine(tuned({.scan_threads = 1024})); }, "scan_threads may be at most 992"));
    gives_the_worked_example(tuned({.scan_threads = 992}));
  });
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(tfidf_gpu_large)

BOOST_AUTO_TEST_CASE(many_awkward_corpora) {
  for (const Options& options : {tuned(), tuned({.device_bytes = 200 << 10})}) handles_awkward_corpora(options, 40);
}

// So many terms have some ten pairs whose 32-bit hashes are equal.
BOOST_AUTO_TEST_CASE(colliding_hashes_merge_no_terms) {
  const Names documents{distinct_words(0, 300'000), distinct_words(290'000, 20'000), std::string(1 << 20, 'y')};
  for (const Options& options : {tuned(), tuned({.device_bytes = 8 << 20})}) matches_oracle(documents, options);
}

BOOST_AUTO_TEST_CASE(a_million_marks_on_one_letter) {
  for (const Options& options : {tuned(), paper(Method::paper_atomic)}) sorts_a_long_run_of_marks(options, 1'000'000);
}

BOOST_AUTO_TEST_CASE(a_result_that_is_not_pinned_comes_in_many_chunks) {
  matches_oracle({distinct_words(0, 400'000), distinct_words(300'000, 400'000), "one"}, tuned({.pins_result = false}));
}

// An eighth of this memory holds a million entries, which the corpus has twice over.
BOOST_AUTO_TEST_CASE(rows_that_wait_on_the_host_travel_in_many_chunks) {
  Names documents{"one"};
  for (const std::size_t first : {0, 1, 300'000, 7, 11}) documents.push_back(distinct_words(first, 400'001));
  matches_oracle(documents, tuned({.device_bytes = 64 << 20}));
}

BOOST_AUTO_TEST_CASE(similarity_outgrows_shared_memory) { finds_similar_documents(Backend::cuda, 8000); }

BOOST_AUTO_TEST_CASE(the_tuned_search_gives_the_plain_ones_result) { matches_the_plain_search(Backend::cuda, 240); }

BOOST_AUTO_TEST_CASE(a_term_in_every_document_does_not_make_it_quadratic) {
  const OwnedRows rows = copes_with_a_term_in_every_document(Backend::cuda);
  const Search beyond_the_tuned_kernel{.most = 129, .backend = Backend::cuda};
  BOOST_TEST(find_similar(rows.first(20), rows.all(), beyond_the_tuned_kernel).left_to_host == 20);
  require_plain_result(rows.first(20), rows.all(), beyond_the_tuned_kernel);
}

BOOST_AUTO_TEST_CASE(long_queries_and_many_neighbours_go_to_the_plain_kernel) {
  OwnedRows rows = random_rows(3, 9000);
  for (const std::uint32_t terms : {255, 256, 257, 900}) {
    std::map<std::uint32_t, float> row;
    for (std::uint32_t term = 0; term < terms; ++term) row[term] = 1 + static_cast<float>(term % 7);
    rows.add(row);
  }
  for (const std::size_t most : {3, 128, 129})
    require_plain_result(rows.all(), rows.all(), {.most = most, .backend = Backend::cuda, .skips_own = true});
}

BOOST_AUTO_TEST_CASE(offsets_pass_32_bits_and_a_count_may_not) {
  constexpr std::size_t bytes = (std::size_t{1} << 32) + 4096;
  const HostBuffer text(bytes + 4);
  std::ranges::fill(text.as<std::uint16_t>(), 'x' | ' ' << 8);
  std::memcpy(text.data() + bytes, "end.", 4);
  for (const Backend backend : {Backend::cuda, Backend::omp}) {
    const auto engine = make_engine({.backend = backend});
    const std::array<std::uint64_t, 4> offsets{0, bytes / 2, bytes, bytes + 4};
    const Matrix& matrix = engine->vectorise({text.as<char>().data(), offsets.data(), 3});
    BOOST_TEST(std::string(matrix.term_text.begin(), matrix.term_text.end()) == "endx");
    BOOST_TEST(std::vector(matrix.columns.begin(), matrix.columns.end()) == std::vector<std::uint32_t>({1, 1, 0}));
    BOOST_TEST(std::abs(matrix.values[1] - std::log(1.5)) < 1e-6);
    const std::array<std::uint64_t, 2> whole{0, bytes};
    BOOST_TEST(refuses([&] { engine->vectorise({text.as<char>().data(), whole.data(), 1}); }, "more than 2^31 times"));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace breakeven::tfidf
