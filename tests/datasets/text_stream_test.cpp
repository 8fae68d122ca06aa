#include "datasets/text_stream.hpp"

#include "tests/support.hpp"

namespace breakeven::datasets {
namespace {

using namespace std::string_literals;

std::string decoded(const std::string& bytes, std::size_t step, const Encoding& encoding = {}) {
  std::string text;
  Names notes;
  TextStream stream("in", encoding, notes, [&](std::string_view part) { text.append(part); });
  for (std::size_t at = 0; at < bytes.size(); at += step) stream.add(bytes.substr(at, step));
  stream.finish();
  return text;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(text_stream)

BOOST_AUTO_TEST_CASE(the_text_does_not_depend_on_how_its_bytes_arrive) {
  for (const std::size_t step : {1, 2, 3, 5, 100}) {
    BOOST_TEST_CONTEXT("steps of " << step) {
      BOOST_TEST(decoded("a\n中文\r\n😀", step) == "a\n中文\r\n😀\n");
      BOOST_TEST(decoded("a\n\xd6\xd0\xce\xc4\r\n\x94\x39\xfc\x36", step) == "a\n中文\r\n😀\n");
      BOOST_TEST(decoded("\xff\xfe\x2d\x4e\n\0\x3d\xd8\x00\xde"s, step) == "\ufeff中\n😀\n");
      BOOST_TEST(decoded("\x2d\x4e\n\0"s, step, {"UTF-16LE"}) == "中\n");
      BOOST_TEST(decoded("中\r\r文\r", step) == "中\n\n文\n");
    }
  }
}

BOOST_AUTO_TEST_CASE(a_fault_is_reported_with_its_line) {
  for (const std::size_t step : {1, 100}) {
    BOOST_TEST(testing::refuses([&] { decoded("中文\n中文\n中\xff文\n", step); }, "in:3: this is not UTF-8"));
    BOOST_TEST(testing::refuses([&] { decoded("\xd6\xd0\n\xce", step, {"GBK"}); }, "in:2: this is not GBK"));
  }
}

BOOST_AUTO_TEST_CASE(the_quick_check_of_utf8_agrees_with_utf8proc) {
  const std::string edges = "a\x80\x8f\x90\x9f\xa0\xbf\xc0\xc1\xc2\xdf\xe0\xe1\xed\xef\xf0\xf1\xf4\xf5\xff";
  const std::size_t kinds = edges.size();
  const std::string valid = "中文é😀 and more";
  for (std::size_t n = 0; n < kinds * kinds * kinds * kinds; ++n) {
    const std::string four{edges[n % kinds], edges[n / kinds % kinds], edges[n / kinds / kinds % kinds],
                           edges[n / kinds / kinds / kinds]};
    for (const std::size_t place : {std::size_t{0}, std::size_t{3}, valid.size()}) {
      const std::string text = std::string(valid).insert(place, four);
      if (first_invalid_utf8(text) != survey_utf8(text).first_invalid) BOOST_FAIL("case " << n << " at " << place);
    }
  }
  BOOST_TEST(first_invalid_utf8(valid + "\xe4\xb8") == valid.size());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace breakeven::datasets
