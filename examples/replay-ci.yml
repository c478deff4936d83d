# Fails a pull request that makes the policy looser, and shows reviewers how.
# Copy it to .github/workflows/, and fill in the repository that you got Termaxa from and a commit of it.
name: Review the policy

on: pull_request

permissions:
  contents: read

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/REPOSITORY/.github/actions/review-policy@COMMIT
        # To replay your agents' calls too, commit what `termaxa replay --export agent-calls.jsonl` writes:
        # with:
        #   transcripts: agent-calls.jsonl
