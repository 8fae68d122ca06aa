// The same longest match, with Taku Kudo's darts as the dictionary, and the same bitmap as its output.
#include <darts.h>

#include "harness/runtime/error.hpp"
#include "harness/runtime/parallel.hpp"
#include "impls/segment/bench/instance.hpp"

namespace breakeven::segment {
namespace {

class DartsEngine final : public Engine {
 public:
  explicit DartsEngine(const Dictionary& dictionary) {
    std::vector<const char*> keys;
    std::vector<std::size_t> lengths;
    for (std::size_t i = 0; i < dictionary.size(); ++i) {
      keys.push_back(dictionary[i].data());
      lengths.push_back(dictionary[i].size());
    }
    if (trie_.build(keys.size(), keys.data(), lengths.data()) != 0)
      throw InputError("darts cannot build this dictionary");
  }

  Boundaries& segment(Texts texts) override {
    const std::string_view text = texts.bytes;
    result_.bits.resize(divide_up(text.size(), 64));
    std::fill(result_.bits.begin(), result_.bits.end(), 0);
    std::array<Darts::DoubleArray::result_pair_type, Dictionary::most_characters> found{};
    for (std::size_t at = 0; at < text.size();) {
      result_.bits[at / 64] |= std::uint64_t{1} << at % 64;
      if (const std::size_t words = trie_.commonPrefixSearch(&text[at], found.data(), found.size(), text.size() - at)) {
        at += found[words - 1].length;
        continue;
      }
      Cursor cursor{text.data(), text.size(), at};
      const auto peek = [&] { return run_kind(Cursor(cursor).next()); };
      RunKind own = run_kind(cursor.next());
      at = cursor.at;
      for (bool goes_on = is_alphanumeric(own); goes_on;) {
        at = cursor.at;
        const RunKind next = run_kind(cursor.next());
        goes_on = run_goes_on(own, next, peek);
        own = next;
      }
    }
    return result_;
  }

  Tally& count(Texts /*texts*/) override { throw InputError("the darts variant does not count"); }

 private:
  Darts::DoubleArray trie_;
  Boundaries result_;
};

}  // namespace

std::unique_ptr<Engine> make_darts_engine(const Dictionary& dictionary) {
  return std::make_unique<DartsEngine>(dictionary);
}

std::string darts_obstacle() { return ""; }

}  // namespace breakeven::segment
