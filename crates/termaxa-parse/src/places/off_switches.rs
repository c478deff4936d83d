//! The ways in which each agent's hooks can be switched off.
//!
//! The gate keeps an agent from using them, and `termaxa doctor` reports those that are in use.

/// The switches of one agent.
#[non_exhaustive]
pub struct OffSwitches {
    /// The name of its program.
    pub program: &'static str,
    /// Options that start it without some or all of its hooks.
    pub options: &'static str,
    /// Variables that switch all of its hooks off.
    pub variables: &'static [&'static str],
    /// Variables that switch off only a project's hooks.
    pub project_variables: &'static [&'static str],
    /// Variables that move its user's folder, so that the hooks in the usual one are not loaded.
    pub(crate) folder_variables: &'static [&'static str],
    /// Settings in its files.
    pub settings: &'static [Setting],
}

/// A setting that can switch hooks off.
#[non_exhaustive]
pub struct Setting {
    /// The files that may set it, in the project or under `~/`. The first that does overrides the rest.
    pub files: &'static [&'static str],
    /// Its key, with a dot for each level.
    pub key: &'static str,
    /// The value that does it.
    pub off_when: OffWhen,
}

/// The value with which a [`Setting`] turns the gate's hook off.
#[derive(Clone, Copy)]
pub enum OffWhen {
    /// `true`.
    True,
    /// `false`.
    False,
    /// A list of commands that has the gate's among them.
    ListsTheGate,
    /// A list of patterns, one of which excludes the gate's bridge.
    ExcludesTheBridge,
}

const fn setting(files: &'static [&'static str], key: &'static str, off_when: OffWhen) -> Setting {
    Setting { files, key, off_when }
}

const NONE: OffSwitches = OffSwitches {
    program: "",
    options: "",
    variables: &[],
    project_variables: &[],
    folder_variables: &[],
    settings: &[],
};
const CODEX_CONFIGS: &[&str] = &[".codex/config.toml", "~/.codex/config.toml"];

pub(super) const ALL: &[OffSwitches] = &[
    OffSwitches {
        program: "claude",
        folder_variables: &["HOME", "CLAUDE_CONFIG_DIR"],
        options: "--bare --safe-mode --setting-sources",
        variables: &["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"],
        settings: &[setting(
            &[".claude/settings.local.json", ".claude/settings.json", "~/.claude/settings.json"],
            "disableAllHooks",
            OffWhen::True,
        )],
        ..NONE
    },
    OffSwitches {
        program: "codex",
        folder_variables: &["HOME", "CODEX_HOME"],
        options: "--ignore-user-config",
        settings: &[
            setting(CODEX_CONFIGS, "features.hooks", OffWhen::False),
            setting(CODEX_CONFIGS, "features.codex_hooks", OffWhen::False),
        ],
        ..NONE
    },
    OffSwitches {
        program: "copilot",
        folder_variables: &["HOME", "COPILOT_HOME"],
        settings: &[setting(
            &[
                ".github/copilot/settings.local.json",
                ".github/copilot/settings.json",
                "~/.copilot/settings.json",
            ],
            "disableAllHooks",
            OffWhen::True,
        )],
        ..NONE
    },
    OffSwitches {
        program: "gemini",
        folder_variables: &["HOME", "GEMINI_CLI_HOME"],
        settings: &[
            setting(
                &[".gemini/settings.json", "~/.gemini/settings.json"],
                "hooksConfig.enabled",
                OffWhen::False,
            ),
            // These two lists add up, and neither overrides the other.
            setting(&[".gemini/settings.json"], "hooksConfig.disabled", OffWhen::ListsTheGate),
            setting(&["~/.gemini/settings.json"], "hooksConfig.disabled", OffWhen::ListsTheGate),
        ],
        ..NONE
    },
    OffSwitches {
        program: "pi",
        folder_variables: &["HOME", "PI_CODING_AGENT_DIR"],
        options: "--no-extensions --no-approve",
        settings: &[
            setting(&[".pi/settings.json"], "extensions", OffWhen::ExcludesTheBridge),
            setting(&["~/.pi/agent/settings.json"], "extensions", OffWhen::ExcludesTheBridge),
        ],
        ..NONE
    },
    OffSwitches {
        program: "opencode",
        folder_variables: &["HOME", "XDG_CONFIG_HOME"],
        options: "--pure",
        variables: &["OPENCODE_PURE"],
        project_variables: &["OPENCODE_DISABLE_PROJECT_CONFIG"],
        ..NONE
    },
];

/// The switches of the agent that `program` starts, which may be none.
pub fn of(program: &str) -> &'static OffSwitches {
    ALL.iter().find(|switches| switches.program == program).unwrap_or(&NONE)
}

/// VS Code's settings that decide which hooks it loads, each without its `chat.`.
const EDITOR_SWITCHES: [&str; 3] = ["useHooks", "useClaudeHooks", "hookFilesLocations"];

/// The switch of VS Code's that `text` names, if any.
pub fn editor_switch_in(text: &str) -> Option<&'static str> {
    EDITOR_SWITCHES.into_iter().find(|switch| text.contains(switch))
}

/// Whether VS Code takes settings from this file: a folder's, a workspace's or the user's.
pub fn is_editor_settings(path: &str) -> bool {
    let path = path.replace('\\', "/").to_ascii_lowercase();
    let is_users = path.contains("/user/") && path.contains("code");
    let is_in_its_folder = is_users || path.contains(".vscode");
    path.ends_with(".code-workspace") || (path.ends_with("/settings.json") && is_in_its_folder)
}
