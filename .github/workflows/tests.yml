# Runs the tests and the linters on every change, and the slower checks once a week.
name: Tests

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "43 4 * * 6"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: tests-${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

jobs:
  tests:
    runs-on: ubuntu-24.04
    # Warnings and formatting are errors, and they differ between versions. These are the tools that the project uses.
    container:
      image: debian:12
      options: --init
      volumes: ["/usr/share/miniconda:/usr/share/miniconda"]
    timeout-minutes: 300
    steps:
      - name: Install git
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends ca-certificates ccache git procps xz-utils bzip2 zstd
          git config --global --add safe.directory '*'
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/compiler-cache

      # Miniconda is the runner's own. The checks use micromamba for actionlint, CUDA 12.0 and environment.yml.
      - name: Install micromamba
        run: |
          /usr/share/miniconda/bin/conda create --quiet --yes --prefix /opt/micromamba --override-channels \
            --channel conda-forge micromamba
          ln -s /opt/micromamba/bin/micromamba /usr/local/bin/micromamba

      - name: Test and lint
        if: github.event_name == 'pull_request' || github.event_name == 'push'
        run: .ci/run

      # The runner has no CUDA toolkit, so nothing above has compiled a kernel.
      - name: Compile the CUDA code
        if: github.event_name == 'pull_request' || github.event_name == 'push'
        run: .ci/cuda-12.0

      - name: Run the slower checks too
        if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
        run: .ci/full
