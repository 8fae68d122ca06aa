#include "datasets/io/text_reader.hpp"

#include "datasets/io/decompress.hpp"
#include "datasets/io/unicode.hpp"
#include "harness/os/files.hpp"
#include "harness/runtime/random.hpp"
#include "tests/support.hpp"

namespace breakeven::datasets {
namespace {

using namespace std::string_literals;
using testing::refuses;

/// A pipe whose bytes arrive `step` at a time.
class Trickle final : public ByteStream {
 public:
  Trickle(std::string bytes, std::size_t step) : ByteStream("in"), bytes_(std::move(bytes)), step_(step) {}

 private:
  std::size_t produce(std::span<char> bytes) override {
    const std::size_t count = bytes_.copy(bytes.data(), std::min(bytes.size(), step_), at_);
    at_ += count;
    return count;
  }

  std::string bytes_;
  std::size_t step_;
  std::size_t at_ = 0;
};

/// The text, or the message that refuses it. However the bytes arrive, that must be the same.
std::string decoded(const std::string& bytes, const Encoding& encoding = {}) {
  Names outcomes;
  for (const std::size_t step : {1, 2, 3, 5, 1 << 20}) {
    Names notes;
    try {
      outcomes.push_back(TextReader(std::make_unique<Trickle>(bytes, step), encoding, notes).read_all());
    } catch (const InputError& error) {
      outcomes.emplace_back(error.what());
    }
    BOOST_TEST(outcomes.back() == outcomes.front(), "steps of " << step << " through " << bytes);
  }
  return outcomes.front();
}

}  // namespace

BOOST_AUTO_TEST_SUITE(text_reader)

BOOST_AUTO_TEST_CASE(a_mark_beats_the_flag_and_that_beats_a_declaration) {
  const std::string declaration = "<?xml version='1.0'\n encoding = 'windows-1251'?>";
  BOOST_TEST(decoded(declaration + "\xc6") == declaration + "Ж");
  BOOST_TEST(decoded(declaration + "\xc6", {"latin1"}) == declaration + "Æ");
  BOOST_TEST(decoded("\xef\xbb\xbf" + declaration + "Ж", {"latin1"}) == declaration + "Ж");
  BOOST_TEST(decoded("\xff\xfe\x2d\x4e\n\0\x3d\xd8\x00\xde"s, {"utf-16be"}) == "中\n😀");
  BOOST_TEST(decoded("\xfe\xff\x4e\x2d") == "中");
  BOOST_TEST(decoded("\xff\xfe\0\0\x2d\x4e\0\0"s) == "中");
  BOOST_TEST(decoded("\x2d\x4e\n\0"s, {"UTF-16LE"}) == "中\n");
  BOOST_TEST(decoded("\ufeff\ufeffa\ufeff") == "a\ufeff");
}

BOOST_AUTO_TEST_CASE(other_bytes_are_refused_with_their_line_and_both_ways_on) {
  BOOST_TEST(decoded("中文\n中文\n中\xff文\n") ==
             "in:3: this is not UTF-8; if all the input is in another encoding, name it with --encoding; for a few "
             "stray bytes, give --encoding-errors replace");
  BOOST_TEST(decoded("a\rb\r\xe9").starts_with("in:3: this is not UTF-8"));
  BOOST_TEST(decoded("a\n\xe4\xb8").starts_with("in:2: this is not UTF-8"));
  BOOST_TEST(decoded("\xd6\xd0\n\xce", {"GBK"}).starts_with("in:2: this is not GBK"));
  BOOST_TEST(decoded("a\nb\0c"s, {.replaces = true}).starts_with("in:2: a zero byte"));
  BOOST_TEST(decoded("<?xml version='1.0' encoding='UTF-16'?>").starts_with("in:1: the document declares"));
  BOOST_TEST(refuses([] { Converter("klingon"); }, "unknown encoding 'klingon'"));
}

BOOST_AUTO_TEST_CASE(replacing_loses_no_good_character) {
  // The example of table 3-8 in the Unicode Standard.
  BOOST_TEST(decoded("a\xf1\x80\x80\xe1\x80\xc2"
                     "b\x80"
                     "c\x80\xbf"
                     "d",
                     {.replaces = true}) == "a���b�c��d");
  BOOST_TEST(decoded("\x85\xa1\x88\x9f\x85"
                     "a\x88",
                     {"shift_jis", true}) == "�亜�a�");
  BOOST_TEST(decoded("\xff\xfe\x3d\xd8\x61\0"s, {.replaces = true}) == "�a");
  BOOST_TEST(decoded("a\x81"
                     "b",
                     {"cp1258", true}) == "a�b");
}

BOOST_AUTO_TEST_CASE(the_converter_is_flushed) { BOOST_TEST(decoded("Vi\xea\xf2t Nam", {"CP1258"}) == "Việt Nam"); }

BOOST_AUTO_TEST_CASE(labels_mean_what_they_mean_in_browsers) {
  // By the indexes of the WHATWG Encoding Standard.
  BOOST_TEST(decoded("\xe9\x46\x80\x94\x39\xfc\x36", {"GB2312"}) == "镕€😀");
  BOOST_TEST(decoded("\x87\x40\xfb\xfc~\\", {"Shift_JIS"}) == "①髙~\\");
  BOOST_TEST(decoded("\xa3\xe1\xa1\x45\xa1\xfe\xa2\x41\xf9\xd8\x87\x40\xc6\xa1", {"big5"}) == "€‧／∕裏䏰①");
  BOOST_TEST(decoded("\x81\x41", {"euc-kr"}) == "갂");
  BOOST_TEST(decoded("\xa2\xe8z\xa2\xe8", {"euc-kr", true}) == "�z�");
}

BOOST_AUTO_TEST_CASE(a_return_ends_a_line_only_in_a_file_without_line_feeds) {
  BOOST_TEST(decoded("中\r\r文\r") == "中\n\n文\n");
  BOOST_TEST(decoded("a\rb\r\nc\r\r\nd\r") == "a\rb\nc\nd");
  Names notes;
  const std::string returns = "a\r" + std::string(17 << 20, 'b');
  BOOST_TEST(TextReader(stream_of(returns, "in"), {}, notes).read_all().starts_with("a\nb"));
  BOOST_TEST(refuses([&] { TextReader(stream_of(returns + "\n", "in"), {}, notes).read_all(); }, "in:2: this line"));
}

BOOST_AUTO_TEST_CASE(random_bytes_read_the_same_however_they_arrive) {
  const Names pieces{"a", "\r", "\n", "é", "中", "😀", "\xe4", "\x80", "\xf0\x9f", "\ufeff", "\xd6\xd0"};
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    std::string bytes;
    for (std::uint64_t i = 0; i < seed % 12; ++i) bytes += pieces[CounterRandom(seed).below(pieces.size(), i)];
    decoded(bytes);
    for (const char* encoding : {"", "gbk"})
      BOOST_TEST(first_invalid_utf8(decoded(bytes, {encoding, true})) == std::string::npos);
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
      if (first_invalid_utf8(text) != walk_to_invalid_utf8(text)) BOOST_FAIL("case " << n << " at " << place);
    }
  }
  BOOST_TEST(first_invalid_utf8(valid + "\xe4\xb8") == valid.size());
}

