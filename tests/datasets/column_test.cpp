#include "datasets/formats/tables/column.hpp"

#include "harness/runtime/random.hpp"
#include "tests/support.hpp"

namespace breakeven::datasets {
namespace {

struct Table {
  std::string text;
  std::string name = "t";
};

/// The values of all tables, read by one reader.
Names values_of(const std::vector<Table>& tables, const ColumnFormat& format, Names& notes, int threads = 1,
                std::size_t block_bytes = BlockReader::usual_block_bytes) {
  Names values;
  ColumnReader reader(format, threads, notes);
  for (const auto& [text, name] : tables) {
    reader.read(BlockReader(TextReader(stream_of(text, name), {}, notes), block_bytes),
                [&](std::span<const ParsedBlock> blocks) {
                  for (const ParsedBlock& block : blocks)
                    values.insert(values.end(), block.values.begin(), block.values.end());
                });
  }
  return values;
}

Names merged(const std::vector<Table>& tables, const ColumnFormat& format) {
  Names notes;
  return values_of(tables, format, notes);
}

Names values_of(const std::string& text, const ColumnFormat& format = {}, const std::string& name = "t") {
  return merged({{text, name}}, format);
}

auto refused(const std::string& text, const ColumnFormat& format, const std::string& message) {
  return testing::refuses([&] { values_of(text, format); }, message);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(column)

BOOST_AUTO_TEST_CASE(without_a_column_every_line_is_a_value) {
  BOOST_TEST(values_of("b\n\n# c, \"d\" \n") == Names({"b", "", "# c, \"d\" "}));
  BOOST_TEST(values_of("").empty());
}

BOOST_AUTO_TEST_CASE(tables_read_alike_however_they_are_written) {
  for (const char* text : {"id,city\n1,Oslo\n2,Rome\n",
                           "id;city\n1,5;Oslo\n2,5;Rome",
                           "id\tcity\n1\tOslo\n\n2\tRome\n",
                           "city|id\nOslo|1\nRome|2\n",
                           "# note, more\n\n#\nid,city\n1,Oslo\n2,Rome\n,\n",
                           "# id,city\n# \"a\nid,city\n1,Oslo\n2,Rome\n",
                           "# made today\n#,city\n1,Oslo\n2,Rome\n",
                           "#city,id\nOslo,1\nRome,2\n",
                           "id,city\n#1,Oslo\n#2,Rome\n",
                           "id, city\n1, Oslo\n2, \"Rome\"\n",
                           "\"i\nd\",\"City \"\n\"1\n\",\"Oslo\"\n2,Rome,\n",
                           "sep=:\nid:city\n1:Oslo\n2:Rome\n",
                           "Cities,\n,\nid,city\n1,Oslo\n2,Rome\n",
                           "Sales,May\ncity,sum\nOslo,3\nRome,4\n",
                           "Sales, May, in full\ncity,land\nOslo,NO\nRome,IT\n",
                           "City,,\nid,city,land\n1,Oslo,NO\n2,Rome,IT\n",
                           "Cities\ncity,2023,2024\nOslo,1,2\nRome,3,4\n",
                           "Our cities\n\ncity\nOslo\nRome\n\n",
                           "id,city,\n1,Oslo,checked\n2,Rome,\n",
                           ",city\n0,Oslo\n1,Rome\n",
                           "\"city\" \t\"land\"\n\"1\"\t\"Oslo\"\t\"NO\"\n\"2\"\t\"Rome\"\tNA\n",
                           "\"city\",\"id\"\n\"Oslo\",1,\n\"Rome\",2,\n",
                           "id,city\n1,Oslo\nid,city\n2,Rome\n",
                           "id,city\n--,----\n1,Oslo\n2,Rome\n\n(2 rows affected)\n",
                           "city\nOslo\nRome\n(2 rows)\n",
                           "\ufeff\"city\",id\nOslo,1\n\ufeff\"city\",id\nRome,2\n",
                           "city\rOslo\rRome\r"}) {
    BOOST_TEST(values_of(text, {"city"}) == Names({"Oslo", "Rome"}), text);
  }
  BOOST_TEST(values_of("ÉTÉ,b\n1,2\n", {"e\u0301te\u0301"}) == Names({"1"}));
  BOOST_TEST(values_of("#,city\n3,Oslo\n4,City\n", {"#"}) == Names({"3", "4"}));
  BOOST_TEST(values_of("#,city\n3,City\n4,Oslo\n", {"city"}) == Names({"City", "Oslo"}));
  BOOST_TEST(values_of("1,2024\na,b\n", {"\"2024\""}) == Names({"b"}));
}

BOOST_AUTO_TEST_CASE(a_number_implies_no_header) {
  BOOST_TEST(values_of("a;1,5\nb;2,5\n", {"2"}) == Names({"1,5", "2,5"}));
  BOOST_TEST(values_of("a b\nc d\n", {.column = "2", .separator = ' '}) == Names({"b", "d"}));
  BOOST_TEST(values_of("a,\nb,\"\"\n", {"2"}) == Names({"", ""}));
  BOOST_TEST(values_of("Title\na,a\n1,2\n", {.column = "2", .header_line = 2}) == Names({"2"}));
}

BOOST_AUTO_TEST_CASE(a_leading_hash_line_is_a_row_if_it_has_the_tables_cells) {
  BOOST_TEST(values_of("#f00,red\n# more\n#0f0,green\nnone,clear\n", {"2"}) == Names({"red", "green", "clear"}));
  BOOST_TEST(values_of("# colours\n#f00,red\n#0f0,green\n", {"1"}) == Names({"#f00", "#0f0"}));
  BOOST_TEST(values_of("# links, \"all\n\na\tb\n#c\td\n", {"2"}) == Names({"b", "d"}));
}

BOOST_AUTO_TEST_CASE(tsv_means_tabs_and_has_quotes) {
  BOOST_TEST(values_of("Good, but slow\nBad, and dear\n", {"1"}, "A.TSV.gz") ==
             Names({"Good, but slow", "Bad, and dear"}));
  const std::string quoted = "id\tv\n1\t\"a\n2\tb\n3\t5\"\n";
  BOOST_TEST(values_of("id\tv\n1\t\"a\n\tb\"\n", {"v"}) == Names({"a\n\tb"}));
  BOOST_TEST(refused(quoted, {"v"}, "t:2: the quotes here enclose what may be several rows"));
  BOOST_TEST(values_of(quoted, {.column = "v", .quote = '"'}) == Names({"a\n2\tb\n3\t5"}));
  BOOST_TEST(refused("id,v\n1,\"O\\\"slo\"\n", {"v"}, "t:2: a backslash escapes a quote"));
  BOOST_TEST(values_of(quoted, {.column = "v", .quote = Dialect::no_quote}) == Names({"\"a", "b", "5\""}));
  BOOST_TEST(refused("id\tv\n1\t\"So\" it is\n", {"v"}, "t:2: a quote opens a cell"));
}

BOOST_AUTO_TEST_CASE(a_single_column_keeps_its_commas_and_asks_about_blank_lines) {
  BOOST_TEST(values_of("name\nDoe, Jo\n\"\"\n\"a\"\"b\"\n", {"name"}) == Names({"Doe, Jo", "", "a\"b"}));
  const std::string nulls = "city\nRome\n\n\nOslo\n";
  BOOST_TEST(refused("city\nRome\n\n(2 rows)\n", {"city"}, "t:4: this line counts 2 rows, and there are 1"));
  BOOST_TEST(refused(nulls, {"city"}, "t:3: in a table of one column"));
  BOOST_TEST(values_of(nulls, {.column = "city", .blank_lines = BlankLines::skipped}) == Names({"Rome", "Oslo"}));
  BOOST_TEST(values_of(nulls, {.column = "city", .blank_lines = BlankLines::kept}) == Names({"Rome", "", "", "Oslo"}));
}

BOOST_AUTO_TEST_CASE(a_later_table_is_read_by_the_first_ones_rules) {
  BOOST_TEST(merged({{"red,1\n"}, {"#0f0,4\n#00f,5\n"}}, {"1"}) == Names({"red", "#0f0", "#00f"}));
  BOOST_TEST(merged({{"1, Rome\n2,Oslo\n"}, {"3, Rome\n"}}, {"2"}) == Names({" Rome", "Oslo", " Rome"}));
  BOOST_TEST(merged({{"1, Rome\n"}, {"2,Oslo\n3, Rome\n"}}, {"2"}) == Names({"Rome", "Oslo", "Rome"}));
  BOOST_TEST(merged({{"Cher\nDoe, Jo\nSting\n"}, {"Doe, Jo\n"}}, {"1"}) ==
             Names({"Cher", "Doe, Jo", "Sting", "Doe, Jo"}));
  BOOST_TEST(merged({{"a,1\n"}, {"b;2\n"}}, {"1"}) == Names({"a", "b"}));
  BOOST_TEST(merged({{"id,city\n1,Rome\n"}, {"New\nCity;ID\nOslo;2\n"}}, {"city"}) == Names({"Rome", "Oslo"}));
  BOOST_TEST(merged({{"A,B\nid,city\n1,Rome\n"}, {"id,city\n2,Oslo\n"}}, {.column = "city", .header_line = 2}) ==
             Names({"Rome", "Oslo"}));
  BOOST_TEST(merged({{"a,b\n1,Rome\n"}, {"A,B\n2,Oslo\n"}}, {.column = "2", .header_line = 1}) ==
             Names({"Rome", "Oslo"}));
  BOOST_TEST(testing::refuses(
      [] {
        merged({{"a,b\n1,Rome\n"}, {"2,Oslo\n"}}, {.column = "2", .header_line = 1});
      },
      "lacks the header"));
  const auto merge = [](const char* delta, const char* column) {
    return [=] { merged({{"id,city,note\n1,Rome,x\n"}, {delta, "d"}}, {column}); };
  };
  BOOST_TEST(testing::refuses(merge("1,Rome,\n2,Oslo,\n3,City,x\n4,Bern,y\n", "city"), "it lacks the header of t"));
  BOOST_TEST(testing::refuses(merge("3,city,x\n4,Bern,y\n", "city"), "d:1: it lacks the header of t"));
  BOOST_TEST(testing::refuses(merge("2,Oslo\n", "2"), "d:1: short row"));
}

BOOST_AUTO_TEST_CASE(a_row_of_data_is_not_taken_for_the_header) {
  BOOST_TEST(refused("id,city\n1,cty\n", {"cty"}, "t:1: unknown column 'cty'; did you mean 'city'?"));
  BOOST_TEST(refused("1,Rome,\n2,Oslo,\n3,City,x\n4,Bern,y\n", {"city"}, "give --header-line 3"));
  const std::string unclear = "Sales,May\ncity,land\nOslo,NO\n";
  BOOST_TEST(refused(unclear, {"city"}, "give --header-line 2"));
  BOOST_TEST(values_of(unclear, {.column = "city", .header_line = 2}) == Names({"Oslo"}));
  BOOST_TEST(refused(unclear, {.column = "city", .header_line = 9}, "t:9: this line holds no header"));
}

BOOST_AUTO_TEST_CASE(a_title_above_no_header_is_not_taken_for_a_row) {
  const std::string titled = "Sales,\nMay,\n,\n1,Oslo\n2,Rome\n";
  BOOST_TEST(refused(titled, {"2"}, "t:1: this may be a title or a row; give --header-line 2"));
  BOOST_TEST(values_of(titled, {.column = "2", .header_line = 2}) == Names({"Oslo", "Rome"}));
  BOOST_TEST(values_of(titled, {.column = "2", .header_line = 0}) == Names({"", "", "Oslo", "Rome"}));
  BOOST_TEST(values_of("1,,\n2,Oslo,x\n", {"2"}) == Names({"", "Oslo"}));
}

BOOST_AUTO_TEST_CASE(mistakes_name_their_line) {
  BOOST_TEST(refused("a,b\n\"1\n\",2\n3\n", {"b"}, "t:4: short row"));
  BOOST_TEST(refused("# a\n#,city\n1,Oslo\n2\n", {"city"}, "t:4: short row"));
  BOOST_TEST(refused("a,b\n1,Doe, Jo\n", {"b"}, "t:2: long row"));
  BOOST_TEST(refused("a,b,\n1,Doe, Jo,\n", {"b"}, "t:2: long row"));
  BOOST_TEST(refused("a,b\n1,\"open\n2,x\n", {"b"}, "t:2: a quote opens"));
  BOOST_TEST(refused("# a\nid,city\n1,Oslo\n", {"cty"}, "t:2: unknown column 'cty'"));
  BOOST_TEST(refused("Orders;;\nId;City;Sum\n1;Oslo;3\n2;Rome;\n", {"citty"}, "t:2: unknown column 'citty'; did you"));
  BOOST_TEST(refused("a,a\n1,2\n", {"a"}, "both called 'a'"));
  BOOST_TEST(refused("a,b;c\nd,e;f\n", {"1"}, "choose one with --separator"));
  BOOST_TEST(refused("a,b\r1,2\r3,4\n", {"1"}, "t:1: this line ends with CR"));
  BOOST_TEST(refused("a,b\n", {"3"}, "there is no column 3"));
  BOOST_TEST(refused("a,b\n", {"0"}, "numbered from 1"));
}

BOOST_AUTO_TEST_CASE(json_lines_as_python_writes_them) {
  const std::string lines = R"({"text": "a NaN \\ud83d", "score": NaN, "low": -Infinity}
{"id": 2}

{"text": "b \ud83d \ude00 \ud83d\ude00"}
{"Text": 7.0}
{"text": NaN}
)";
  BOOST_TEST(values_of(lines, {"text"}) == Names({"a NaN \\ud83d", "", "b � � 😀", "7", ""}));
  BOOST_TEST(values_of(R"({"a": {"b.c": {"d": "x"}}})", {"a.b.c.d"}) == Names({"x"}));
  BOOST_TEST(refused(lines, {"txt"}, "t:1: unknown field 'txt'; did you mean 'text'?"));
  BOOST_TEST(refused(R"({"a": {"b": "x"}})", {"a"}, "t:1: the field 'a' is no string or whole number; 'a.b' reaches"));
  BOOST_TEST(refused("{\"a\": \"x\"}\n{\"a\": \n", {"a"}, "t:2: JSON Lines needs"));
}

BOOST_AUTO_TEST_CASE(random_tables_read_back_in_blocks_of_any_size) {
  constexpr std::string_view alphabet = "ab ,;\"|#\n\t";
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    std::uint64_t draws = 0;
    const auto below = [&](std::size_t bound) { return CounterRandom(seed).below(bound, draws++); };
    const char separator = ",;\t|"[below(4)];
    std::string text = std::string("key") + separator + "value\r\n";
    Names expected(1 + below(40));
    for (std::string& value : expected) {
      for (std::size_t length = below(6); length > 0; --length) value += alphabet[below(alphabet.size())];
      const bool needs_quotes = value.find_first_of(std::string("\"\n") + separator) != std::string::npos;
      const std::string cell = needs_quotes ? '"' + join(split(value, '"'), "\"\"") + '"' : value;
      text.append("5\" nail").append(1, separator).append(cell).append("\r\n");
    }
    Names notes;
    BOOST_TEST(values_of({{text}}, {"value"}, notes, 3, 1 + below(64)) == expected, text);
    const auto lines = std::ranges::count(text, '\n');
    BOOST_TEST(testing::refuses([&] { values_of({{text + "x\ny\n"}}, {"value"}, notes, 3, 1 + below(64)); },
                                "t:" + std::to_string(lines + 1) + ": short row"));
  }
}

BOOST_AUTO_TEST_CASE(a_first_row_may_be_longer_than_a_block) {
  std::string value;
  while (value.size() < 3 * BlockReader::usual_block_bytes) value += "some words; and more\n";
  BOOST_TEST((values_of("\"" + value + "\",1\nb,2\n", {"1"}) == Names({value, "b"})));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace breakeven::datasets
