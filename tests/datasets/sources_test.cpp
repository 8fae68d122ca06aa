#include <cmath>
#include <cstdlib>

#include "datasets/catalogue/cache.hpp"
#include "datasets/catalogue/catalogue.hpp"
#include "datasets/generate/zipf.hpp"
#include "harness/os/files.hpp"
#include "harness/os/process.hpp"
#include "harness/runtime/hash.hpp"
#include "tests/support.hpp"

namespace fs = std::filesystem;
using namespace breakeven;
using namespace breakeven::datasets;

BOOST_AUTO_TEST_SUITE(sources)

BOOST_AUTO_TEST_CASE(zipf_draws_follow_the_power_law) {
  constexpr std::size_t size = 100'000;
  constexpr std::size_t draws = 400'000;
  for (const double exponent : {0.0, 0.7, 1.0, 2.3}) {
    const Zipf zipf(size, exponent, CounterRandom(5));
    std::vector<double> counts(size);
    for (std::size_t i = 0; i < draws; ++i) ++counts.at(zipf(i));

    double total = 0;
    for (std::size_t rank = 1; rank <= size; ++rank) total += std::pow(rank, -exponent);
    double gap = 0;
    double widest_gap = 0;
    for (std::size_t rank = 1; rank <= size; ++rank) {
      gap += counts[rank - 1] / draws - std::pow(rank, -exponent) / total;
      widest_gap = std::max(widest_gap, std::abs(gap));
    }
    BOOST_TEST(widest_gap < 1.95 / std::sqrt(draws));  // Kolmogorov-Smirnov at 0.1%
  }
  BOOST_TEST(Zipf(1, 1, CounterRandom(5))(0) == 0);
}

BOOST_AUTO_TEST_CASE(the_cache_builds_once_evicts_the_oldest_and_survives_damage) {
  const ScratchFolder folder;
  const Cache cache(folder.path(), 250);
  std::string built;
  const auto fetch = [&](char key, std::size_t size = 100) {
    // File times are too coarse to order calls, so every entry ages by hand.
    for (const auto& entry : fs::directory_iterator(folder.path())) {
      fs::last_write_time(entry, entry.last_write_time() - std::chrono::hours(1));
    }
    const auto build = [&] { return built += key, std::string(size, key); };
    BOOST_TEST(cache.fetch({key}, build) == std::string(size, key));
  };
  for (const char key : std::string("abacab")) fetch(key);
  BOOST_TEST(built == "abcb");

  fetch('x', 300);
  fetch('x', 300);
  fetch('b');
  BOOST_TEST(built == "abcbxx");

  for (const auto& entry : fs::directory_iterator(folder.path())) fs::resize_file(entry, 50);
  fetch('b');
  BOOST_TEST(built == "abcbxxb");
  BOOST_TEST(Cache("/dev/null/cache", 250).fetch("k", [] { return "value"; }) == "value");
}

BOOST_AUTO_TEST_CASE(a_real_set_reads_alike_from_a_folder_and_an_archive) {
  const ScratchFolder data;
  setenv("BREAKEVEN_DATA", data.path().c_str(), 1);
  const RealSet set{.name = "toy", .checksum = checksum(checksum("1") + " a.txt\n" + checksum("2") + " sub/b.txt\n")};
  const auto read = [&] { return set.read([](const std::string& name) { return name == "sub/b.txt"; }); };
  BOOST_TEST(testing::refuses(read, "the data set toy was not found"));

  make_folder(data.path() / "toy/sub");
  write_file(data.path() / "toy/a.txt", bytes_of("1"));
  write_file(data.path() / "toy/sub/b.txt", bytes_of("2"));
  const std::map<std::string, std::string> expected{{"sub/b.txt", "2"}};
  BOOST_TEST((read() == expected));

  const Names pack{"tar", "-C", data.path(), "-czf", data.path() / "toy.tar.gz", "./toy"};
  BOOST_TEST_REQUIRE(Process({.command = pack}).wait().clean());
  write_file(data.path() / "toy/a.txt", bytes_of("changed"));
  BOOST_TEST(testing::refuses(read, "this is not the catalogue's toy"));
  fs::remove_all(data.path() / "toy");
  BOOST_TEST((read() == expected));

  fs::resize_file(data.path() / "toy.tar.gz", 60);
  BOOST_TEST(testing::refuses(read, "toy.tar.gz: cannot unpack"));
}

BOOST_AUTO_TEST_SUITE_END()
