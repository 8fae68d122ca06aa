#pragma once

#include <string>
#include <vector>

#include "impls/segment/segment.hpp"

/// What every engine must do, on the CPU and on the GPU. Each property tries all rules on the options that it gets.
namespace breakeven::segment::properties {

struct Sample {
  std::vector<std::string> words;
  std::string text;

  Dictionary dictionary() const { return Dictionary({words.begin(), words.end()}); }
};

/// Few characters of every kind, so that words overlap and runs meet words all the time.
Sample random_sample(std::uint64_t seed, std::size_t characters);

/// The definition, transcribed: substrings are looked up in a set.
std::vector<Span> naive_spans(const Sample& sample, Rules rules);

std::vector<Rules> all_rules();
void expect(const Sample& sample, Rules rules, const Boundaries& boundaries, const Tally& tally);

void gives_the_worked_example(Options options);
void keeps_numbers_whole(Options options);
void drops_invisible_separators(const Options& options);
/// `block_bytes` is what the engine decodes at a time.
void keeps_numbers_whole_at_every_border(Options options, std::size_t block_bytes);
void agrees_on_random_texts(const Options& options, int rounds);
void is_exact_where_words_overlap_without_end(const Options& options);
void takes_long_words_and_long_runs(const Options& options);
void counts_many_distinct_runs(Options options);
void keeps_every_character(Options options);
void survives_bytes_that_are_not_utf8(Options options);

}  // namespace breakeven::segment::properties
