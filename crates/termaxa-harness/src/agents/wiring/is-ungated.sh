# Termaxa's hook entries run this once the termaxa program has gone. It succeeds in a folder that
# was never gated, where an agent should then go on working.

[ -e "${0%/*}/retired" ] && exit 0
roster="${0%/link/*}/roster.json"
home=$(cd && pwd -P)
for folder in "$(pwd -P)" "$CLAUDE_PROJECT_DIR" "$CURSOR_PROJECT_DIR"; do
  while [ "${folder%/*}" != "$folder" ] && [ "$folder" != "$home" ]; do
    if [ -e "$folder/.termaxa/policy.yaml" ] || grep -qsF "\"$folder\"" "$roster"; then
      exit 1
    fi
    folder=${folder%/*}
  done
done
