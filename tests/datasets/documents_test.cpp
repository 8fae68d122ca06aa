#include "datasets/formats/documents.hpp"

#include <set>

#include "datasets/formats/uncut.hpp"
#include "datasets/generate/news.hpp"
#include "harness/os/files.hpp"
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
}

BOOST_AUTO_TEST_CASE(text_without_spaces_is_told_from_text_that_has_been_cut) {
  const auto is_uncut = [](const std::string& text, std::size_t english_first = 0, std::size_t times = 1) {
    UncutDetector detector;
    for (std::size_t i = 0; i < english_first; ++i) detector.add("The quick brown fox jumps over the lazy dog.");
    for (std::size_t i = 0; i < times; ++i) detector.add(text);
    return detector.is_uncut();
  };
  for (const char* text :
       {"我们研究生命的起源。", "吾輩は猫である。名前はまだ無い。", "ภาษาไทยเขียนโดยไม่เว้นวรรคระหว่างคำ"})
    BOOST_TEST(is_uncut(text), text);
  for (const char* text :
       {"我们 研究 生命 的 起源 。", "中华人民共和国 全国人民代表大会 。", "吾輩 は 猫 で ある 。 コンピューター",
        "ภาษา ไทย เขียน โดย ไม่ เว้นวรรค", "한국어는 단어 사이에 공백을 씁니다",
        "China calls itself 中华人民共和国 in its own official documents.", ""})
    BOOST_TEST(!is_uncut(text), text);
  // It is the whole corpus that counts, and not its start.
  BOOST_TEST(is_uncut("我们研究生命的起源。", 50'000, 200'000));
  BOOST_TEST(!is_uncut("我们研究生命的起源。", 200'000, 50'000));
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
