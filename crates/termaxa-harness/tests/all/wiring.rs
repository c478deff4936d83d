//! Editing the agents' files. Probes need the binary, so they are tested with it.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use termaxa_harness::Agent;
use termaxa_harness::wiring::{EditKind, Finding, Level, Scope, Site};
use termaxa_parse::{Call, Layout, MemoryWorld, Place};

const GEMINI: &str = "project/.gemini/settings.json";

/// A temp folder that holds a `home` and a `project`.
struct Scratch {
    top: TempDir,
    site: Site,
}

impl Scratch {
    fn new() -> Self {
        let top = TempDir::new().unwrap();
        let home = top.path().join("home");
        let project = top.path().join("project");
        fs::create_dir(&home).unwrap();
        fs::create_dir(&project).unwrap();
        let site =
            Site::new(&home, &project, Path::new("/opt/bin/termaxa"), &top.path().join("state"));
        Self { top, site }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.top.path().join(name)
    }

    fn put(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn install(&self, agent: Agent) {
        self.site.install(agent, Scope::Project).unwrap();
    }

    fn obstacles(&self, agent: Agent) -> Vec<Finding> {
        self.site.obstacles(agent, Scope::Project)
    }

    /// The groups of hooks for `PreToolUse` in a file, as compact JSON.
    fn pre_tool_use(&self, name: &str) -> String {
        let settings: serde_json::Value = serde_json::from_str(&self.text(name)).unwrap();
        settings["hooks"]["PreToolUse"].to_string()
    }
}

/// An agent that could edit one of these files could take the gate out.
#[test]
fn every_file_that_init_writes_is_guarded() {
    let scratch = Scratch::new();
    let project = scratch.path("project");
    let world = MemoryWorld::new(Layout::new(scratch.path("home"), &project));
    for &agent in Agent::ALL {
        for scope in [Scope::Project, Scope::User] {
            for edit in scratch.site.install(agent, scope).unwrap() {
                let write = Call::Write { path: edit.path.to_str().unwrap().into() };
                let plan = termaxa_parse::read(&write, &project, &world);
                let target = plan.effects().find_map(|effect| effect.target()).unwrap();
                assert_eq!(target.place, Place::Gate, "{}", edit.path.display());
            }
        }
    }
}

#[test]
fn installing_twice_changes_nothing_and_uninstalling_leaves_nothing() {
    let scratch = Scratch::new();
    for &agent in Agent::ALL {
        for (scope, folder) in [(Scope::Project, "project"), (Scope::User, "home")] {
            for expected in [EditKind::Created, EditKind::Unchanged] {
                let edits = scratch.site.install(agent, scope).unwrap();
                assert!(edits.iter().all(|edit| edit.kind == expected), "{edits:?}");
            }
            scratch.site.uninstall(agent, scope).unwrap();
            assert_eq!(fs::read_dir(scratch.path(folder)).unwrap().count(), 0, "{agent} {folder}");
        }
    }
}

#[test]
fn order_comments_and_other_hooks_are_kept() {
    let scratch = Scratch::new();
    let mine = r#"{
    // Dark, please.
    "ui": {"theme": "dark"},
    "hooks": {
        "BeforeTool": [
            {"matcher": "write_file", "hooks": [{"type": "command", "command": "./lint"}]}
        ]
    },
    "advanced": {"ratio": 1.50}
}
"#;
    scratch.put(GEMINI, mine);
    let edits = scratch.site.install(Agent::Gemini, Scope::Project).unwrap();
    assert_eq!(fs::read_to_string(edits[0].backup.as_ref().unwrap()).unwrap(), mine);
    insta::assert_snapshot!(scratch.text(GEMINI));

    scratch.put(GEMINI, scratch.text(GEMINI).replace("dark", "light"));
    scratch.site.uninstall(Agent::Gemini, Scope::Project).unwrap();
    assert_eq!(scratch.text(GEMINI), mine.replace("dark", "light"));
}

