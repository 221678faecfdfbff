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
      image: debian:12
      options: --init # reaps the children of processes that the tests kill
    env:
      CCACHE_DIR: /tmp/ccache
      FULL: ${{ github.event_name == 'schedule' || github.event_name == 'workflow_dispatch' }}
    steps:
      # Without git, the checkout is not a repository, which the linter needs.
      - run: apt-get update -qq && apt-get install -qq --no-install-recommends ca-certificates ccache git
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
      - if: env.FULL == 'false'
        run: .ci/run
      - if: env.FULL == 'true'
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - if: env.FULL == 'true'
        run: .ci/run full
