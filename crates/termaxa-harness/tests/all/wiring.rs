//! Editing the agents' files. Probes need the binary, so they are tested with it.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use termaxa_harness::Agent;
use termaxa_harness::wiring::{Change, Level, Scope, Site};

const GEMINI: &str = "project/.gemini/settings.json";

/// Folders named `home` and `project`.
struct Place {
    top: TempDir,
    site: Site,
}

impl Place {
    fn new() -> Self {
        Self::with_program("/opt/bin/termaxa")
    }

    fn with_program(program: &str) -> Self {
        let top = TempDir::new().unwrap();
        let [home, project, ledger] =
            ["home", "project", "ledger"].map(|name| top.path().join(name));
        [&home, &project].map(fs::create_dir).into_iter().for_each(Result::unwrap);
        Self { site: Site::new(&home, &project, Path::new(program), &ledger), top }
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

    fn obstacles(&self, agent: Agent) -> Vec<(Level, String)> {
        let findings = self.site.obstacles(agent, Scope::Project);
        let found = findings.into_iter().map(|finding| (finding.level, finding.text));
        found.filter(|(_, text)| !text.contains("subdirectory")).collect()
    }
}

#[test]
fn installing_twice_changes_nothing_and_uninstalling_leaves_nothing() {
    let place = Place::new();
    for &agent in Agent::ALL {
        for (scope, folder) in [(Scope::Project, "project"), (Scope::User, "home")] {
            for expected in [Change::Created, Change::Unchanged] {
                let edits = place.site.install(agent, scope).unwrap();
                assert!(edits.iter().all(|edit| edit.change == expected), "{edits:?}");
            }
            place.site.uninstall(agent, scope).unwrap();
            assert_eq!(fs::read_dir(place.path(folder)).unwrap().count(), 0, "{agent} {folder}");
        }
    }
}

#[test]
fn order_comments_and_other_hooks_are_kept() {
    let place = Place::new();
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
    place.put(GEMINI, mine);
    let edits = place.site.install(Agent::Gemini, Scope::Project).unwrap();
    assert_eq!(fs::read_to_string(edits[0].backup.as_ref().unwrap()).unwrap(), mine);
    insta::assert_snapshot!(place.text(GEMINI));

    place.put(GEMINI, place.text(GEMINI).replace("dark", "light"));
    place.site.uninstall(Agent::Gemini, Scope::Project).unwrap();
    assert_eq!(place.text(GEMINI), mine.replace("dark", "light"));
}

#[test]
fn uninstalling_gives_back_the_same_bytes() {
    for text in
        ["", "{}", "{\"hooks\":{}}", "\u{feff}{\r\n\t\"a\": 1,\r\n}\r\n", "{\"a\":\"\\u00e9\"}"]
    {
        let place = Place::new();
        place.put(GEMINI, text);
        place.install(Agent::Gemini);
        place.install(Agent::Gemini);
        assert!(place.text(GEMINI).contains("termaxa hook"));
        place.site.uninstall(Agent::Gemini, Scope::Project).unwrap();
        assert_eq!(place.text(GEMINI), text);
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
        let (place, local) = (Place::new(), "project/.claude/settings.local.json");
        place.put(local, text);
        let error = place.site.install(Agent::ClaudeCode, Scope::Project).unwrap_err();
        assert!(error.to_string().contains("settings.local.json was left untouched"), "{error}");
        assert_eq!(fs::read(place.path(local)).unwrap(), text);
        assert!(!place.path("project/.claude/settings.json").exists());
    }
}

#[test]
fn entries_of_termaxa_0_21_are_replaced_in_place() {
    let (place, file) = (Place::new(), "project/.claude/settings.json");
    let old = r#"{"type":"command","command":"termaxa hook"}"#;
    let lint = r#"{"type":"command","command":"./lint"}"#;
    let groups = format!(
        r#"{{"matcher":"Bash","hooks":[{old}]}},{{"matcher":"Write","hooks":[{lint},{old}]}}"#
    );
    place.put(file, format!(r#"{{"hooks":{{"PreToolUse":[{groups}]}}}}"#));
    let pre = || {
        serde_json::from_str::<serde_json::Value>(&place.text(file)).unwrap()["hooks"]["PreToolUse"]
            .to_string()
    };

    place.install(Agent::ClaudeCode);
    let new = r#"{"type":"command","command":"PATH=\"/opt/bin:$PATH\" termaxa hook","timeout":60}"#;
    assert_eq!(pre(), format!(r#"[{{"hooks":[{new}]}},{{"matcher":"Write","hooks":[{lint}]}}]"#));
    place.site.uninstall(Agent::ClaudeCode, Scope::Project).unwrap();
    assert_eq!(pre(), format!(r#"[{{"matcher":"Write","hooks":[{lint}]}}]"#));
}

#[test]
fn cursor_is_never_told_to_fail_closed_since_silence_would_block() {
    let (place, file) = (Place::with_program("/it's here/termaxa"), "project/.cursor/hooks.json");
    place.put(
        file,
        r#"{"hooks":{"beforeShellExecution":[{"command":"termaxa hook","failClosed":true}]}}"#,
    );
    place.install(Agent::Cursor);
    assert!(!place.text(file).contains("failClosed"));
    assert!(place.text(file).contains(r#""'/it'\\''s here/termaxa' hook""#));
}

#[test]
fn a_link_stays_a_link_and_permissions_stay_private() {
    let place = Place::new();
    place.put("home/dotfiles/gemini.json", "{\"key\": 1}");
    let target = place.path("home/dotfiles/gemini.json");
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(place.path("project/.gemini")).unwrap();
    symlink(&target, place.path(GEMINI)).unwrap();
    place.install(Agent::Gemini);
    assert!(place.path(GEMINI).is_symlink());
    assert!(place.text("home/dotfiles/gemini.json").contains("termaxa hook"));
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn someone_elses_file_in_the_bridges_place_is_left_alone() {
    let (place, file) = (Place::new(), "project/.pi/extensions/termaxa.ts");
    place.put(file, "export default () => {};");
    assert!(place.site.install(Agent::Pi, Scope::Project).is_err());
    assert_eq!(place.site.uninstall(Agent::Pi, Scope::Project).unwrap(), []);
    assert_eq!(place.text(file), "export default () => {};");
}

#[test]
fn the_projects_own_agents_are_detected_before_the_machines() {
    let place = Place::new();
    assert_eq!(place.site.detect(Scope::Project), []);
    place.put("home/.codex/config.toml", "");
    assert_eq!(place.site.detect(Scope::Project), [Agent::Codex]);
    place.put("project/CLAUDE.md", "");
    assert_eq!(place.site.detect(Scope::Project), [Agent::ClaudeCode]);
    assert_eq!(place.site.detect(Scope::User), [Agent::Codex]);
}

#[test]
fn codex_trust_follows_the_hash_that_codex_reports() {
    let (place, file) = (Place::new(), "project/.codex/hooks.json");
    let hooks = r#"{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"termaxa hook","timeout":60}]}]}}"#;
    place.put(file, hooks);
    assert_eq!(place.obstacles(Agent::Codex).len(), 2);

    // From `hooks/list` in Codex 0.177.3.
    let hash = "sha256:a228f5211a0da2ce5129c737ff3b2c9b24b77d0625c0dcecff257ed79b0c479d";
    let project = place.path("project").display().to_string();
    let config = format!(
        "[projects.'{project}']\ntrust_level = 'trusted'\n\
         [hooks.state.'{project}/.codex/hooks.json:pre_tool_use:0:0']\ntrusted_hash = '{hash}'\n"
    );
    place.put("home/.codex/config.toml", config);
    assert_eq!(place.obstacles(Agent::Codex), []);
    place.put(file, hooks.replace("60", "61"));
    assert_eq!(place.obstacles(Agent::Codex)[0].0, Level::Problem);
}

#[test]
fn trust_and_switches_are_read_from_each_agents_files() {
    use Agent::*;
    let (fine, warning, problem) = (None, Some(Level::Warning), Some(Level::Problem));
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
        let place = Place::new();
        place.put(file, text.replace("TOP", place.top.path().to_str().unwrap()));
        let found = place.obstacles(agent);
        assert_eq!(found.iter().map(|(level, _)| *level).max(), worst, "{text}: {found:?}");
    }
}

#[test]
fn an_agent_that_ignores_the_projects_hook_from_a_subdirectory_is_pointed_out() {
    let place = Place::new();
    let has_gap = |agent| {
        let findings = place.site.obstacles(agent, Scope::Project);
        findings.iter().any(|finding| finding.text.contains("subdirectory"))
    };
    [Agent::ClaudeCode, Agent::Pi].into_iter().for_each(|agent| place.install(agent));
    assert!(has_gap(Agent::ClaudeCode) && has_gap(Agent::Pi));
    place.put("project/.git/HEAD", "");
    place.site.install(Agent::Pi, Scope::User).unwrap();
    assert!(!has_gap(Agent::ClaudeCode) && !has_gap(Agent::Pi));
}

#[test]
fn escapes_are_kept_as_they_were_written() {
    let (place, mine) = (Place::new(), r#""\ud83d\uDE00": "C:\\udev \\\ud83d\ude00 \u00e9""#);
    place.put(GEMINI, format!("{{{mine}}}"));
    place.install(Agent::Gemini);
    assert!(place.text(GEMINI).contains(mine), "{}", place.text(GEMINI));
}
