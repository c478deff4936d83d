#!/usr/bin/env bash
# Checks a policy and holds it against the base commit's. action.yml describes the variables.
set -euo pipefail

termaxa=${TERMAXA:-termaxa}
policy=${POLICY:-.termaxa/policy.yaml}
base=${BASE:?there is no commit to compare with, so set the input base}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# A project with no policy gets the starter, so adding or removing the file is a change like any other.
starter=preset:standard
baseline=$starter
# The first push of a branch has only zeros for its base.
if [[ ! $base =~ ^0+$ ]]; then
  if ! commit=$(git rev-parse --quiet --verify --end-of-options "$base^{commit}"); then
    git fetch --quiet --no-tags --depth=1 --end-of-options origin "$base"
    commit=FETCH_HEAD
  fi
  if git cat-file -e "$commit:$policy" 2>/dev/null; then
    baseline=$scratch/baseline.yaml
    git cat-file blob "$commit:$policy" >"$baseline"
  fi
fi
if [[ ! -e $policy ]]; then
  if [[ $baseline == "$starter" && $policy != .termaxa/policy.yaml ]]; then
    echo "There is no $policy, here or in the base commit. Correct the input policy." >&2
    exit 2
  fi
  policy=$starter
fi

flags=("--policy=$policy" "--baseline=$baseline" "--annotations=$scratch/annotations" "--md=$scratch/summary")
fail_on=${FAIL_ON-loosened}
if [[ -n $fail_on ]]; then flags+=("--fail-on=${fail_on// /}"); fi
if [[ -n ${MAX_ASK_RATE:-} ]]; then flags+=("--max-ask-rate=$MAX_ASK_RATE"); fi
if [[ -n ${JUNIT:-} ]]; then flags+=("--junit=$JUNIT"); fi
if [[ -n ${TRANSCRIPTS:-} ]]; then flags+=(-- "$TRANSCRIPTS"); else flags+=(--no-transcripts); fi

# The log quotes agents' commands, which the runner must not take for commands of its own.
resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$resume"
status=0
if [[ $policy != "$starter" ]]; then
  "$termaxa" policy check -- "$policy" 2>&1 || status=$?
fi
"$termaxa" replay "${flags[@]}" 2>&1 || status=$?
echo "::$resume::"

if [[ -f $scratch/summary ]]; then
  cat "$scratch/annotations"
  cat "$scratch/summary" >>"${GITHUB_STEP_SUMMARY:-/dev/null}"
fi
exit "$status"
