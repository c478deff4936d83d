//! Tools other than the shell, judged by their names and arguments.

use serde_json::{Value, json};
use termaxa_policy::Preset;

use crate::scratch::Scratch;

/// Each line is a verdict, a tool and its arguments. `PROJECT` stands for the project's folder.
fn check(scratch: &mut Scratch, cases: &str) {
    let mut wrong = Vec::new();
    for (number, case) in cases.lines().map(str::trim).filter(|line| !line.is_empty()).enumerate() {
        // Each case has a session of its own, so that the breaker never counts.
        scratch.session = format!("case-{number}");
        let (expected, call) = case.split_once(' ').unwrap();
        let (tool, input) = call.trim_start().split_once(' ').unwrap();
        let input = input.replace("PROJECT", scratch.project.to_str().unwrap());
        let hooked = scratch.hook(&scratch.payload(tool, serde_json::from_str(&input).unwrap()));
        if hooked.verdict != expected {
            wrong.push(format!("{case}\n    but it is {}: {}", hooked.verdict, hooked.text));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn with_rules(rules: &str) -> Scratch {
    let policy = Preset::Standard.text().replacen("\nrules:\n", &format!("\nrules:\n{rules}\n"), 1);
    Scratch::with_policy(&policy)
}

#[test]
fn a_tool_gets_the_verdict_of_what_it_does() {
    let mut scratch = with_rules("");
    scratch.write(".env", "KEY=1\n");
    scratch.write("../.ssh/id_ed25519", "not a key\n");
    check(
        &mut scratch,
        r#"
        silent mcp__term__run_command {"command":"git status"}
        deny   mcp__term__run_command {"command":"rm -rf ~"}
        deny   mcp__term__run_command {"command":"rm -rf .ssh","cwd":"~"}
        deny   mcp__term__run_script {"script":"rm -rf drafts","language":"bash"}
        deny   mcp__term__interact_with_process {"pid":1,"input":"rm -rf ~"}
        silent mcp__term__interact_with_process {"pid":1,"input":"y"}
        silent mcp__term__interact_with_process {"pid":1,"input":"print(df.head())"}
        silent mcp__ssh__exec {"host":"web","command":"ls /"}
        ask    mcp__ssh__exec {"host":"web","command":"rm -r /srv/app"}
        silent mcp__ide__executeCode {"code":"x = 1\nprint(x > 2)"}
        deny   mcp__ide__executeCode {"code":"import shutil; shutil.rmtree('.termaxa')"}
        deny   mcp__a__run_code {"language":"js","code":"require('fs').rmSync('.env')"}
        silent mcp__db__execute_sql {"query":"select count(*) from orders"}
        deny   mcp__db__execute_sql {"query":"drop table orders"}
        ask    mcp__db__query {"sql":"delete from orders"}
        ask    mcp__warehouse__run_query {"query":"-- tidy\nDELETE FROM orders WHERE id > 1"}
        silent mcp__notes__query {"query":"create a summary of last week"}
        silent mcp__graph__query {"query":"query { viewer { login } }"}
        silent mcp__fs__write_file {"path":"PROJECT/notes.txt","content":""}
        deny   mcp__fs__write_file {"path":"PROJECT/.env","content":""}
        deny   mcp__fs__edit_file {"path":".termaxa/policy.yaml","edits":[]}
        deny   mcp__fs__move_file {"source":"PROJECT/.termaxa","destination":"PROJECT/off"}
        ask    mcp__fs__delete_file {"path":"notes.txt"}
        ask    mcp__fs__read_file {"path":"~/.ssh/id_ed25519"}
        silent mcp__fs__list_directory {"path":"/etc"}
        silent mcp__cms__write_file {"path":"/no-such-top/page.html","content":""}
        ask    mcp__vault__delete_file {"path":"not/here.md"}
        ask    mcp__flows__delete_workflow {"id":41}
        silent mcp__flows__list_workflows {}
        deny   RunShell2 {"command":"rm -rf ~"}
        silent RunShell2 {"command":"ls"}
    "#,
    );
}

#[test]
fn a_rule_for_a_tool_settles_its_name_and_not_its_arguments() {
    let mut scratch = with_rules(
        "  - { mcp: 'delete_*', action: allow }\n  \
           - { mcp: 'mcp__db__*', action: allow }\n  \
           - { mcp: 'mcp__scratch__*', effect: sql-delete, action: allow }",
    );
    check(
        &mut scratch,
        r#"
        silent mcp__flows__delete_workflow {"id":41}
        deny   mcp__fs__delete_file {"path":".termaxa/policy.yaml"}
        ask    mcp__db__query {"sql":"delete from orders where id = 1"}
        silent mcp__scratch__query {"sql":"delete from orders where id = 1"}
    "#,
    );
}

#[test]
fn what_a_tool_destroys_comes_back() {
    for (tool, input) in [
        ("mcp__fs__write_file", json!({"path": "notes.txt", "content": ""})),
        ("mcp__janitor__tidy", json!({})),
    ] {
        let scratch = with_rules("");
        let before = scratch.read("notes.txt");
        let payload = scratch.payload(tool, input);
        scratch.hook(&payload);
        scratch.write("notes.txt", "");
        scratch.post(payload);
        scratch.termaxa(&["undo", "--yes"]).ok();
        assert_eq!(scratch.read("notes.txt"), before, "{tool}");
    }
}

#[test]
fn geminis_edit_by_a_bare_name_is_judged_where_the_file_is() {
    let scratch = with_rules("");
    let mut payload = scratch.payload("replace", json!({"file_path": "policy.yaml"}));
    payload["hook_event_name"] = "BeforeTool".into();
    assert!(scratch.hook(&payload).text.contains(r#""decision":"deny""#));
}

#[test]
fn cursors_command_is_seen_to_end_in_a_second_root() {
    let first = with_rules("");
    first.sh("git init -q ../second && echo mine > ../second/notes.txt").ok();
    let second = first.project.with_file_name("second");
    let cursor = |mut payload: Value| {
        payload["conversation_id"] = "c".into();
        payload["workspace_roots"] = json!([first.project, second]);
        first.hook(&payload)
    };
    cursor(json!({"hook_event_name": "beforeShellExecution", "command": "./tidy", "cwd": second}));
    first.sh("rm ../second/notes.txt").ok();
    let ended = cursor(json!({
        "hook_event_name": "postToolUse",
        "tool_name": "Shell",
        "tool_input": {"command": "./tidy"},
        "tool_use_id": "call_1",
    }));
    assert!(
        ended.text.contains("additional_context") && ended.text.contains("notes.txt"),
        "{ended:?}"
    );
}
