//! `doctor` is green on a sound project, and red for each way in which the gate silently fails.

use serde_json::json;

use crate::init::{EVERY_AGENT, POLICY, SETTINGS, bare};
use crate::scratch::Scratch;

fn wired(agent: &str) -> Scratch {
    let scratch = bare();
    scratch.termaxa(&["init", agent]).ok();
    scratch
}

#[track_caller]
fn assert_red(scratch: &Scratch, complaint: &str) {
    let ran = scratch.termaxa(&["doctor"]);
    let mut lines = ran.stdout.lines();
    let named = lines.any(|line| line.starts_with('✗') && line.contains(complaint));
    let has_fix = lines.next().is_some_and(|line| line.starts_with("  →"));
    assert!(ran.status == 1 && named && has_fix, "no `{complaint}` in:\n{}", ran.text());
}

#[test]
fn a_project_with_no_gated_agent_is_red_and_an_installed_one_is_not_named() {
    let scratch = bare();
    assert_red(&scratch, "no agent is gated");
    assert!(!scratch.home.join(".termaxa").exists());
    scratch.termaxa(&["init", "--claude-code"]).ok();
    scratch.write("../.codex/config.toml", "");
    assert!(!scratch.termaxa(&["doctor"]).ok().stdout.contains("Codex"));
    assert_eq!(scratch.termaxa(&["doctor", "--codex"]).status, 1);
}

#[test]
fn the_home_is_gated_only_by_a_global_hook() {
    let scratch = wired("--claude-code");
    let ran = scratch.sh("cd ~ && termaxa doctor");
    assert!(ran.status == 1 && ran.stdout.contains("no agent is gated"), "{}", ran.text());
    scratch.sh("cd ~ && termaxa init --global --claude-code && termaxa doctor").ok();
}

#[test]
fn every_agents_hook_is_really_run_and_no_trace_is_left() {
    let mut scratch = bare();
    scratch.termaxa(&[&["init", "--observe"], &EVERY_AGENT[..]].concat()).ok();
    scratch
        .env
        .push(("TERMAXA_HOOK_DEBUG".into(), scratch.home.join("debug").display().to_string()));
    let state = || scratch.sh("find ~ -type f -exec git hash-object {} + | sort").ok().stdout;
    let before = state();
    let report = scratch.termaxa(&["doctor", "--json"]).json();
    assert_eq!(state(), before);

    let agents = report["sections"][2]["findings"].as_array().unwrap();
    let texts = |level: &'static str| {
        agents
            .iter()
            .filter(move |found| found["level"] == level)
            .map(|found| found["text"].as_str().unwrap())
    };
    assert_eq!(texts("ok").filter(|text| text.ends_with("is live")).count(), 17, "{report}");
    assert!(texts("warning").any(|text| text.contains("Auto-review")));
    assert!(report["ok"] == false && texts("problem").all(|text| text.starts_with("Codex")));
}

#[test]
fn an_untrusted_codex_hook_is_red() {
    assert_red(&wired("--codex"), "it is not trusted for PreToolUse");
}

