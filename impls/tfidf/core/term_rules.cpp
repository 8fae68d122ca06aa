#include "impls/tfidf/core/term_rules.hpp"

#include <bit>
#include <set>

#include "impls/tfidf/tfidf.hpp"

namespace breakeven::tfidf {
namespace {

std::set<std::string> tokens_of(const Names& texts, const AlphabetView& alphabet) {
  std::set<std::string> tokens;
  for (const std::string& text : texts) {
    std::string token(usual_room(text.size()), '\0');
    const char* end = text.data() + text.size();
    for (const char* at = text.data(); at < end;) {
      const char* start = at;
      const std::size_t length = take_token_into(alphabet, at, end, token, 0);
      if (length > 0) tokens.emplace(token, 0, length);
      if (at == start) ++at;
    }
  }
  return tokens;
}

}  // namespace

Names english_stop_words() {
  return split(
      // Articles, quantifiers and pronouns
      "a an the this that these those each every either neither some any no all both few many much more most other "
      "another such own same i me my mine myself we us our ours ourselves you your yours yourself yourselves he him "
      "his himself she her hers herself it its itself they them their theirs themselves who whom whose which what "
      // Auxiliary verbs
      "am is are was were be been being have has had having do does did doing can cannot could may might must shall "
      "should will would "
      // Prepositions and conjunctions
      "about above across after against along among around as at before below between by down during for from in into "
      "of off on onto out over since than through to toward towards under until up upon with within without and but "
      "or nor so yet if because although though unless whether while "
      // Adverbs
      "also again here there then when where why how however not now once only just too very "
      // What an apostrophe leaves of contractions
      "s t d m ll re ve ain aren couldn didn doesn don hadn hasn haven isn mightn mustn needn shan shouldn wasn weren "
      "won wouldn",
      ' ');
}

TermRules::TermRules(const Options& options)
    : alphabet_(&alphabet_for(options.tokens, options.folding, options.characters)),
      stems_(options.stem),
      drops_single_characters_(options.drops_single_characters) {
  const std::set<std::string> words =
      tokens_of(options.stop_words ? *options.stop_words : english_stop_words(), alphabet_->view());
  // The table is sparse, so that most other words are turned away at their first slot.
  constexpr std::size_t slots_a_word = 16;
  stop_slots_.resize(std::bit_ceil(slots_a_word * words.size() + 1));
  for (const std::string& word : words) {
    if (stop_text_.size() + word.size() > UINT32_MAX) throw InputError("the stop words take more than 4 GiB");
    std::size_t i = TermRulesView::stop_hash(word.data(), word.size());
    while (stop_slots_[i % stop_slots_.size()].length != 0) ++i;
    const auto length = static_cast<std::uint32_t>(word.size());
    stop_slots_[i % stop_slots_.size()] = {static_cast<std::uint32_t>(stop_text_.size()), length};
    stop_text_ += word;
    longest_stop_word_ = std::max(longest_stop_word_, length);
  }
}

TermRulesView TermRules::view() const {
  const auto mask = static_cast<std::uint32_t>(stop_slots_.size() - 1);
  return {alphabet_->view(),       stop_slots_.data(), stop_text_.data(), mask, longest_stop_word_, stems_,
          drops_single_characters_};
}

}  // namespace breakeven::tfidf
