// The logic of the GPU's kernels that runs on the host too.
#include "impls/xml/core/syntax/usual_tag.hpp"
#include "impls/xml/core/syntax/word_flags.hpp"
#include "impls/xml/core/totals.hpp"
#include "tests/support.hpp"

namespace breakeven::xml {
namespace {

/// Tries each pair of neighbouring bytes at each place of a word, since only a neighbour could disturb a sum.
template <class Flags, class Passes>
bool flags_agree(const Flags& flags, const Passes& passes) {
  for (std::uint32_t pair = 0; pair < 1 << 16; ++pair) {
    const std::uint32_t word = pair << 16 | pair;
    std::uint32_t expected = 0;
    for (int shift = 0; shift < 32; shift += 8) {
      if (passes(static_cast<std::uint8_t>(word >> shift))) expected |= 0x80U << shift;
    }
    if (flags(word) != expected) return false;
  }
  return true;
}

auto is_one_of(std::string_view bytes) {
  return [bytes](std::uint8_t byte) { return bytes.find(static_cast<char>(byte)) != std::string_view::npos; };
}

struct IntReader {
  using Index = int;
  ByteReader bytes;

  std::uint8_t byte(int at) const { return bytes.byte(at); }
  int name_end(int at) const { return static_cast<int>(bytes.name_end(at)); }
  int value_end(int at, std::uint8_t quote) const { return static_cast<int>(bytes.value_end(at, quote)); }
};

bool is_read_alike(const std::string& text) {
  const IntReader reader{{text.data(), text.size()}};
  const auto into = [](std::vector<int>& all) {
    return [&all](const AttributeBounds<int>& at) {
      all.insert(all.end(), {at.name, at.name_end, at.value, at.value_end});
    };
  };
  std::vector<int> expected_bounds;
  std::vector<int> bounds;
  const Tag<int> expected = read_tag(reader, 0, into(expected_bounds));
  const Tag<int> tag = read_usual_tag(reader, 0, into(bounds));
  if (tag.kind != expected.kind) return false;
  if (is_flaw(tag.kind)) return tag.kind == Kind::no_name || tag.end == expected.end;
  return tag.name_size == expected.name_size && bounds == expected_bounds;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(xml_kernel_logic)

BOOST_AUTO_TEST_CASE(a_test_of_four_bytes_flags_each_as_a_plain_test_does) {
  using Word = std::uint32_t;
  BOOST_TEST(flags_agree([](Word word) { return equal_flags(word, '<'); }, is_one_of("<")));
  BOOST_TEST(flags_agree([](Word word) { return equal_flags(word, '<', compared::angle_brackets); }, is_one_of("<>")));
  BOOST_TEST(flags_agree([](Word word) { return value_end_flags(word, '\''); }, is_one_of("'<")));
  BOOST_TEST(flags_agree([](Word word) { return value_end_flags(word, '"', compared::quotes); }, is_one_of("\"'#&<")));
  BOOST_TEST(flags_agree(name_end_flags, ends_name));
  BOOST_TEST(flags_agree(markup_flags, is_one_of("&<]")));
  BOOST_TEST(
      flags_agree(unprintable_flags, [](std::uint8_t byte) { return byte > 0x7f || (byte < ' ' && byte != '\n'); }));
}

BOOST_AUTO_TEST_CASE(the_quick_reading_of_a_tag_agrees_with_the_grammar) {
  constexpr std::array parts{"a", " ", "\n", "=", "'", " b=\"c\"", "/", ">"};
  std::string wrong;
  for (unsigned choice = 0; choice < 1U << 18; ++choice) {
    std::string text = "<";
    for (int i = 0; i < 6; ++i) text += parts.at(choice >> 3 * i & 7);
    if (!is_read_alike(text) || !is_read_alike(text + ">")) wrong = text;
  }
  BOOST_TEST(wrong == "");
}

BOOST_AUTO_TEST_CASE(tags_match_only_with_the_whole_name) {
  const char* text = "<ab c='d'></ab ></a></abc></ax>";
  BOOST_TEST(tags_match(text, 0, 10));
  for (const int end : {16, 20, 26}) BOOST_TEST(!tags_match(text, 0, end));
}

BOOST_AUTO_TEST_CASE(totals_follow_the_depth_through_the_tiles) {
  const Totals first{2, 1, 2, 0, 2, 1, 0};     // <a x=''><b>
  const Totals second{1, 0, -3, -3, 1, 1, 0};  // <c/></b></a></p>
  const Totals third{1, 2, 1, 0, 1, 1, 1};     // <d x='' y=''><
  const JoinTotals join;
  for (const Totals& all : {join(join(first, second), third), join(first, join(second, third))}) {
    BOOST_TEST((all.elements == 4 && all.attributes == 3 && all.used_tiles == 3 && all.flawed_tiles == 1));
    BOOST_TEST((all.depth == 0 && all.low == -1 && all.peak == 3));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace breakeven::xml
