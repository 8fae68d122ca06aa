#!/usr/bin/env bash
# calibration/build_snappy.sh FOLDER: builds the benchmarks in a folder of Snappy 1.1.9's sources, as from
# `apt-get source snappy` on Debian 12. The case BM_UFlat/$PLANTED_CASE then does every tenth iteration twice.
# CXXFLAGS can name another Google Benchmark than the system's.
set -euo pipefail
cd "$1"
sed -e '0,/^  for (auto s : state) {$/s//  long iteration = 0;\n&/' \
  -e '0,/^    CHECK(snappy::RawUncompress(/s//    for (int runs = ++iteration % 10 == 0 \&\& planted == file_index ? 2 : 1; runs > 0; --runs)\n&/' \
  -e 's/^namespace snappy {$/static const int planted = getenv("PLANTED_CASE") ? atoi(getenv("PLANTED_CASE")) : -1;\n&/' \
  snappy_benchmark.cc >planted_benchmark.cc
# GCC refuses to inline this function unless it is declared inline.
sed 's/^size_t AdvanceToNextTag(/inline &/' snappy.cc >inlined_snappy.cc
cmake -B configured -DSNAPPY_BUILD_TESTS=OFF -DSNAPPY_BUILD_BENCHMARKS=OFF >/dev/null
read -ra flags <<<"${CXXFLAGS:-}"
c++ -O2 -DNDEBUG -DHAVE_CONFIG_H -I. -Iconfigured "${flags[@]}" -o snappy_benchmark planted_benchmark.cc inlined_snappy.cc \
  snappy-sinksource.cc snappy-stubs-internal.cc snappy-test.cc snappy_test_data.cc -lbenchmark_main -lbenchmark -lpthread -lz
