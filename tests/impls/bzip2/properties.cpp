#include "tests/impls/bzip2/properties.hpp"

#include "datasets/generate/xml_documents.hpp"
#include "datasets/io/bzip2_writer.hpp"
#include "tests/impls/bzip2/crafted.hpp"
#include "tests/support.hpp"

namespace breakeven::bzip2::properties {
namespace {

using datasets::bzip2_stream;
using oracle::libbz2_text;
using oracle::outcome_of;

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(seed) {}
  std::size_t below(std::size_t bound) { return random_.below(bound, drawn_++); }

  /// Bytes from an alphabet of this size, in runs of up to `most_run`.
  std::string text(std::size_t size, std::size_t alphabet, std::size_t most_run) {
    std::string bytes;
    while (bytes.size() < size) {
      const auto byte = static_cast<char>(below(alphabet));
      bytes.append(1 + below(most_run), byte);
    }
    return bytes.substr(0, size);
  }

 private:
  CounterRandom random_;
  std::uint64_t drawn_ = 0;
};

std::string times(std::size_t count, const std::string& part) {
  std::string text;
  while (count-- > 0) text += part;
  return text;
}

void gives(Engine& engine, const std::string& file, const std::string& text) {
  const oracle::Outcome outcome = outcome_of(engine, file);
  BOOST_TEST(outcome.refusal == "");
  BOOST_TEST((outcome.text == text), "a text of " << text.size() << " bytes differs");
}

void round_trip(Engine& engine, const std::string& text, int level = 9) {
  gives(engine, bzip2_stream(text, level), text);
}

/// Returns whether libbz2 takes the file.
bool agrees(Engine& engine, const std::string& file) {
  const std::optional<std::string> expected = libbz2_text(file);
  const oracle::Outcome outcome = outcome_of(engine, file);
  BOOST_TEST((outcome.text == expected), "libbz2 " << (expected ? "takes" : "refuses") << " it: " << outcome.refusal);
  return expected.has_value();
}

void refuses(Engine& engine, const std::string& file, std::size_t offset, const std::string& cause) {
  const std::string refusal = outcome_of(engine, file).refusal;
  BOOST_TEST(
      (refusal.starts_with("cannot unpack past byte " + std::to_string(offset) + ":") && refusal.ends_with(cause)),
      "expected '" << cause << "' at " << offset << " in: " << refusal);
}

std::string flipped(std::string file, std::size_t bit) {
  oracle::set_bits(file, bit, 1, oracle::bits_at(file, bit, 1) ^ 1);
  return file;
}

}  // namespace

std::string prose(std::size_t bytes, std::uint64_t seed) {
  return join(datasets::generate_xml(datasets::XmlShape::mediawiki, bytes, 2000, CounterRandom(seed)), "");
}

