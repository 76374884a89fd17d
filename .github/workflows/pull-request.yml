# Shows what each pull request does to the retail project's data, with the sqlxc that the pull request builds.
name: pull request

on: pull_request

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - name: Install and build
        run: npm ci
      - name: Compare with the base branch
        run: >-
          node dist/cli/main.js ci --engine local --base "origin/$GITHUB_BASE_REF"
          --annotations --markdown "$GITHUB_STEP_SUMMARY"
