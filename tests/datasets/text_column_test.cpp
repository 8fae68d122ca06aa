#include "datasets/text_column.hpp"

#include "harness/runtime/random.hpp"
#include "harness/store/csv.hpp"
#include "tests/support.hpp"

using namespace breakeven;
using namespace std::string_literals;
using datasets::ColumnFormat;
using datasets::TextColumn;

namespace {

Names values_of(const std::string& text, const ColumnFormat& format = {}) {
  const TextColumn column(text, "t", format);
  return {column.values().begin(), column.values().end()};
}

auto refused(const std::string& text, const ColumnFormat& format, const std::string& message) {
  return testing::refuses([&] { values_of(text, format); }, message);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(text_column)

BOOST_AUTO_TEST_CASE(without_a_column_every_line_is_a_value) {
  BOOST_TEST(values_of("b\n\n# c, \"d\" \n") == Names({"b", "", "# c, \"d\" "}));
  BOOST_TEST(values_of("").empty());
  for (const char* text : {"a\nb", "a\r\nb\r\n", "a\rb\r", "\xef\xbb\xbf\x61\r\r\nb\n"}) {
    BOOST_TEST(values_of(text) == Names({"a", "b"}));
  }
}

BOOST_AUTO_TEST_CASE(empty_and_padded_values_are_kept_with_a_note) {
  BOOST_TEST(TextColumn("a\n\n b\nc \n"s, "t", {}).notes() ==
             Names({"t: kept empty values: 1", "t: kept values that start or end with a space: 2"}));
  BOOST_TEST(TextColumn("id,city\n1,Oslo\nTotal,\n"s, "t", {.column = "city"}).notes() ==
             Names({"t: kept empty values: 1"}));
  BOOST_TEST(TextColumn("a b\n"s, "t", {}).notes().empty());
}

BOOST_AUTO_TEST_CASE(encodings_give_the_same_values) {
  const Names expected{"é", "x"};
  for (const std::string& text : {"é\nx\n"s, "\xe9\nx\n"s, "\xff\xfe\xe9\0\n\0x\0"s, "\xfe\xff\0\xe9\0\n\0x"s,
                                  "\xe9\0\r\0\n\0x\0"s, "\xff\xfe\0\0\xe9\0\0\0\n\0\0\0x\0\0\0"s}) {
    BOOST_TEST(values_of(text) == expected);
  }
  BOOST_TEST(values_of("\xd6\xd0\n", {.encoding = "GBK"}) == Names({"中"}));
  BOOST_TEST(TextColumn("\xe9"s, "t", {}).notes().size() == 1);
  BOOST_TEST(refused("é\nx\xe9\n", {}, "t:2: this is not UTF-8"));
  BOOST_TEST(refused("some text\nand\0more"s, {}, "t:2: a zero byte"));
  BOOST_TEST(refused("a", {.encoding = "klingon"}, "unknown encoding"));
}

BOOST_AUTO_TEST_CASE(tables_read_alike_however_they_are_written) {
  for (const char* text :
       {"id,city\n1,Oslo\n2,Rome\n", "id;city\n1,5;Oslo\n2,5;Rome", "id\tcity\n1\tOslo\n\n2\tRome\n",
        "city|id\nOslo|1\nRome|2\n", "# note, more\n\n#\nid,city\n1,Oslo\n2,Rome\n,\n",
        "id, city\n1, Oslo\n2, \"Rome\"\n", "\"id\",\"City \"\n\"1\n\",\"Oslo\"\n2,Rome,\n",
        "sep=:\nid:city\n1:Oslo\n2:Rome\n", "Cities,\n,\nid,city\n1,Oslo\n2,Rome\n", "city\nOslo\nRome\n"}) {
    BOOST_TEST(values_of(text, {"city"}) == Names({"Oslo", "Rome"}), text);
  }
}

BOOST_AUTO_TEST_CASE(a_number_implies_no_header) {
  BOOST_TEST(values_of("# links\n\na\tb\n#c\t\"d\n", {"2"}) == Names({"b", "\"d"}));
  BOOST_TEST(values_of("a;1,5\nb;2,5\n", {"2"}) == Names({"1,5", "2,5"}));
  BOOST_TEST(values_of("a b\nc d\n", {"2", " "}) == Names({"b", "d"}));
  BOOST_TEST(values_of("a,\nb,\"\"\n", {"2"}) == Names({"", ""}));
}

BOOST_AUTO_TEST_CASE(lines_that_look_like_comments_are_never_lost_in_silence) {
  const TextColumn colours("#f00,red\n#0f0,green\nnavy,blue\n"s, "t", {"2"});
  BOOST_TEST(colours.values().size() == 1);
  BOOST_TEST(colours.notes().at(0).find("start with #: 2") != std::string::npos);
  BOOST_TEST(values_of("\"#f00\",red\n#0f0,green\n", {"1"}) == Names({"#f00", "#0f0"}));
  BOOST_TEST(values_of("# made today\n#,city\n1,Oslo\n", {"city"}) == Names({"Oslo"}));
  BOOST_TEST(refused("# a\n#,city\n1,Oslo\n2\n", {"city"}, "t:4: short row"));
  BOOST_TEST(refused("# a\nid,city\n1,Oslo\n", {"cty"}, "t:2: unknown column 'cty'"));
}

BOOST_AUTO_TEST_CASE(stray_quotes_and_blank_lines_lose_no_rows_in_silence) {
  BOOST_TEST(values_of("id\tv\n1\t\"a\n2\tb\n3\t5\"\n", {"v"}) == Names({"\"a", "b", "5\""}));
  BOOST_TEST(TextColumn("v\na\n  \nb\n\n"s, "t", {"v"}).notes() == Names({"t: skipped blank lines between rows: 1"}));
}

BOOST_AUTO_TEST_CASE(quotes_make_a_number_a_name) {
  BOOST_TEST(values_of("1,2024\na,b\n", {"\"2024\""}) == Names({"b"}));
}

BOOST_AUTO_TEST_CASE(a_single_column_keeps_its_commas_and_empty_values) {
  BOOST_TEST(values_of("name\nDoe, Jo\n\"\"\n\"a\"\"b\"\n", {"name"}) == Names({"Doe, Jo", "", "a\"b"}));
}

BOOST_AUTO_TEST_CASE(mistakes_name_their_line) {
  BOOST_TEST(refused("a,b\n\"1\n\",2\n3\n", {"a"}, "t:2: the value holds a line break"));
  BOOST_TEST(refused("a,b\n\"1\n\",2\n3\n", {"b"}, "t:4: short row"));
  BOOST_TEST(refused("a,b\n1,Doe, Jo\n", {"b"}, "t:2: long row"));
  BOOST_TEST(refused("a,b\n1,\"open\n2,x\n", {"b"}, "t:2: a quote opens"));
  BOOST_TEST(refused("id,city\n1,cty\n", {"cty"}, "t:1: unknown column 'cty'; did you mean 'city'?"));
  for (const char* separator : {"", ";"}) {
    BOOST_TEST(refused("Orders;;\nId;City;Sum\n1;Oslo;3\n2;Rome;\n", {"citty", separator},
                       "t:2: unknown column 'citty'; did you mean 'City'?"));
  }
  BOOST_TEST(refused("a,a\n1,2\n", {"a"}, "both called 'a'"));
  BOOST_TEST(refused("a,b;c\nd,e;f\n", {"1"}, "choose one with --separator"));
  BOOST_TEST(refused("a,b\n", {"3"}, "there is no column 3"));
  BOOST_TEST(refused("a,b\n", {"0"}, "numbered from 1"));
}

BOOST_AUTO_TEST_CASE(random_tables_read_back) {
  constexpr std::string_view alphabet = "ab ,;\"|#";
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    std::uint64_t draws = 0;
    const auto below = [&](std::size_t bound) { return CounterRandom(seed).below(bound, draws++); };
    std::string text = "key,value\r\n";
    Names expected(1 + below(8));
    for (std::string& value : expected) {
      for (std::size_t length = below(6); length > 0; --length) value += alphabet[below(alphabet.size())];
      text += csv_record({"k", value});
    }
    BOOST_TEST(values_of(text, {"value"}) == expected, text);
  }
}

BOOST_AUTO_TEST_SUITE_END()