void reads_what_libbz2_writes(Engine& engine) {
  // `echo 'hello, hello' | bzip2`
  using namespace std::string_literals;
  gives(engine,
        "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\x9f\x3c\x11\xf3\x00\x00\x03\x51\x00\x00\x10\x40\x04\x02"
        "\x44\xa0\x00\x21\x29\xa3\x10\x86\x02\xf2\x83\x70\xa1\xe2\xee\x48\xa7\x0a\x12\x13\xe7\x82\x3e\x60"s,
        "hello, hello\n");
  Dice dice(1);
  for (std::size_t size = 0; size < 40; ++size) round_trip(engine, dice.text(size, 3, 6));
  for (const std::size_t alphabet : {1, 2, 31, 32, 33, 34, 48, 49, 255, 256})
    round_trip(engine, dice.text(5000 + dice.below(20'000), alphabet, 1 + dice.below(7)));
  round_trip(engine, prose(1'200'000));
  round_trip(engine, dice.text(950'000, 256, 1));
}

void reads_streams_of_any_number_and_level(Engine& engine) {
  const std::string empty = bzip2_stream("", 9);
  std::string file = empty;
  std::string text;
  for (int level = 1; level <= 9; ++level) {
    const std::string part = prose(level <= 2 ? 250'000 : 3000, level);
    file += bzip2_stream(part, level) + times(level % 3, empty);
    text += part;
  }
  gives(engine, file, text);
  gives(engine, times(100, bzip2_stream("a", 1)), times(100, "a"));
  // More than the engine looks at in one go.
  gives(engine, times(600'000, empty) + bzip2_stream("end", 1), "end");
}

void reads_periodic_blocks_and_long_runs(Engine& engine) {
  for (const std::size_t period : {2, 3, 128, 512, 1000}) {
    const std::string part = Dice(period).text(period - 1, 200, 1) + '\xff';
    for (const std::size_t count : {2, 127, 128, 512})
      round_trip(engine, times(std::min(count, 90'000 / period), part));
  }
  for (const std::size_t size : {3, 4, 5, 8, 254, 255, 256, 259, 260, 510, 70'000}) {
    round_trip(engine, std::string(size, 'a'));
    round_trip(engine, "b" + std::string(size, '\xfb') + "b");  // the count of a full run is this byte too
  }
  round_trip(engine, times(3000, std::string("\1\1\1\1\1\2\2\2\2\2\2\0\0\0\0", 15)));
  // All its counts are 255, which is more than bzip2 writes, so this is the most that a block can stand for.
  gives(engine, Crafted{.column = std::string(900'000, '\xff')}.file(), std::string(most_block_text_bytes, '\xff'));
}

void passes_over_false_marks(Engine& engine) {
  // A block's header says in 16 bits which ranges of bytes it uses, and in 16 for each of those which bytes.
  std::string bytes;
  const std::array<std::pair<int, int>, 5> ranges{{{2, 0x5926}, {3, 0x5359}, {7, 1}, {9, 1}, {15, 1}}};
  for (const auto& [range, bits] : ranges) {
    for (int i = 0; i < 16; ++i) bytes.append(bits >> (15 - i) & 1, static_cast<char>(range * 16 + i));
  }
  std::string text;
  for (Dice dice(1); text.size() < 350'000;) text += bytes.substr(dice.below(bytes.size() - 1));
  const std::string file = bzip2_stream(text, 1);
  BOOST_TEST_REQUIRE(oracle::bits_at(file, 32 + 48 + 32 + 1 + 24, 48) == oracle::block_mark);
  gives(engine, file, text);
  BOOST_TEST(agrees(engine, times(3, Crafted{.column = "nnbaaa", .origin = 3, .false_marks = 70}.file())));
}

void reads_what_only_other_compressors_write(Engine& engine, int rounds) {
  gives(engine, Crafted{.column = "nnbaaa", .origin = 3}.file(), "banana");
  BOOST_TEST(agrees(engine, Crafted{.column = Dice(1).text(300'000, 256, 1), .is_randomised = true}.file()));
  BOOST_TEST(agrees(engine, Crafted{.column = "ba", .detours = 100'000}.file()));
  // Four words of two bits leave no room for a fifth, but a block that needs only those is sound.
  BOOST_TEST(agrees(engine, Crafted{.column = "abcabc", .lengths = {2, 20, 2, 2, 2}}.file()));
  int taken = 0;
  for (int round = 0; round < rounds; ++round) BOOST_TEST_CONTEXT("round " << round) {
      // The links of a random column form cycles of any length.
      Dice dice(round);
      const std::size_t size = 1 + dice.below(round % 8 == 0 ? 40'000 : 700);
      const std::size_t alphabet = 1 + dice.below(round % 2 == 0 ? 256 : 4);
      Crafted crafted{.column = dice.text(size, alphabet, 1 + dice.below(round % 3 == 0 ? 300 : 3))};
      crafted.origin = dice.below(size);
      crafted.is_randomised = dice.below(4) == 0;
      for (int i = 0; i < 6; ++i) crafted.lengths.push_back(9 + static_cast<int>(dice.below(12)));
      taken += agrees(engine, crafted.file()) ? 1 : 0;
    }
  BOOST_TEST(taken > rounds / 2);
}

void names_each_damage(Engine& engine) {
  const std::string one = bzip2_stream("hello, hello\n", 9);
  const std::string two = one + one;
  const std::size_t block = one.size() + 4;
  refuses(engine, "", 0, "it is cut short");
  refuses(engine, "hello", 0, "it is no bzip2 file");
  refuses(engine, "BZh0" + one.substr(4), 0, "it is no bzip2 file");
  refuses(engine, one + "\n", one.size(), "that start no other");
  refuses(engine, one + std::string(100, '\0') + one, one.size(), "that start no other");
  refuses(engine, one + "BZ", one.size(), "it is cut short");
  refuses(engine, two.substr(0, block + 20), block, "it is cut short");
  refuses(engine, flipped(two, block * 8), block, "neither a block nor the stream's end starts there");
  refuses(engine, flipped(two, block * 8 + 50), block, "a block's CRC is wrong");
  refuses(engine, flipped(bzip2_stream("", 9), 100), 10, "a stream's CRC is wrong");
  BOOST_TEST(outcome_of(engine, flipped(two, two.size() * 8 - 9)).refusal.ends_with("a stream's CRC is wrong"));
  for (std::size_t size = 0; size < two.size(); ++size)
    BOOST_TEST(outcome_of(engine, two.substr(0, size)).refusal.ends_with("cut short") == (size != one.size()));

  const auto refuses_too = [&](const Crafted& crafted, const std::string& cause) {
    BOOST_TEST(!libbz2_text(crafted.file()));
    refuses(engine, crafted.file(), 4, cause);
  };
  refuses_too({.column = "ab", .origin = 2}, "a block's first row lies outside it");
  refuses_too({.column = "aaaa"}, "a block ends within a run");
  refuses_too({.column = "ab", .lengths = {9, 21}}, "a block's tables are wrong");
  refuses_too({.column = std::string(100'001, 'a'), .level = 1}, "more than its stream allows");
  refuses_too({.column = std::string(900'001, 'a')}, "more than its stream allows");
  refuses_too({.column = std::string(9'000'000, 'a')}, "more than its stream allows");
  refuses_too({.column = times(450'001, "ba")}, "more than its stream allows");
  // This block is both overfull and cut short, and either may be named.
  const std::string overfull = Crafted{.column = std::string(900'001, 'a') + times(200, "ba")}.file();
  refuses(engine, overfull.substr(0, overfull.size() - 100), 4, "");
  refuses(engine, Crafted{.column = "ba", .detours = 1'500'000}.file(), 4, "a block takes more than 4 MiB");
}

void judges_changed_files_as_libbz2_does(Engine& engine, int rounds) {
  const std::array files{bzip2_stream(prose(600), 1), bzip2_stream(Dice(1).text(2000, 3, 9), 2),
                         Crafted{.column = Dice(2).text(400, 60, 2), .lengths = {4, 7, 12, 20}}.file()};
  int taken = 0;
  for (int round = 0; round < rounds; ++round) BOOST_TEST_CONTEXT("round " << round) {
      Dice dice(round);
      std::string file = files[dice.below(files.size())];
      for (std::size_t flips = 1 + dice.below(2); flips > 0; --flips) file = flipped(file, dice.below(file.size() * 8));
      agrees(engine, file);
      taken += agrees(engine, oracle::with_sound_crcs(file)) ? 1 : 0;
    }
  BOOST_TEST(taken > rounds / 10);
  BOOST_TEST(taken < rounds);
}

void takes_input_and_room_in_any_steps(Engine& engine, int rounds) {
  const Names parts{prose(250'000), "", std::string(300'000, 'x'), "a", prose(20'000, 2)};
  std::string sound;
  for (const std::string& part : parts) sound += bzip2_stream(part, 1);
  for (int round = 0; round < rounds; ++round) BOOST_TEST_CONTEXT("round " << round) {
      // The text before any damage must all come out first.
      const bool is_damaged = round % 2 != 0;
      const std::string file = sound + (is_damaged ? flipped(bzip2_stream("lost", 1), 90) : "");
      Dice dice(round);
      std::string text;
      std::string refusal;
      std::size_t consumed = 0;
      std::size_t arrived = 0;
      try {
        for (engine.restart(); !engine.has_ended();) {
          arrived = std::min(file.size(), arrived + dice.below(dice.below(2) == 0 ? 20 : 40'000));
          std::vector<char> room(dice.below(400'000));
          const Progress progress =
              engine.step(bytes_of(file).subspan(consumed, arrived - consumed), arrived == file.size(), room);
          consumed += progress.consumed;
          text.append(room.data(), progress.produced);
        }
      } catch (const Damage& damage) {
        refusal = damage.what();
      }
      BOOST_TEST((text == join(parts, "")));
      BOOST_TEST(refusal.ends_with("a block's CRC is wrong") == is_damaged);
    }
  std::vector<char> room(join(parts, "").size());
  BOOST_TEST(engine.decompress(bytes_of(sound), room) == room.size());
  BOOST_TEST(testing::refuses([&] { engine.decompress(bytes_of(sound), std::span(room).subspan(1)); }, "does not fit"));
}

}  // namespace breakeven::bzip2::properties