#[test]
fn a_hook_that_would_not_fire_is_red_until_init_mends_it() {
    let scratch = wired("--claude-code");
    for (from, to, complaint) in [
        ("termaxa hook", "termaxa hok", "is changed"),
        ("\"timeout\": 60", "\"timeout\": 1", "limited for PreToolUse"),
        ("\"timeout\": 60", "\"timeout\": 60, \"async\": true", "limited for PreToolUse"),
    ] {
        scratch.write(SETTINGS, &scratch.read(SETTINGS).unwrap().replace(from, to));
        assert_red(&scratch, complaint);
        scratch.termaxa(&["init", "--claude-code"]).ok();
        scratch.termaxa(&["doctor"]).ok();
    }
    for (line, complaint) in [
        ("termaxaa hook", "cannot be found"),
        ("termaxa hok", "exited with 2"),
        ("termaxa hook --help", "exited with 0"),
    ] {
        let hook = json!({"type": "command", "command": line});
        scratch.write(SETTINGS, &json!({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}).to_string());
        assert_red(&scratch, complaint);
    }
    scratch.sh("rm -r .claude ~/.claude").ok();
    assert_red(&scratch, "is gone from");
    scratch.termaxa(&["init", "--claude-code"]).ok();
    scratch.write(".claude/settings.local.json", r#"{"disableAllHooks": true}"#);
    assert_red(&scratch, "disableAllHooks");
    scratch.write(SETTINGS, "{");
    assert_red(&scratch, "cannot load");
}

#[test]
fn an_edited_bridge_is_red() {
    let scratch = wired("--pi");
    let bridge = ".pi/extensions/termaxa.ts";
    scratch.write(bridge, &scratch.read(bridge).unwrap().replace("block: true", "block: false"));
    assert_red(&scratch, "is changed");
}

#[test]
fn a_program_that_came_with_a_clone_is_never_run() {
    let scratch = bare();
    scratch.write("tools/termaxa", "#!/bin/sh\n: > ran\n");
    scratch.sh("/bin/chmod +x tools/termaxa").ok();
    for line in ["tools/termaxa hook", "PATH=\"tools:$PATH\" termaxa hook", ": > ran; termaxa hook"]
    {
        let hook = json!({"type": "command", "command": line});
        scratch.write(SETTINGS, &json!({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}).to_string());
        assert_eq!(scratch.termaxa(&["doctor", "--claude-code"]).status, 1);
        assert_eq!(scratch.read("ran"), None, "{line}");
    }
}

#[test]
fn a_changed_or_invalid_policy_is_red_until_it_is_accepted() {
    let scratch = wired("--claude-code");
    scratch.write(POLICY, "defualt: deny\n");
    assert_red(&scratch, "defualt");
    scratch.write(POLICY, "default: deny\n");
    assert_red(&scratch, "the policy has changed");
    scratch.at_terminal(&["policy", "accept"], "").ok();
    scratch.termaxa(&["doctor"]).ok();
}

#[test]
fn an_unrecognised_payload_is_red_until_a_call_is_understood_again() {
    let scratch = wired("--claude-code");
    scratch.hook(&json!({"tool_name": "Bash", "tool_input": {"script": "ls"}}));
    assert_red(&scratch, "`Bash`");
    scratch.judge("ls");
    assert!(scratch.termaxa(&["doctor"]).ok().stdout.contains("! messages from an agent"));
}

#[test]
fn a_standing_trip_and_a_broken_chain_are_shown() {
    let scratch = wired("--claude-code");
    for command in ["rm -rf drafts", "rm -rf src", "rm -r drafts", "rm -r src"] {
        scratch.judge(command);
    }
    assert!(
        scratch.termaxa(&["doctor"]).ok().stdout.contains("breaker resume --intent file-delete")
    );
    scratch.sh("find ~/.termaxa -name '*.jsonl' -exec sed -i.old s/drafts/crafts/ {} +").ok();
    assert_red(&scratch, "chain is broken");
}

#[test]
fn a_switch_is_seen_wherever_claude_code_would_read_it() {
    let off = r#"{"disableAllHooks": true}"#;
    for (file, text, doctor) in [
        ("src/.claude/settings.json", off, "cd src && termaxa doctor"),
        (".claude/settings.local.json", off, "git worktree add ../w && cd ../w && termaxa doctor"),
        ("../.claude/settings.json", r#"{"env": {"CLAUDE_CODE_SIMPLE": 1}}"#, "termaxa doctor"),
        ("README.md", "", "CLAUDE_CODE_SAFE_MODE=Yes termaxa doctor"),
    ] {
        let scratch = wired("--claude-code");
        scratch.write(file, text);
        let ran = scratch.sh(doctor);
        let told = ran.stdout.matches("switches Claude Code's hook off").count();
        assert_eq!((ran.status, told), (1, 1), "{}", ran.text());
    }
}

#[test]
fn a_mode_in_the_agents_settings_and_a_missing_webhook_are_told() {
    let scratch = wired("--claude-code");
    scratch.write(".claude/settings.local.json", r#"{"env": {"TERMAXA_MODE": "observe"}}"#);
    scratch.use_policy("extends: standard\nnotify: { webhook: 'secret:chat' }\n");
    let said = scratch.termaxa(&["doctor"]).ok().stdout;
    assert!(said.contains("TERMAXA_MODE to observe") && said.contains("secret set chat"), "{said}");
}

#[test]
fn the_plugins_hook_counts_while_it_is_enabled_and_works() {
    let scratch = bare();
    let plugin = scratch.home.join("plugin");
    let hook = json!({"type": "command", "command": "\"${CLAUDE_PLUGIN_ROOT}/bin/termaxa\" hook"});
    let hooks = json!({"hooks": {"PreToolUse": [{"hooks": [hook]}]}});
    let installed = json!({"plugins": {"gate@shop": [{"scope": "user", "installPath": plugin}]}});
    scratch.write("../plugin/hooks/hooks.json", &hooks.to_string());
    scratch.write("../.claude/plugins/installed_plugins.json", &installed.to_string());
    scratch.write("../.claude/settings.json", r#"{"enabledPlugins": {"gate@shop": true}}"#);
    assert_red(&scratch, "the plugin gate@shop failed");

    std::os::unix::fs::symlink(scratch.home.join("bin"), plugin.join("bin")).unwrap();
    assert!(scratch.termaxa(&["doctor"]).ok().stdout.contains("the plugin gate@shop is live"));
    scratch.write(SETTINGS, r#"{"disableAllHooks": true}"#);
    assert_red(&scratch, "disableAllHooks");
    scratch.write(SETTINGS, r#"{"enabledPlugins": {"gate@shop": false}}"#);
    assert_red(&scratch, "no agent is gated");
}
