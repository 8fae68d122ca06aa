#include "harness/mpi/message.hpp"

#include "tests/support.hpp"

namespace breakeven {
namespace {

struct CountedWord {
  std::string text;
  std::uint16_t count = 0;

  bool operator==(const CountedWord&) const = default;
};

auto members_of(MaybeConst<CountedWord> auto& word) { return std::tie(word.text, word.count); }

}  // namespace

BOOST_AUTO_TEST_SUITE(mpi_messages)

BOOST_AUTO_TEST_CASE(nested_values_come_back) {
  const std::vector<CountedWord> words{{"ab", 7}, {"", 9}};
  const std::string message = pack(words, 2.5);
  // Three sizes, two letters, two counts and the double.
  BOOST_TEST(message.size() == 3 * 8 + 2 + 2 * 2 + 8);

  std::vector<CountedWord> received(5);
  double number = 0;
  unpack(message, received, number);
  BOOST_TEST((received == words));
  BOOST_TEST(number == 2.5);
}

BOOST_AUTO_TEST_CASE(a_message_may_leave_out_its_last_values) {
  int first = 0;
  int second = 2;
  std::string third = "old";
  unpack(pack(1), first, second, third);
  BOOST_TEST((first == 1 && second == 2 && third.empty()));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace breakeven
