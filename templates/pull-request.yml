# Shows what each pull request does to the data. It runs on the local engine, and needs no secrets.
name: sqlxc

on: pull_request

permissions:
  contents: read

concurrency:
  group: $\{{ github.workflow }}-$\{{ github.ref }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      PROJECT_FOLDER: {{folder}}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      # sqlxc is not on the public registry. A package of that name there would be somebody else's.
      - name: Install sqlxc from the copy in this repository
        run: |
          if [ ! -f {{package}} ]; then
            echo "::error::{{package}} is missing. Make it with npm pack in a checkout of sqlxc, and commit it."
            exit 1
          fi
          npm install --global --ignore-scripts ./{{package}}
      - name: Install the project's own packages
        working-directory: $\{{ env.PROJECT_FOLDER }}
        run: |
          if [ -f package-lock.json ]; then
            npm ci --ignore-scripts
          elif [ -f package.json ]; then
            npm install --ignore-scripts --no-package-lock
          fi
      - name: Compare with the base branch
        run: >-
          sqlxc ci "./$PROJECT_FOLDER" --engine local --base "origin/$GITHUB_BASE_REF"
          --annotations --markdown "$GITHUB_STEP_SUMMARY"
