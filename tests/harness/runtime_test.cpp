#include <atomic>
#include <numeric>

#include "harness/os/files.hpp"
#include "harness/os/process.hpp"
#include "harness/runtime/hash.hpp"
#include "harness/runtime/host/cores.hpp"
#include "harness/runtime/host/streaming.hpp"
#include "harness/runtime/host_buffer.hpp"
#include "harness/runtime/parallel.hpp"
#include "harness/runtime/phase.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/runtime/random.hpp"
#include "tests/support.hpp"

namespace fs = std::filesystem;
using namespace breakeven;
using testing::refuses;

BOOST_AUTO_TEST_SUITE(runtime)

BOOST_AUTO_TEST_CASE(sizes_parse_with_decimal_and_binary_units) {
  const std::vector<std::pair<const char*, double>> sizes{
      {"64KiB", 65536}, {"4GB", 4e9}, {"128kb", 128e3}, {"1.5 MiB", 1572864}, {"1e6", 1e6}, {"12B", 12}, {"2T", 2e12}};
  for (const auto& [text, bytes] : sizes) BOOST_TEST(parse_quantity(text).value_or(-1) == bytes);
  for (const char* text : {"", "KiB", "4iB", "1,5GB", "4GBs", "nan", "inf", "4kk"})
    BOOST_TEST(!parse_quantity(text), text);
}

BOOST_AUTO_TEST_CASE(exact_sizes_parse_back) {
  BOOST_TEST(format_exact_bytes(65536) == "64KiB");
  BOOST_TEST(format_exact_bytes(4e9) == "4GB");
  for (std::uint64_t i = 0; i < 2000; ++i) {
    const auto bytes = static_cast<double>(CounterRandom(1).below(5000, i) << i % 37);
    BOOST_TEST(parse_quantity(format_exact_bytes(bytes)).value_or(-1) == bytes);
  }
}

BOOST_AUTO_TEST_CASE(durations_keep_three_digits_across_units) {
  BOOST_TEST(format_seconds(0.0123) == "12.3 ms");
  BOOST_TEST(format_seconds(0.9999) == "1 s");
  BOOST_TEST(format_seconds(250) == "4 min 10 s");
}

BOOST_AUTO_TEST_CASE(an_unknown_name_gets_the_nearest) {
  BOOST_TEST(refuses([] { index_of("axis", "colum", {"map", "column", "bits"}); }, "did you mean 'column'?"));
  BOOST_TEST(unknown_name("backend", "gpu", {"mpi", "cuda"}).find("did you mean 'cuda'?") != std::string::npos);
  BOOST_TEST(unknown_name("column", "town", {"id", "city"}) == "unknown column 'town' (valid: id, city)");
  BOOST_TEST(percent_encode("a b:c%") == "a%20b%3Ac%25");
  BOOST_TEST(percent_decode("a%20b%3Ac%25%zz%4") == "a b:c%%zz%4");
  BOOST_TEST(split("a,,b,", ',') == Names({"a", "", "b", ""}));
}

BOOST_AUTO_TEST_CASE(the_generator_is_splitmix64) {
  // The first outputs of the reference implementation for the seed 1234567.
  BOOST_TEST(CounterRandom(1234567)(0) == 6457827717110365317ULL);
  BOOST_TEST(CounterRandom(1234567)(1) == 3203168211198807973ULL);
  BOOST_TEST(CounterRandom(1234567)(4) == 16408922859458223821ULL);
}

BOOST_AUTO_TEST_CASE(the_checksum_is_xxh3) { BOOST_TEST(checksum("") == "2d06800538d394c2"); }

