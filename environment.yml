# Everything that the build needs, for a machine where you are not root: see docs/install.md.
name: breakeven
channels:
  - conda-forge
dependencies:
  # CUDA 12 runs on older drivers than 13, and takes GCC up to 14.
  - cuda-version=12.9
  - cuda-cupti-dev
  - cuda-nvcc
  - cuda-nvml-dev
  - cuda-nvtx-dev
  - cuda-profiler-api
  - gxx_linux-64=14
  - cmake
  - ninja
  - pkg-config

  - benchmark
  - bzip2
  - cli11
  - expat
  - fmt
  - isa-l
  - libarchive
  - libboost-devel
  - libcurl
  - libhwy
  - liblzma-devel
  - libsqlite
  - libutf8proc
  - nlohmann_json
  - openmpi
  - pugixml
  - tomlplusplus
  - xxhash
  - zstd

  - python>=3.11
  - jinja2
  - lxml
  - matplotlib-base
  - pytest
  - scikit-learn
