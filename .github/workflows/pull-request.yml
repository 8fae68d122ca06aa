# Gates a pull request on speed. docs/tracking.md says what the repository needs for the GPU job.
name: Speed

on: pull_request

permissions:
  contents: read

concurrency:
  group: speed-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  cpu:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      # HEAD is the merge of the pull request, and its first parent the branch that it goes into.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: ./.github/actions/compiler-cache
      - name: Compare with the base
        run: ./run ab HEAD~1 HEAD --out runs/ab --format markdown | tee -a "$GITHUB_STEP_SUMMARY"
      - name: Say that nothing was compared
        if: ${{ failure() && hashFiles('runs/ab/new/run.json') == '' }}
        run: echo "Nothing was compared, since a side did not build or start. The log has the cause." >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: speed-cpu
          path: runs/ab

  # The switch for the GPU job is a file, since GitHub gives no repository variables to a pull request from a fork. It is
  # read from the target branch, so a pull request that removes it is still measured.
  gpu-switch:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    outputs:
      has-runner: ${{ steps.switch.outputs.has-runner }}
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          sparse-checkout: .github
          persist-credentials: false
      - id: switch
        run: if [[ -e .github/gpu-runner ]]; then echo has-runner=true >>"$GITHUB_OUTPUT"; fi

  gpu:
    needs: gpu-switch
    if: needs.gpu-switch.outputs.has-runner == 'true'
    # The environment's required reviewers must approve before a pull request's code reaches the runner.
    environment: gpu
    runs-on: [self-hosted, gpu]
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false
      # Without a usable GPU the tests are skipped, but the next step then fails.
      - name: Test on the GPU
        run: ./run test --label-regex gpu
      - name: Compare with the base
        run: |
          ./run ab HEAD~1 HEAD --set backend=cuda --require cuda --budget 600 --out runs/ab --format markdown |
            tee -a "$GITHUB_STEP_SUMMARY"
      - name: Say that nothing was compared
        if: ${{ failure() && hashFiles('runs/ab/new/run.json') == '' }}
        run: echo "Nothing was compared, since a side did not build or start. The log has the cause." >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: speed-gpu
          path: runs/ab

  # GitHub reports a skipped job as a success. So this one, which always runs, is the check to require.
  gpu-verdict:
    needs: [gpu-switch, gpu]
    if: always()
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    env:
      SWITCH: ${{ needs.gpu-switch.result }}
      HAS_RUNNER: ${{ needs.gpu-switch.outputs.has-runner }}
      GPU: ${{ needs.gpu.result }}
    steps:
      - name: Pass only if the GPU job did, or the repository has no GPU runner
        run: |
          if [[ $SWITCH == success && $HAS_RUNNER != true ]]; then
            echo "::warning::Nothing was measured on a GPU, since the target branch has no file .github/gpu-runner"
          elif [[ $GPU != success ]]; then
            echo "::error::The GPU job did not pass. Its result is: $GPU"
            exit 1
          fi
