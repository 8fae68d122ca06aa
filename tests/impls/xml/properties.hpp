#pragma once

#include <functional>

#include "impls/xml/xml.hpp"

/// What every parser must do, on the CPU and on the GPU. Expat is the oracle.
namespace breakeven::xml::properties {

using Parse = std::function<const Tree&(std::string_view)>;

/// From memory, or streaming if the options name a size of piece.
Parse parser_for(const Options& options);

/// Content with every construct that a seam can get wrong.
extern const std::string tricky;

std::string repeated(std::string_view text, std::size_t times);

/// Well-formed. The seed also picks how dense, deep and long-winded it is.
std::string random_document(std::uint64_t seed, std::size_t bytes);

void expect_expats_tree(const Parse& parse, std::string_view text);

void gives_the_worked_example(const Parse& parse);
void agrees_on_random_documents(const Parse& parse, int rounds, std::size_t bytes);
void takes_extreme_shapes(const Parse& parse, std::size_t size);
void names_each_fault(const Parse& parse);
void rejects_every_truncation(const Parse& parse);
void judges_damage_as_the_reference_does(const Parse& parse, int rounds, std::size_t bytes, bool checks = true);
void expands_what_a_dtd_declares(const Parse& parse);

/// Moves `tricky` a byte at a time over the offset `boundary`, counted from the end of the root's tag.
void is_exact_across(const Parse& parse, std::size_t boundary);

/// Content that the full check must accept or refuse.
struct Sample {
  std::string content;
  /// The start of the message, from its column on. Empty if the content is well-formed.
  std::string fault;
};
const std::vector<Sample>& check_samples();

/// Puts the sample after `padding` spaces in a root, with `after` behind it, and expects its verdict.
void expect_verdict(const Parse& parse, const Sample& sample, std::size_t padding, std::string_view after = "");

void checks_each_sample(const Parse& parse);

/// Moves each sample a byte at a time over the offset `boundary` of the document.
void checks_samples_across(const Parse& parse, std::size_t boundary);

/// On random documents with a few bits of text put in or changed: accepts what expat does and no more, and names the
/// fault as the reference does.
void checks_as_expat_does(const Parse& parse, int rounds, std::size_t bytes);

void finds_a_duplicate_among(const Parse& parse, std::size_t attributes);

/// For a parser with `checks` off.
void looks_only_at_tags(const Parse& parse);

}  // namespace breakeven::xml::properties
