# shellcheck shell=bash disable=SC2034
# The Debian and Ubuntu packages that the project needs, for ./run and .ci/run to source.
# An entry is PACKAGES:KIND:NAME. They are wanted only if no program, file or Python module NAME is found,
# so that a compiler or library from elsewhere (CXX, CMAKE_PREFIX_PATH, conda) serves as well.

BUILD_NEEDS=(
  "g++:program:${CXX:-c++}"
  ccache:optional-program:ccache
  cmake:program:cmake
  ninja-build:program:ninja
  pkg-config:program:pkg-config
  darts:optional-header:darts.h
  libarchive-dev:header:archive.h
  libbenchmark-dev:header:benchmark/benchmark.h
  libboost-math-dev:header:boost/math/distributions/binomial.hpp
  libboost-test-dev:library:libboost_unit_test_framework.so
  libbz2-dev:header:bzlib.h
  libcli11-dev:header:CLI/CLI.hpp
  libcurl4-openssl-dev:header:curl/curl.h
  libexpat1-dev:header:expat.h
  libfmt-dev:header:fmt/format.h
  libhwy-dev:header:hwy/highway.h
  libisal-dev:header:isa-l/igzip_lib.h
  liblzma-dev:header:lzma.h
  "libopenmpi-dev openmpi-bin:optional-program:mpicxx"
  libpugixml-dev:optional-header:pugixml.hpp
  libsqlite3-dev:header:sqlite3.h
  libtomlplusplus-dev:header:toml++/toml.h
  libutf8proc-dev:header:utf8proc.h
  libxxhash-dev:header:xxhash.h
  libzstd-dev:header:zstd.h
  nlohmann-json3-dev:header:nlohmann/json.hpp
  "python3-jinja2 python3-matplotlib:module:jinja2,matplotlib"
)
# One interpreter must have them all.
TEST_NEEDS=("python3-jinja2 python3-lxml python3-matplotlib python3-pytest python3-sklearn:module:jinja2,lxml,matplotlib,pytest,sklearn")
TEST_NEEDS+=("python3-dev:header:python3*/Python.h" python3-venv:module:ensurepip)

# Succeeds if a file matches one of the patterns under one of the places that CMake searches.
in_a_prefix() {
  local prefixes prefix pattern
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH-}:${CONDA_PREFIX-}:/usr/local:/usr"
  for prefix in "${prefixes[@]}"; do
    for pattern in "$@"; do
      if [[ -n $prefix ]] && compgen -G "$prefix/$pattern" >/dev/null; then return 0; fi
    done
  done
  return 1
}

is_present() {
  local kind=$1 name=$2 python
  case $kind in
    program | optional-program) command -v "${name%% *}" >/dev/null ;;
    header | optional-header) in_a_prefix "include/$name" "include/*-linux-*/$name" ;;
    shared-file) in_a_prefix "share/$name" ;;
    library) in_a_prefix "lib*/$name" "lib/*/$name" ;;
    module)
      for python in ${BREAKEVEN_PYTHON:-python3 /usr/bin/python3}; do
        if "$python" -c "import $name" 2>/dev/null; then return 0; fi
      done
      return 1
      ;;
  esac
}

# Installs the packages of those entries that are missing, or says how to and fails.
install_missing() {
  local entry package kind name missing=() required=0
  for entry in "$@"; do
    IFS=: read -r package kind name <<<"$entry"
    if ! is_present "$kind" "$name"; then
      for name in $package; do
        [[ " ${missing[*]} " == *" $name "* ]] || missing+=("$name")
      done
      [[ $kind == optional-* ]] || required=1
    fi
  done
  ((required)) || return 0

  if ! command -v apt-get >/dev/null; then
    echo "Install your system's equivalents of these Debian packages: ${missing[*]}"
    return 1
  fi
  local install="apt-get update && apt-get install -y --no-install-recommends ${missing[*]}"
  local as_root=()
  if ((EUID != 0)); then
    as_root=(sudo)
    # With a terminal, sudo may ask for a password.
    if ! command -v sudo >/dev/null || ! { sudo -n true 2>/dev/null || { [[ -t 2 ]] && sudo -v; }; }; then
      printf 'Packages are missing. Run this, then try again:\n\n  sudo sh -c "%s"\n\n' "$install"
      return 1
    fi
  fi
  echo "Installing ${missing[*]}"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive sh -c "$install"
}
