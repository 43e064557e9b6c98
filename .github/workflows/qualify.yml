name: Qualify

on:
  workflow_call:
    inputs:
      runners:
        description: 'JSON, one list of labels a runner: [["self-hosted", "h100"], ["self-hosted", "windows"]]'
        type: string
        required: true
      shards:
        description: 'JSON, the parts that each runner''s run is split into: ["1/2", "2/2"]'
        type: string
        default: '["1/1"]'
      repository:
        description: The repository that holds Headway and its platform files, if not the caller's
        type: string
        default: ''
      ref:
        description: Its branch, tag or commit
        type: string
        default: ''
      long:
        description: Also run the long tier
        type: boolean
        default: true
      disruptive:
        description: Also run what may reset the driver or harm other clients
        type: boolean
        default: false
      strict:
        description: Fail on an unrecorded or inconclusive outcome too
        type: boolean
        default: false
    outputs:
      artifact-prefix:
        description: What the names of this call's artifacts start with
        value: ${{ jobs.identify.outputs.prefix }}

permissions:
  contents: read

jobs:
  # All calls in a workflow share its artifacts, and no context tells them apart.
  identify:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    outputs:
      prefix: ${{ steps.draw.outputs.prefix }}
    steps:
      - id: draw
        run: echo "prefix=call-$(od -An -N6 -tx1 /dev/urandom | tr -d ' ')" >>"$GITHUB_OUTPUT"

  qualify:
    needs: identify
    # Only events that need write access, and pull requests from this repository's own branches.
    if: >-
      contains(fromJSON('["push", "workflow_dispatch", "schedule", "release"]'), github.event_name) ||
      (github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name == github.repository)
    strategy:
      fail-fast: false
      matrix:
        runner: ${{ fromJSON(inputs.runners) }}
        shard: ${{ fromJSON(inputs.shards) }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      HEADWAY_SHARD: ${{ matrix.shard }}
      HEADWAY_LONG: ${{ inputs.long }}
      HEADWAY_DISRUPTIVE: ${{ inputs.disruptive }}
      HEADWAY_STRICT: ${{ inputs.strict }}
    steps:
      - uses: actions/checkout@v4
        with:
          repository: ${{ inputs.repository || github.repository }}
          ref: ${{ inputs.ref }}
          persist-credentials: false
      - name: Qualify on Linux
        if: runner.os != 'Windows'
        run: ci/qualify --require-gpu
      - name: Qualify on Windows
        if: runner.os == 'Windows'
        shell: powershell
        run: ci/qualify.ps1 -RequireGpu
      - name: Annotate
        if: always() && hashFiles('build/results/results.json') != ''
        run: build/bin/headway report build/results/results.json --out build/results/report.md --annotate
      - name: Summarize on Linux
        if: always() && runner.os != 'Windows' && hashFiles('build/results/report.md') != ''
        run: cat build/results/report.md >>"$GITHUB_STEP_SUMMARY"
      - name: Summarize on Windows
        if: always() && runner.os == 'Windows' && hashFiles('build/results/report.md') != ''
        shell: powershell
        run: Copy-Item build/results/report.md $env:GITHUB_STEP_SUMMARY
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: ${{ needs.identify.outputs.prefix }}-results-${{ strategy.job-index }}
          path: build/results
          overwrite: true
      - name: Keep a copy under the plain name, which serves a workflow with only one call
        uses: actions/upload-artifact@v4
        if: always()
        continue-on-error: true
        with:
          name: results-${{ strategy.job-index }}
          path: build/results
          overwrite: true

  matrix:
    needs: [identify, qualify]
    if: always() && needs.qualify.result != 'skipped'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          repository: ${{ inputs.repository || github.repository }}
          ref: ${{ inputs.ref }}
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          pattern: ${{ needs.identify.outputs.prefix }}-results-*
          path: runs
      - name: Merge every run into the platform matrix
        run: ci/matrix runs/*/results.json
      - run: cat build/matrix.md >>"$GITHUB_STEP_SUMMARY"
        if: always() && hashFiles('build/matrix.md') != ''
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: ${{ needs.identify.outputs.prefix }}-matrix
          path: build/matrix.*
          overwrite: true
      - name: Keep a copy under the plain name, which serves a workflow with only one call
        uses: actions/upload-artifact@v4
        if: always()
        continue-on-error: true
        with:
          name: matrix
          path: build/matrix.*
          overwrite: true
      - name: Fail if any runner did, also one that left no results
        if: needs.qualify.result != 'success'
        run: exit 1
