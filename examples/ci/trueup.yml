# Copy to .github/workflows/. It expects trueup among the repository's own packages, and the stack at its root.
name: trueup

on:
  pull_request: # never pull_request_target, which would run a fork's code beside the secrets
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash # with pipefail

jobs:
  # Every pull request, also from a fork. It has no secret, and reaches no target.
  check:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
        with: { persist-credentials: false }
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - run: npm ci && echo "$PWD/node_modules/.bin" >> "$GITHUB_PATH"
      - run: trueup lint

  # Loading a stack runs its code, so only branches of this repository get credentials.
  plan:
    if: >-
      github.event_name == 'pull_request' &&
      github.event.pull_request.head.repo.full_name == github.repository &&
      github.event.pull_request.user.login != 'dependabot[bot]'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    environment: plan
    concurrency: { group: "trueup-plan-${{ github.ref }}", cancel-in-progress: true }
    steps:
      - uses: actions/checkout@v4
        with: { persist-credentials: false, fetch-depth: 0 }
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - run: npm ci && echo "$PWD/node_modules/.bin" >> "$GITHUB_PATH"
      - name: Plan
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
          TRUEUP_STATE_KEY: ${{ secrets.TRUEUP_STATE_KEY }}
          # Add credentials that can only read.
        run: |
          trueup doctor
          # Indented, the plan is a block of code that no value in it can end.
          trueup plan --baseline "$BASE" | sed 's/^/    /' >> "$GITHUB_STEP_SUMMARY"

  capture:
    if: github.event_name != 'pull_request' && !github.event.repository.fork
    runs-on: ubuntu-latest
    timeout-minutes: 30
    environment: capture
    concurrency: trueup-capture
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
        with: { persist-credentials: false, fetch-depth: 0 }
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - run: npm ci && echo "$PWD/node_modules/.bin" >> "$GITHUB_PATH"
      - name: Capture
        env:
          TRUEUP_GIT_USER: x-access-token
          TRUEUP_GIT_TOKEN: ${{ github.token }}
          TRUEUP_STATE_KEY: ${{ secrets.TRUEUP_STATE_KEY }}
          # Add credentials that can read the targets, and lock the state.
        run: |
          git config user.name trueup
          git config user.email trueup@users.noreply.github.com
          trueup capture --pr --yes --baseline HEAD --branch "$GITHUB_REF_NAME" \
            --forge github --forge-url "$GITHUB_API_URL" | sed 's/^/    /' >> "$GITHUB_STEP_SUMMARY"
