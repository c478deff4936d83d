#!/bin/sh
# The plugin's three entry points. Herdr starts each in the plugin's own folder.
set -eu

herdr=${HERDR_BIN_PATH:-herdr}

open_pane() {
    "$herdr" plugin pane open --plugin "$HERDR_PLUGIN_ID" --env "PROJECT=$PROJECT" --entrypoint "$@"
}

# The action has no terminal, so it only opens the agent's pane for the focused project.
start() {
    PROJECT=$(printf %s "$HERDR_PLUGIN_CONTEXT_JSON" | jq -er '.focused_pane_cwd // .workspace_cwd')
    open_pane agent --focus
}

agent() {
    AGENT=claude
    if [ -f "$HERDR_PLUGIN_CONFIG_DIR/config" ]; then . "$HERDR_PLUGIN_CONFIG_DIR/config"; fi
    case $AGENT in
    claude) flag=--claude-code ;;
    cursor-agent) flag=--cursor ;;
    *) flag=--$AGENT ;;
    esac
    cd "$PROJECT"

    # `init` would accept a policy that came with a clone, so that step is left to a person.
    if ! termaxa doctor "$flag"; then
        printf '\nPress Enter to start %s anyway, or Ctrl-C to close. ' "$AGENT"
        read -r _
    fi
    open_pane record --target-pane "$HERDR_PANE_ID" --direction right --no-focus \
        --env "AGENT_PANE=$HERDR_PANE_ID" >/dev/null
    exec "$AGENT"
}

record() {
    cd "$PROJECT"
    termaxa log --follow -n 0 --decision deny --json |
        jq --unbuffered -r '.command[:70] | gsub("[[:cntrl:]]"; " ")' |
        while IFS= read -r command; do
            "$herdr" pane report-metadata "$AGENT_PANE" --source termaxa \
                --token "termaxa=refused $command" --ttl-ms 300000 >/dev/null
        done &
    # Closing the pane hangs up on both.
    termaxa log --follow
}

case ${1-} in
start | agent | record) "$1" ;;
*) echo "usage: gate.sh start|agent|record" >&2 && exit 2 ;;
esac