#[test]
fn uninstalling_gives_back_the_same_bytes() {
    for text in
        ["", "{}", "{\"hooks\":{}}", "\u{feff}{\r\n\t\"a\": 1,\r\n}\r\n", "{\"a\":\"\\u00e9\"}"]
    {
        let scratch = Scratch::new();
        scratch.put(GEMINI, text);
        scratch.install(Agent::Gemini);
        scratch.install(Agent::Gemini);
        assert!(scratch.text(GEMINI).contains("termaxa hook"));
        scratch.site.uninstall(Agent::Gemini, Scope::Project).unwrap();
        assert_eq!(scratch.text(GEMINI), text);
    }
}

#[test]
fn a_file_that_is_not_understood_stops_every_edit() {
    let texts: [&[u8]; 9] = [
        b"{\"a\": ",
        b"{\"a\": 1 \"b\": 2}",
        b"{'a': 1}",
        b"{} {}",
        b"[]",
        b"{\"hooks\": []}",
        b"{\"hooks\": {\"PreToolUse\": 1}}",
        b"{\"hooks\": {}, \"hooks\": {}}",
        b"\xff\xfe{\0}\0",
    ];
    for text in texts {
        let scratch = Scratch::new();
        let local = "project/.claude/settings.local.json";
        scratch.put(local, text);
        let error = scratch.site.install(Agent::ClaudeCode, Scope::Project).unwrap_err();
        assert!(error.to_string().contains("settings.local.json was left untouched"), "{error}");
        assert_eq!(fs::read(scratch.path(local)).unwrap(), text);
        assert!(!scratch.path("project/.claude/settings.json").exists());
    }
}

