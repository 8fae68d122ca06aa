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

BOOST_AUTO_TEST_SUITE_END()

}  // namespace breakeven::datasets
