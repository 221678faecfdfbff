name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: '17 3 * * 1'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    container:
      image: gcc:16
      options: --init # reaps the children of processes that the tests kill
    env:
      CCACHE_DIR: /tmp/ccache
      FULL: ${{ github.event_name == 'schedule' || github.event_name == 'workflow_dispatch' }}
    defaults:
      run:
        shell: bash -el {0} # activates the tools
    steps:
      - run: apt-get update -qq && apt-get install -qq --no-install-recommends ccache
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/cache@v4
        with:
          path: |
            /tmp/ccache
            /root/.m2
          key: ci-${{ github.sha }}-${{ env.FULL }}
          restore-keys: ci-
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: tools
          create-args: cmake=4.4 python=3.15 openjdk=25
      - uses: stCarolas/setup-maven@v5
        with:
          maven-version: 3.10.3
      - if: env.FULL == 'false'
        run: .ci/run
      - if: env.FULL == 'true'
        run: .ci/run full
