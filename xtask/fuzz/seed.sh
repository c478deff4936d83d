#!/usr/bin/env bash
# Fills corpus/TARGET from the fixtures, and corpus/words.dict from the readers' own strings.
set -euo pipefail
cd "$(dirname "$0")"
fixtures=../../fixtures
mkdir -p $(ls targets | sed 's|^|corpus/|; s|\.rs$||')

# Each case is a seed for its shell. Each file, and each quoted or heredoc script, is one for its language.
awk '
  function save(target, text,  path) { path = "corpus/" target "/seed-" ++count; printf "%s", text > path; close(path) }
  function language(name) {
    if (name ~ /sql|duckdb/) return "sql"
    if (name ~ /ipynb$|^ipython/) return "notebook"
    if (name ~ /\.py$|^python/) return "python"
    if (name ~ /\.[cm]?[jt]s$|^(node|bun|deno)/) return "javascript"
    return name ~ /\.(diff|patch)$|patch/ ? "patch" : ""
  }
  function flush(  target, inner) {
    if (name != "") { target = language(name); save(target ? target : "project_files", text) }
    else if (text != "") {
      save(shell, text); split(text, words, " "); target = language(words[1]); inner = text
      if (target && sub(/^[^\n]*\n|^[^"\047]*["\047]/, "", inner)) save(target, substr(inner, 1, length(inner) - 1))
    }
    name = text = ""
  }
  /^ *\|/ { sub(/^ *\| ?/, ""); text = text (text == "" ? "" : "\n") $0; next }
  { flush() }
  FNR == 1 { shell = "bash" }
  $1 == "shell" { shell = $2 }
  $1 == "file" { name = $2 }
  $1 ~ /^(allow|ask|deny|stop)$/ { text = $0; sub(/^[a-z]+ +/, "", text) }
  END { flush() }
' "$fixtures"/commands/*.cases

find "$fixtures/dialects" -name '*.json' | while read -r file; do cp "$file" "corpus/payload/$(tr -d ./ <<<"$file")"; done
for file in "$fixtures"/transcripts/*; do split -l 4 "$file" "corpus/transcript/${file##*/}-"; done
cp ../../crates/termaxa-policy/presets/* "$fixtures"/policies/* corpus/policy/
awk -v RS= '{ gsub(/«|»/, ""); path = "corpus/redact/seed-" NR; print > path; close(path) }' "$fixtures/redaction.txt"

awk -v RS= '{ for (choice = 0; choice < 10; choice++) { path = "corpus/database_config/seed-" NR "-" choice; print choice $0 > path; close(path) } }' database_configs.txt
for format in tar tar.gz tar.bz2 tar.xz tar.zst; do tar -caf "corpus/archive/seed.$format" seed.sh src; done
git archive --format=zip HEAD src >corpus/archive/seed.zip

choice=0
for file in "$fixtures"/formats/insurance-1/store/*/*; do
  { printf "\\x0$choice"; cat "$file"; } >"corpus/pack/seed-$choice"
  choice=$((choice + 1))
done

grep -rhoE '"[!#-Z_a-z{|}~^]{2,24}"' ../../crates/termaxa-{parse,harness,audit,policy}/src | sort -u >corpus/words.dict
