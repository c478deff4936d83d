//! The Pi and OpenCode bridges as `init` writes them, under Node, with a stand-in for each agent.

use crate::scratch::{Scratch, can_run};

/// Prints what becomes of a command in OpenCode, then in Pi with a user who says `reply`.
const AGENTS: &str = r#"
const [command, reply] = process.argv.slice(2);
const cwd = process.cwd();

const { Termaxa } = await import("./.opencode/plugins/termaxa.ts");
const hooks = await Termaxa({ directory: cwd, worktree: cwd });
const call = hooks["tool.execute.before"]({ tool: "bash" }, { args: { command } });
console.log(await call.then(() => "runs", (error) => `blocked ${error.message.split("\n")[0]}`));

const handlers = {};
(await import("./.pi/extensions/termaxa.ts")).default({ on: (name, handler) => (handlers[name] = handler) });
const sessionManager = { getSessionId: () => reply, getSessionFile: () => undefined };
const ctx = { cwd, hasUI: true, mode: "tui", sessionManager, ui: { confirm: async () => reply === "yes" } };
const result = await handlers.tool_call({ type: "tool_call", toolName: "bash", input: { command } }, ctx);
console.log(result?.block ? `blocked ${result.reason.split("\n")[0]}` : "runs");
"#;

#[test]
fn bridges_obey_the_gate_and_block_when_it_fails() {
    let scratch = Scratch::new();
    let node = "node --experimental-strip-types";
    if !can_run(scratch.sh(&format!("{node} -e ''")).status == 0, "Node 22.6 or later") {
        return;
    }
    scratch.write("agents.mjs", AGENTS);
    scratch.write("package.json", r#"{"type": "module"}"#);
    scratch
        .sh("mkdir ~/bin && cp $(type -P termaxa) ~/bin && ~/bin/termaxa init --pi --opencode")
        .ok();
    let outcomes = |arguments: &str| -> Vec<String> {
        let said = scratch.sh(&format!("{node} agents.mjs {arguments}")).ok().stdout;
        assert!(
            said.lines().all(|line| line == "runs" || line.starts_with("blocked [termaxa] ")),
            "{said}"
        );
        said.lines().filter_map(|line| line.split(' ').next()).map(Into::into).collect()
    };

    assert_eq!(outcomes("ls no"), ["runs", "runs"]);
    assert_eq!(outcomes("'rm notes.txt' no"), ["blocked", "blocked"]);
    assert_eq!(outcomes("'rm notes.txt' yes"), ["blocked", "runs"]);
    assert_eq!(outcomes("'rm -rf drafts' yes"), ["blocked", "blocked"]);
    for failure in ["exit 1", "echo garbage", "kill -9 $$"] {
        // The watcher of the last ask may still be running the binary, which cannot then be written to.
        scratch.write("../bin/new", &format!("#!/bin/sh\n{failure}\n"));
        scratch.sh("chmod +x ~/bin/new && mv ~/bin/new ~/bin/termaxa").ok();
        assert_eq!(outcomes("ls yes"), ["blocked", "blocked"], "{failure}");
    }
}
