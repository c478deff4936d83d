# Tests a change to the policy against sessions that your agents really had.
#
# 1. Copy this file to .github/workflows/replay.yml.
# 2. Commit a few transcripts under agent-transcripts/. Read them first: they hold prompts and output.
# 3. Fill in TERMAXA_GIT_URL and TERMAXA_REVISION.
name: Replay agent sessions

on:
  pull_request:
    paths:
      - .termaxa/policy.yaml
      - agent-transcripts/**

permissions:
  contents: read

env:
  TERMAXA_GIT_URL: "" # the repository that you got Termaxa from
  TERMAXA_REVISION: "" # a commit or a tag of it

jobs:
  replay:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the baseline is the base branch's policy

      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/termaxa
          key: termaxa-${{ runner.os }}-${{ env.TERMAXA_REVISION }}

      - name: Install Termaxa
        if: steps.cache.outputs.cache-hit != 'true'
        run: |
          rustup update stable
          cargo +stable install --locked termaxa-cli \
            --git "${TERMAXA_GIT_URL:?fill it in}" --rev "${TERMAXA_REVISION:?fill it in}"

      - name: Replay
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          baseline=()
          if git show "$BASE:.termaxa/policy.yaml" > "$RUNNER_TEMP/baseline.yaml"; then
            baseline=(--baseline "$RUNNER_TEMP/baseline.yaml")
          fi
          termaxa replay agent-transcripts --policy .termaxa/policy.yaml "${baseline[@]}" \
            --fail-on deny --max-ask-rate 10% --junit replay.xml

      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: replay
          path: replay.xml