BOOST_AUTO_TEST_CASE(a_file_that_shrinks_while_it_is_read_is_refused) {
  const ScratchFolder folder;
  const std::string path = folder.path() / "long.txt";
  write_file(path, bytes_of(std::string(1 << 20, '\n')));
  Names notes;
  TextReader reader(open_bytes(path), {}, notes);
  reader.next();
  std::filesystem::resize_file(path, 1 << 19);
  BOOST_TEST(refuses([&] { reader.read_all(); }, "long.txt: it became shorter"));
}

BOOST_AUTO_TEST_CASE(threads_read_from_a_file_what_a_pipe_gives) {
  const ScratchFolder folder;
  const std::string path = folder.path() / "in";
  const Names common{"a", "word ", "é", "中", "😀", "\n", "\n"};
  const Names rare{"\r\n", "\r", "\n\ufeff", "\ufeff", std::string(70'000, 'x'), "\0"s, "\xff", "\xe4\xb8"};
  std::size_t quick_reads = 0;
  for (std::uint64_t seed = 0; seed < 64; ++seed) {
    const CounterRandom random(seed);
    const std::size_t rarity = seed / 8 % 2 == 0 ? 100'000 : 50;
    std::string bytes;
    for (std::size_t i = 0; i < 200'000; ++i)
      bytes += i > 5000 && random.below(rarity * rare[seed % 8].size(), 2 * i) == 0
                   ? rare[seed % 8]
                   : common[random.below(common.size(), 2 * i + 1)];
    write_file(path, bytes_of(bytes));

    Names outcomes;
    for (const bool is_quick : {false, true}) {
      Names notes;
      TextReader reader(is_quick ? open_bytes(path) : stream_of(bytes, path), {}, notes);
      HostArray<char> text;
      try {
        for (std::string_view part = " "; !part.empty();) {
          while (reader.append_lines(text, std::size_t{20'000} << seed / 16, 3)) ++quick_reads;
          text.append(part = reader.next());
        }
      } catch (const InputError& error) {
        text.append(std::string_view(error.what()));
      }
      outcomes.emplace_back(text.data(), text.size());
    }
    BOOST_TEST((outcomes[0] == outcomes[1]), "seed " << seed);
  }
  BOOST_TEST(quick_reads > 64U);
}

BOOST_AUTO_TEST_CASE(gzip_may_arrive_in_any_steps_with_every_field_of_its_header) {
  // From Python's zlib. The header has an extra field, a name, a comment and a CRC of its own.
  const std::string member =
      "\x1f\x8b\x08\x1e\x00\x00\x00\x00\x00\x03\x06\x00\x42\x43\x02\x00\x7a\x7a\x6e\x00\x63\x00\x68\x46"
      "\xcb\x48\xcd\xc9\xc9\xd7\x51\xc8\x00\x51\x5c\x00\xdb\x25\x26\x1f\x0d\x00\x00\x00"s;
  for (const std::size_t step : {1, 2, 3, 7, 1000}) {
    const auto unpack = [&](const std::string& bytes) {
      return decompressed(std::make_unique<Trickle>(bytes, step))->read_all();
    };
    BOOST_TEST(unpack(member + member) == "hello, hello\nhello, hello\n");
    for (std::size_t size = 2; size < member.size(); ++size)
      BOOST_TEST(refuses([&] { unpack(member + member.substr(0, size)); }, "cannot unpack"));
    std::string damaged = member;
    damaged[member.size() - 6] ^= 1;
    BOOST_TEST(refuses([&] { unpack(damaged); }, "its CRC or length is wrong"));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace breakeven::datasets
