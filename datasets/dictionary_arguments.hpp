#pragma once

#include "datasets/formats/dictionary.hpp"
#include "harness/measure/command.hpp"
#include "harness/runtime/host/tool_phases.hpp"

namespace breakeven::datasets {

using CompileWords = std::function<std::string(const std::vector<std::string_view>& words)>;

/// Returns what `compile` makes of the lists' words, and tells the user what was skipped. For large lists, that comes
/// from the cache if it was made before under the same `key`.
std::string compile_lists(const std::vector<WordList>& lists, const std::string& key, const WordOfEntry& word_of,
                          const CompileWords& compile);

/// Returns the dictionary of these lists. The segmenter is a workload, so the caller hands it in: `Compiler` is
/// segment::Compiler.
template <class Compiler>
auto load_dictionary(const std::vector<WordList>& lists, const Compiler& compiler) {
  const Phase phase(tool_phases::load_dictionary);
  const auto compile = [&](const std::vector<std::string_view>& words) { return compiler.compile(words); };
  return Compiler::load(compile_lists(lists, compiler.key(), Compiler::word_of_entry, compile));
}

/// --dict and --dict-encoding.
class DictionaryArguments {
 public:
  /// `purpose` starts the help of --dict.
  std::vector<Option> options(const std::string& purpose, bool is_required);

  const Names& paths() const { return paths_; }

  /// Throws an InputError for --dict-encoding alone, and if standard input is meant both here and by `others`.
  void check(const Names& others) const;

  std::vector<WordList> read() const;

 private:
  Names paths_;
  std::string encoding_;
};

}  // namespace breakeven::datasets
