#include "impls/segment/segment.hpp"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "datasets/formats/dictionary.hpp"
#include "harness/runtime/parallel.hpp"
#include "impls/segment/compiler.hpp"
#include "python/native/texts.hpp"

namespace breakeven::python {
namespace {

segment::Rules segment_rules(std::string_view match, bool dictionary_only) {
  return {parse_enum<segment::Algorithm>("value of match", match, segment::algorithm_names), dictionary_only};
}

/// Returns the dictionary of the word lists at `paths` and of the `words`, one a line, and notes on what was skipped.
std::pair<segment::Dictionary, Names> compile_dictionary(const std::vector<nb::bytes>& paths,
                                                         const std::string& encoding, const nb::bytes& words,
                                                         segment::Rules rules) {
  Names files;
  for (const nb::bytes& path : paths) files.emplace_back(path.c_str(), path.size());
  const WithoutGil released;
  Names notes;
  const std::vector<datasets::WordList> lists =
      files.empty()
          ? std::vector<datasets::WordList>{{"the list of words", std::string(words.c_str(), words.size()), true}}
          : datasets::read_word_lists(files, encoding, notes, "encoding=");
  const datasets::DictionaryWords found = datasets::words_in(lists, segment::Compiler::word_of_entry);
  std::ranges::copy(found.notes, std::back_inserter(notes));
  return {segment::Compiler::load(segment::Compiler{rules}.compile(found.words)), notes};
}

/// The words of many texts, as the three buffers of an Arrow array of lists of strings.
class WordLists {
 public:
  /// Threads take stretches of the batch: first to count their words and bytes, and then to copy them.
  void append(tfidf::Corpus batch, const segment::Boundaries& boundaries, int threads) {
    constexpr std::size_t stretch_bytes = std::size_t{64} << 10;
    const std::string_view text(batch.text, batch.bytes());
    std::vector<End> ends(divide_up(text.size(), stretch_bytes) + 1);
    ends[0] = {word_offsets_.size() - 1, text_.size()};
    const auto count = [&](std::size_t first, std::size_t size) {
      End own;
      segment::for_each_word(boundaries, text, first, first + size, [&](segment::Span word) {
        own = {own.words + 1, own.bytes + word.bytes};
      });
      ends[first / stretch_bytes + 1] = own;
    };
    parallel_for(text.size(), stretch_bytes, count, threads);
    for (std::size_t i = 1; i < ends.size(); ++i)
      ends[i] = {ends[i - 1].words + ends[i].words, ends[i - 1].bytes + ends[i].bytes};

    const std::size_t earlier_lists = list_offsets_.size() - 1;
    list_offsets_.resize(earlier_lists + batch.documents + 1);
    word_offsets_.resize(ends.back().words + 1);
    text_.resize(ends.back().bytes);
    std::int64_t* const list_starts = &list_offsets_[earlier_lists];
    const std::span<const std::uint64_t> text_starts(batch.offsets, batch.documents + 1);
    const auto copy = [&](std::size_t first, std::size_t size) {
      End end = ends[first / stretch_bytes];
      std::size_t list = std::ranges::lower_bound(text_starts, first) - text_starts.begin();
      const auto start_lists_before = [&](std::size_t offset) {
        for (; text_starts[list] < offset; ++list) list_starts[list] = end.words;
      };
      segment::for_each_word(boundaries, text, first, first + size, [&](segment::Span word) {
        start_lists_before(word.start + 1);
        end.bytes += text.copy(&text_[end.bytes], word.bytes, word.start);
        word_offsets_[++end.words] = end.bytes;
      });
      start_lists_before(first + size);
    };
    parallel_for(text.size(), stretch_bytes, copy, threads);
    const std::size_t at_end = std::ranges::lower_bound(text_starts, text.size()) - text_starts.begin();
    std::fill(list_starts + at_end, list_offsets_.end(), ends.back().words);
  }

  nb::tuple take() {
    return nb::make_tuple(take_as_numpy<std::int64_t>(list_offsets_), take_as_numpy<std::int64_t>(word_offsets_),
                          take_as_numpy<std::uint8_t>(text_));
  }

  /// Call it before the first append(), and again after take().
  void clear() {
    for (HostArray<std::int64_t>* offsets : {&list_offsets_, &word_offsets_}) {
      offsets->resize(1);
      (*offsets)[0] = 0;
    }
    text_.resize(0);
  }

 private:
  struct End {
    std::size_t words = 0;
    std::size_t bytes = 0;
  };

  HostArray<std::int64_t> list_offsets_;
  HostArray<std::int64_t> word_offsets_;
  HostArray<char> text_;
};

/// An engine that takes Python's texts. Python gives it to one thread at a time, and drops it after an exception.
class WordCutter {
 public:
  WordCutter(const segment::Dictionary& dictionary, segment::Rules rules, Place place)
      : place_(place), gatherer_(place, {is_ascii_space}), tally_(dictionary) {
    const segment::Options options{.backend = place.backend(), .threads = place.threads, .rules = rules};
    engine_ = make_at(place, [&] { return segment::make_engine(dictionary, options); });
  }

  nb::tuple cut(const Texts& texts) {
    {
      const WithoutGil released;
      lists_.clear();
      gatherer_.for_each_batch(texts, [this](tfidf::Corpus batch) {
        lists_.append(batch, engine_->segment({{batch.text, batch.bytes()}}), place_.threads);
      });
    }
    return lists_.take();
  }

  void count(const Texts& texts) {
    const WithoutGil released;
    gatherer_.for_each_batch(texts, [this](tfidf::Corpus batch) {
      engine_->add_counts({{batch.text, batch.bytes()}}, tally_);
    });
  }

  /// Returns the words that count() has met since the last call, the commonest first.
  nb::dict take_counts() {
    const std::vector<segment::WordCount> sorted = make_at({}, [this] {
      engine_->finish_counts(tally_);
      std::vector<segment::WordCount> all = tally_.sorted();
      tally_.clear();
      return all;
    });
    nb::dict counts;
    for (const auto& [word, number] : sorted) counts[string_of(word)] = number;
    return counts;
  }

 private:
  Place place_;
  Gatherer gatherer_;
  segment::Tally tally_;
  WordLists lists_;
  std::unique_ptr<segment::Engine> engine_;
};

}  // namespace

void bind_segment(nb::module_& module) {
  const nb::class_<segment::Rules> rules(module, "SegmentRules");
  module.def("segment_rules", segment_rules);
  nb::class_<segment::Dictionary>(module, "Dictionary").def("lines", &segment::Dictionary::lines);
  module.def("compile_dictionary", compile_dictionary);
  nb::class_<WordCutter>(module, "WordCutter")
      .def(nb::init<const segment::Dictionary&, segment::Rules, Place>())
      .def("cut", &WordCutter::cut)
      .def("count", &WordCutter::count)
      .def("take_counts", &WordCutter::take_counts);
}

}  // namespace breakeven::python
