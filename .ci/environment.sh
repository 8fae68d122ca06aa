# shellcheck shell=bash
# Installs what the checks need, and names the real data if it is there. Source it from the checkout's root.
source cmake/packages.sh
install_missing "${BUILD_NEEDS[@]}" "${TEST_NEEDS[@]}" clang-format:program:clang-format darts:header:darts.h \
  git:program:git zstd:program:zstd jq:program:jq shellcheck:program:shellcheck
install_missing libbenchmark-tools:shared-file:benchmark/compare.py python3-junitparser:module:junitparser
install_missing bzip2:program:bzip2 lbzip2:program:lbzip2 python3-mwparserfromhell:module:mwparserfromhell
install_missing hyperfine:program:hyperfine python3-pytest-benchmark:module:pytest_benchmark
install_missing "libopenmpi-dev openmpi-bin:program:mpicxx" libpugixml-dev:header:pugixml.hpp
install_missing libxml2-dev:header:libxml2/libxml/parser.h
install_missing clang-tidy-22:program:clang-tidy-22 || install_missing clang-tidy:program:clang-tidy

# Installs the Clang that belongs to that clang-tidy, with its sanitizers and OpenMP, and sets clang_version.
install_clang() {
  clang_version=$("$(command -v clang-tidy-22 || command -v clang-tidy)" --version | grep -oP 'version \K\d+')
  local v=$clang_version
  install_missing "clang-$v libclang-rt-$v-dev libomp-$v-dev:library:llvm-$v/lib/libomp.so" \
    "llvm-$v:program:llvm-symbolizer-$v"
}

if [[ -d ../shared/data ]]; then
  BREAKEVEN_DATA=$(realpath ../shared/data)
  export BREAKEVEN_DATA
fi