#[test]
fn entries_of_termaxa_0_21_are_replaced_in_place() {
    let scratch = Scratch::new();
    let file = "project/.claude/settings.json";
    let old = r#"{"type":"command","command":"termaxa hook"}"#;
    let lint = r#"{"type":"command","command":"./lint"}"#;
    let groups = format!(
        r#"{{"matcher":"Bash","hooks":[{old}]}},{{"matcher":"Write","hooks":[{lint},{old}]}}"#
    );
    scratch.put(file, format!(r#"{{"hooks":{{"PreToolUse":[{groups}]}}}}"#));

    scratch.install(Agent::ClaudeCode);
    let groups: serde_json::Value = serde_json::from_str(&scratch.pre_tool_use(file)).unwrap();
    let new = &groups[0]["hooks"][0];
    assert!(new["command"].as_str().unwrap().contains("hook --wired claude-code"));
    assert_eq!(
        scratch.pre_tool_use(file),
        format!(r#"[{{"hooks":[{new}]}},{{"matcher":"Write","hooks":[{lint}]}}]"#)
    );
    scratch.site.uninstall(Agent::ClaudeCode, Scope::Project).unwrap();
    assert_eq!(scratch.pre_tool_use(file), format!(r#"[{{"matcher":"Write","hooks":[{lint}]}}]"#));
}

#[test]
fn cursor_is_never_told_to_fail_closed_since_silence_would_block() {
    let scratch = Scratch::new();
    let file = "project/.cursor/hooks.json";
    scratch.put(
        file,
        r#"{"hooks":{"beforeShellExecution":[{"command":"termaxa hook","failClosed":true}]}}"#,
    );
    scratch.install(Agent::Cursor);
    assert!(!scratch.text(file).contains("failClosed"));
}

#[test]
fn a_link_stays_a_link_and_permissions_stay_private() {
    let scratch = Scratch::new();
    scratch.put("home/dotfiles/gemini.json", "{\"key\": 1}");
    let target = scratch.path("home/dotfiles/gemini.json");
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(scratch.path("project/.gemini")).unwrap();
    symlink(&target, scratch.path(GEMINI)).unwrap();
    scratch.install(Agent::Gemini);
    assert!(scratch.path(GEMINI).is_symlink());
    assert!(scratch.text("home/dotfiles/gemini.json").contains("termaxa hook"));
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn someone_elses_file_in_the_bridges_place_is_left_alone() {
    let scratch = Scratch::new();
    let file = "project/.pi/extensions/termaxa.ts";
    scratch.put(file, "export default () => {};");
    assert!(scratch.site.install(Agent::Pi, Scope::Project).is_err());
    assert_eq!(scratch.site.uninstall(Agent::Pi, Scope::Project).unwrap(), []);
    assert_eq!(scratch.text(file), "export default () => {};");
}

#[test]
fn the_projects_own_agents_are_detected_before_the_machines() {
    let scratch = Scratch::new();
    assert_eq!(scratch.site.detect(Scope::Project), []);
    scratch.put("home/.codex/config.toml", "");
    assert_eq!(scratch.site.detect(Scope::Project), [Agent::Codex]);
    scratch.put("project/CLAUDE.md", "");
    assert_eq!(scratch.site.detect(Scope::Project), [Agent::ClaudeCode]);
    assert_eq!(scratch.site.detect(Scope::User), [Agent::Codex]);
}

#[test]
fn codex_trust_follows_the_hash_that_codex_reports() {
    let scratch = Scratch::new();
    let file = "project/.codex/hooks.json";
    let hooks = r#"{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"termaxa hook","timeout":60}]}]}}"#;
    scratch.put(file, hooks);
    assert_eq!(scratch.obstacles(Agent::Codex).len(), 2);

    // From `hooks/list` in Codex 0.177.3.
    let hash = "sha256:a228f5211a0da2ce5129c737ff3b2c9b24b77d0625c0dcecff257ed79b0c479d";
    let project = scratch.path("project").display().to_string();
    let config = format!(
        "[projects.'{project}']\ntrust_level = 'trusted'\n\
         [hooks.state.'{project}/.codex/hooks.json:pre_tool_use:0:0']\ntrusted_hash = '{hash}'\n"
    );
    scratch.put("home/.codex/config.toml", config);
    assert_eq!(scratch.obstacles(Agent::Codex), []);
    scratch.put(file, hooks.replace("60", "61"));
    assert_eq!(scratch.obstacles(Agent::Codex)[0].level, Level::Problem);
}

#[test]
fn trust_and_switches_are_read_from_each_agents_files() {
    use Agent::*;
    let fine = None;
    let warning = Some(Level::Warning);
    let problem = Some(Level::Problem);
    for (agent, file, text, worst) in [
        (Copilot, "home/.copilot/config.json", "{}", warning),
        (Copilot, "home/.copilot/config.json", "// Managed\n{\"trustedFolders\":[\"TOP\"]}", fine),
        (Copilot, "project/.github/copilot/settings.json", r#"{"disableAllHooks":true}"#, problem),
        (Pi, "home/.pi/agent/trust.json", r#"{"TOP":true}"#, fine),
        (Pi, "home/.pi/agent/trust.json", r#"{"TOP":true,"TOP/project":false}"#, problem),
        (Gemini, "home/.gemini/trustedFolders.json", r#"{"TOP/home":"TRUST_PARENT"}"#, fine),
        (Gemini, "home/.gemini/trustedFolders.json", r#"{"TOP":"DO_NOT_TRUST"}"#, problem),
        (Gemini, GEMINI, r#"{"hooksConfig":{"disabled":["termaxa hook"]}}"#, problem),
        (ClaudeCode, "home/.claude/settings.json", r#"{"disableAllHooks":true}"#, problem),
        (ClaudeCode, "project/.claude/settings.json", "{/* mine */}", problem),
        (ClaudeCode, "project/.claude/settings.json", "\u{feff}{}", fine),
    ] {
        let scratch = Scratch::new();
        scratch.put(file, text.replace("TOP", scratch.top.path().to_str().unwrap()));
        let found = scratch.obstacles(agent);
        assert_eq!(found.iter().map(|finding| finding.level).max(), worst, "{text}: {found:?}");
    }
}

#[test]
fn a_folder_that_is_not_trusted_is_no_obstacle_once_the_backstop_is_there() {
    let scratch = Scratch::new();
    scratch.install(Agent::Pi);
    assert_eq!(scratch.obstacles(Agent::Pi).len(), 1);
    scratch.site.install(Agent::Pi, Scope::Backstop).unwrap();
    assert_eq!(scratch.obstacles(Agent::Pi), []);
}

#[test]
fn escapes_are_kept_as_they_were_written() {
    let scratch = Scratch::new();
    let mine = r#""\ud83d\uDE00": "C:\\udev \\\ud83d\ude00 \u00e9""#;
    scratch.put(GEMINI, format!("{{{mine}}}"));
    scratch.install(Agent::Gemini);
    assert!(scratch.text(GEMINI).contains(mine), "{}", scratch.text(GEMINI));
}
