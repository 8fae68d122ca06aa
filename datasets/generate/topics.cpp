#include "datasets/generate/topics.hpp"

#include <algorithm>

namespace breakeven::datasets {
namespace {

// A random document is on the query's topic once in so many, which puts the least possible error at 0.25%.
constexpr std::uint64_t most_topics = 200;
constexpr std::uint64_t mean_tokens = 360;
// Two documents on a topic speak the same dialect only once in so many, so a cosine gets nearly half of all triples
// wrong. With the next two numbers, the paper's method takes about 50 epochs to reach 1% on 20,000 documents.
constexpr std::uint64_t dialects = 12;
constexpr std::uint64_t words_a_dialect = 30;
constexpr std::uint64_t tokens_a_topical_one = 22;

}  // namespace

Topics::Topics(std::uint64_t documents, std::uint64_t vocabulary, CounterRandom random)
    : documents_(documents),
      vocabulary_(vocabulary),
      topics_(std::clamp<std::uint64_t>(documents / 10, 1, most_topics)),
      random_(random.fork(0)),
      common_words_(vocabulary, 1, random.fork(1)),
      topic_words_(words_a_dialect, 0.5, random.fork(2)) {}

void Topics::append(std::uint64_t document, std::string& text) const {
  const CounterRandom own = random_.fork(0).fork(document);
  const CounterRandom dialect = random_.fork(1).fork(document % (topics_ * dialects));
  const std::uint64_t tokens = mean_tokens / 2 + own.below(mean_tokens + 1, 0);
  for (std::uint64_t i = 1; i <= tokens; ++i) {
    const bool is_topical = i % tokens_a_topical_one == 0;
    const std::uint64_t word = is_topical ? dialect.below(vocabulary_, topic_words_(own(i))) : common_words_(own(i));
    text.append("w").append(std::to_string(word)).push_back(' ');
  }
}

std::uint64_t Topics::link(std::uint64_t document, std::size_t index) const {
  const std::uint64_t topic = document % topics_;
  const std::uint64_t members = (documents_ - topic + topics_ - 1) / topics_;
  return topic + topics_ * random_.fork(2).below(members, document * links_a_document + index);
}

}  // namespace breakeven::datasets
