name: Compiler cache
description: Keeps ccache's folder between jobs, and lets the checkout share it with the worktrees of ab

runs:
  using: composite
  steps:
    - uses: actions/cache@v4
      with:
        path: ~/.cache/ccache
        key: ccache-${{ github.job }}-${{ github.sha }}
        restore-keys: |
          ccache-${{ github.job }}-
          ccache-
    - shell: bash
      run: echo "CCACHE_BASEDIR=$PWD" >>"$GITHUB_ENV"
