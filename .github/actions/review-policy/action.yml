name: Review the Termaxa policy
description: Checks the policy, and fails if a change makes it looser. See docs/replay.md.

inputs:
  policy:
    description: The policy file, from the top of the repository.
    default: .termaxa/policy.yaml
  transcripts:
    description: A file or a folder to replay, such as what `termaxa replay --export` writes. By default, none.
    default: ""
  base:
    description: The commit whose policy is the baseline.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  fail-on:
    description: Any of `loosened`, `ask` and `deny`, with commas between. If empty, the change is only shown.
    default: loosened
  max-ask-rate:
    description: Fail if a larger share of the replayed shell commands asks, such as `5%`.
    default: ""
  junit:
    description: Where to write JUnit XML. By default, nowhere.
    default: ""

runs:
  using: composite
  steps:
    # The binary is built from the source that this action came with, so the two always agree.
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH/../../.."
        hash=$(find Cargo.toml Cargo.lock crates -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "hash=$hash" >> "$GITHUB_OUTPUT"

    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/termaxa
        key: termaxa-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}

    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        rustup toolchain install stable --profile minimal --no-self-update
        cargo +stable install --locked --path "$GITHUB_ACTION_PATH/../../../crates/termaxa-cli" --root "$RUNNER_TEMP/termaxa"

    # It is saved before the review, because a job that fails saves nothing at its end.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/termaxa
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - shell: bash
      env:
        TERMAXA: ${{ runner.temp }}/termaxa/bin/termaxa
        POLICY: ${{ inputs.policy }}
        TRANSCRIPTS: ${{ inputs.transcripts }}
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
        MAX_ASK_RATE: ${{ inputs.max-ask-rate }}
        JUNIT: ${{ inputs.junit }}
      run: bash "$GITHUB_ACTION_PATH/review.sh"
