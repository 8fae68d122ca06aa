#include "harness/mpi/message.hpp"
#include "impls/segment/cluster.hpp"

namespace breakeven::segment {

auto members_of(MaybeConst<WordCount> auto& entry) { return std::tie(entry.word, entry.count); }

namespace {

std::vector<WordCount> sum_lists(const Dictionary& dictionary, const std::vector<std::vector<WordCount>>& lists) {
  Tally sum(dictionary);
  for (const std::vector<WordCount>& list : lists) {
    for (const auto& [word, count] : list) sum.add(word, count);
  }
  return sum.sorted();
}

}  // namespace

std::vector<WordCount> merge_counts(const Tally& own, const World& world) {
  std::vector<std::vector<WordCount>> by_owner(world.size());
  for (WordCount& entry : own.sorted())
    by_owner[std::hash<std::string>()(entry.word) % by_owner.size()].push_back(std::move(entry));
  const std::vector<WordCount> owned = sum_lists(own.dictionary, deal(world, std::move(by_owner)));
  return sum_lists(own.dictionary, gather(world, owned));
}

}  // namespace breakeven::segment