BOOST_AUTO_TEST_CASE(cgroup_limits_are_the_tightest_on_the_way_down) {
  const ScratchFolder mount;
  const auto put = [&](const fs::path& file, std::string_view text) {
    make_folder((mount.path() / file).parent_path());
    write_file(mount.path() / file, bytes_of(text));
  };
  put("v2", "0::/job/step\n");
  put("job/cpu.max", "250000 100000\n");
  put("job/memory.max", "1000\n");
  put("job/memory.current", "700\n");
  put("job/memory.stat", "anon 400\ninactive_file 200\nactive_file 100\n");
  put("job/step/cpu.max", "max 100000\n");
  put("job/step/memory.max", "max\n");
  const CgroupLimits second = read_cgroup_limits(mount.path() / "v2", mount.path());
  BOOST_TEST(second.cores.value_or(0) == 2.5);
  BOOST_TEST(second.free_bytes.value_or(0) == 600);

  put("v1", "4:memory:/slurm\n1:cpu,cpuacct:/slurm\n");
  put("memory/slurm/memory.limit_in_bytes", "5000\n");
  put("memory/slurm/memory.usage_in_bytes", "1000\n");
  put("cpu,cpuacct/slurm/cpu.cfs_quota_us", "-1\n");
  put("cpu,cpuacct/slurm/cpu.cfs_period_us", "100000\n");
  const CgroupLimits first = read_cgroup_limits(mount.path() / "v1", mount.path());
  BOOST_TEST(!first.cores);
  BOOST_TEST(first.free_bytes.value_or(0) == 4000);
}

BOOST_AUTO_TEST_CASE(parallel_for_covers_each_index_once_and_passes_exceptions_on) {
  std::vector<int> visits(1003);
  const auto visit = [&](std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i) ++visits[i];
  };
  parallel_for(visits.size(), 10, visit, 3);
  BOOST_TEST(visits == std::vector<int>(1003, 1));
  const auto fail = [](std::size_t first, std::size_t) {
    if (first == 50) throw InputError("piece 50");
  };
  BOOST_TEST(refuses([&] { parallel_for(100, 10, fail, 3); }, "piece 50"));
}

BOOST_AUTO_TEST_CASE(streaming_copies_and_sums_at_any_offset) {
  const HostBuffer source(4096);
  const auto words = source.as<std::uint64_t>();
  std::iota(words.begin(), words.end(), 1);
  BOOST_TEST(stream_sum(words.data(), 100) == 5050);
  for (std::uint64_t i = 0; i < 300; ++i) {
    const CounterRandom random(i);
    const std::size_t to = random.below(70, 0);
    const std::size_t from = random.below(70, 1);
    const std::size_t size = random.below(400, 2);
    std::vector<std::byte> copied(512, std::byte{0xee});
    std::vector<std::byte> expected = copied;
    std::copy_n(source.data() + from, size, &expected[to]);
    stream_copy(&copied[to], source.data() + from, size);
    BOOST_TEST((copied == expected));
  }
}

BOOST_AUTO_TEST_CASE(an_atomic_file_leaves_the_old_one_until_it_is_committed) {
  const ScratchFolder folder;
  const fs::path path = folder.path() / "file";
  write_atomically(path, "old");
  AtomicFile(path).write(bytes_of("half"));
  BOOST_TEST(read_file(path) == "old");
  BOOST_TEST(std::distance(fs::directory_iterator(folder.path()), fs::directory_iterator()) == 1);

  fs::create_symlink("file", folder.path() / "link");
  write_atomically(folder.path() / "link", "new");
  BOOST_TEST(read_file(path) == "new");
  BOOST_TEST(refuses([] { write_atomically("/dev/full", "text"); }, "/dev/full: cannot write: No space left"));
}

BOOST_AUTO_TEST_CASE(a_process_reports_how_it_ended) {
  BOOST_TEST(Process({.command = {"sh", "-c", "exit $CODE"}, .environment = {"CODE=7"}}).wait().exit_code == 7);
  BOOST_TEST(Process({.command = {"sh", "-c", "kill -TERM $$"}}).wait().signal == 15);
  BOOST_TEST(refuses([] { Process({.command = {"no-such-program"}}).wait(); }, "no-such-program: cannot start"));
}

BOOST_AUTO_TEST_CASE(phases_add_up_only_while_a_recorder_lives) {
  const PhaseLabel label("test", "work");
  { const Phase unrecorded(label); }
  PhaseRecorder recorder;
  for (int i = 0; i < 3; ++i) const Phase phase(label);
  for (int i = 0; i < 5000; ++i) recorder.add_device_time(label, [] { return 0.5; });
  const std::vector<PhaseTime> totals = recorder.totals();
  BOOST_TEST_REQUIRE(totals.size() == 2);
  BOOST_TEST(totals[0].clock == "host");
  BOOST_TEST(totals[0].calls == 3);
  BOOST_TEST(totals[1].seconds == 2500);
}

BOOST_AUTO_TEST_SUITE_END()
