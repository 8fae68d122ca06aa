#include "datasets/formats/tables/records.hpp"
#include "harness/store/csv.hpp"
#include "harness/store/privacy.hpp"
#include "tests/support.hpp"

using namespace breakeven;
using testing::refuses;

BOOST_AUTO_TEST_SUITE(store)

BOOST_AUTO_TEST_CASE(records_follow_rfc_4180) {
  BOOST_TEST(csv_record({"a", "b,c", "say \"hi\"", "", "two\nlines"}) == "a,\"b,c\",\"say \"\"hi\"\"\",,two lines\r\n");
  const Names cells{"a", "b,c", "\"", "", "\"\",x"};
  BOOST_TEST(datasets::parse_record(csv_record(cells), {}).texts() == cells);
}

BOOST_AUTO_TEST_CASE(no_cell_becomes_a_formula) {
  BOOST_TEST(csv_record({"=1+1", "@x", "+x", "-x", "\t=x", "-1.5"}) == "'=1+1,'@x,'+x,'-x,' =x,-1.5\r\n");
}

BOOST_AUTO_TEST_CASE(a_log_drops_a_record_that_was_cut_short) {
  const ScratchFolder folder;
  const auto path = folder.path() / "log.csv";
  write_file(path, bytes_of("a,b\r\n1,2\r\n3,"));
  CsvLog(path, {"a", "b"}).append({{"5", "6"}});
  BOOST_TEST(read_file(path) == "a,b\r\n1,2\r\n5,6\r\n");
  BOOST_TEST(refuses([&] { CsvLog(path, {"a", "c"}).records(); }, "log.csv:1: the header"));
}

BOOST_AUTO_TEST_CASE(lines_that_end_in_carriage_returns_are_refused_and_kept) {
  const ScratchFolder folder;
  const auto path = folder.path() / "log.csv";
  write_file(path, bytes_of("a,b\r1,2\r"));
  BOOST_TEST(refuses([&] { return CsvTable(path).records(); }, "log.csv:1: the line ends in CR alone"));
  BOOST_TEST(refuses([&] { CsvLog(path, {"a", "b"}).records(); }, "log.csv:1: the line ends in CR alone"));
  BOOST_TEST(read_file(path) == "a,b\r1,2\r");
}

BOOST_AUTO_TEST_CASE(absolute_paths_lose_their_folders) {
  using Text = std::string;
  BOOST_TEST(without_folders(Text("/home/ann/my data/x.csv:3: bad, see '/tmp/y'")) == "x.csv:3: bad, see 'y'");
  BOOST_TEST(without_folders(Text("3 GB/s in input/x.csv")) == "3 GB/s in input/x.csv");
  BOOST_TEST(without_folders(Names{"--out=/home/ann/run/", "/a b/c.toml", "runs/x", "--set", "map=1KiB"}) ==
             Names({"--out=run", "c.toml", "runs/x", "--set", "map=1KiB"}));
}

BOOST_AUTO_TEST_SUITE_END()
