#include "datasets/documents.hpp"

#include <set>

#include "datasets/news.hpp"
#include "harness/runtime/files.hpp"
#include "tests/support.hpp"

namespace breakeven::datasets {

BOOST_AUTO_TEST_SUITE(documents)

BOOST_AUTO_TEST_CASE(lines_keep_their_numbers_across_blocks) {
  const ScratchFolder folder;
  const std::string path = folder.path() / "long.txt";
  constexpr std::size_t lines = 40'000;
  const auto line = [](std::size_t number) { return std::to_string(number) + std::string(500, 'x') + "é"; };
  std::string text;
  for (std::size_t number = 1; number <= lines; ++number) text += line(number) + "\r\n";
  write_file(path, bytes_of(text));
  std::size_t right = 0;
  const auto read = [&] {
    read_documents({path}, {.lines = true}, 1, [&](const std::string& name, std::string_view found) {
      right += static_cast<std::size_t>(name == std::to_string(right + 1) && found == line(right + 1));
    });
  };
  read();
  BOOST_TEST(right == lines);
  write_file(path, bytes_of(text + "\xff"));
  BOOST_TEST(testing::refuses(read, "long.txt:40001: this is not UTF-8"));
  std::erase_if(text, [](char byte) { return (byte & 0x80) != 0; });
  write_file(path, bytes_of("é" + text + "\xe9"));
  BOOST_TEST(testing::refuses(read, "long.txt:40001: part of the file is UTF-8 and part is not"));
}

BOOST_AUTO_TEST_CASE(news_depends_on_its_seed_and_number_alone) {
  const auto text_of = [](std::uint64_t seed, std::uint64_t document) {
    std::string text;
    News({1000, 50}, CounterRandom(seed)).append(document, text);
    return text;
  };
  BOOST_TEST(text_of(1, 7) == text_of(1, 7));
  BOOST_TEST(std::set({text_of(1, 7), text_of(1, 8), text_of(2, 7)}).size() == 3);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace breakeven::datasets
