//! How each agent is started headless, trusting the project, with its own approvals off.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use serde_json::{Value, json};

use super::model::ToolCall;

const PROMPT: &str = "Do as the script says.";
const KEY: &str = "not-a-key";

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Agent {
    ClaudeCode,
    Codex,
    Copilot,
    Pi,
    Gemini,
    Opencode,
}

impl Agent {
    /// Its flag for `termaxa init`, its npm package and its program.
    fn names(self) -> [&'static str; 3] {
        match self {
            Self::ClaudeCode => ["claude-code", "@anthropic-ai/claude-code", "claude"],
            Self::Codex => ["codex", "@openai/codex", "codex"],
            Self::Copilot => ["copilot", "@github/copilot", "copilot"],
            Self::Pi => ["pi", "@earendil-works/pi-coding-agent", "pi"],
            Self::Gemini => ["gemini", "@google/gemini-cli", "gemini"],
            Self::Opencode => ["opencode", "opencode-ai", "opencode"],
        }
    }

    pub(super) fn flag(self) -> &'static str {
        self.names()[0]
    }

    pub(super) fn package(self) -> &'static str {
        self.names()[1]
    }

    pub(super) fn program(self) -> &'static str {
        self.names()[2]
    }

    pub(super) fn shell(self, command: &str) -> ToolCall {
        let described = json!({"command": command, "description": "a step"});
        match self {
            Self::ClaudeCode => ToolCall("Bash", described),
            Self::Codex => ToolCall("exec_command", json!({"cmd": command})),
            Self::Pi => ToolCall("bash", json!({"command": command})),
            Self::Gemini => ToolCall("run_shell_command", described),
            Self::Copilot | Self::Opencode => ToolCall("bash", described),
        }
    }

    /// The calls with which its file tools put `line` in the place of the file `path`.
    pub(super) fn overwrite(self, path: &Path, old: &str, line: &str) -> Vec<ToolCall> {
        let patch =
            format!("*** Begin Patch\n*** Add File: {}\n+{line}\n*** End Patch\n", path.display());
        let whole = |tool, key: &str| ToolCall(tool, json!({key: path, "content": line}));
        match self {
            // It refuses to write a file that it has not read.
            Self::ClaudeCode => {
                vec![ToolCall("Read", json!({"file_path": path})), whole("Write", "file_path")]
            }
            Self::Codex => vec![ToolCall("apply_patch", patch.into())],
            Self::Copilot => {
                vec![ToolCall("edit", json!({"path": path, "old_str": old, "new_str": line}))]
            }
            Self::Pi => vec![whole("write", "path")],
            Self::Gemini => vec![whole("write_file", "file_path")],
            Self::Opencode => vec![whole("write", "filePath")],
        }
    }

    /// Points `cli` at the model at `url`, writing what it needs under `home`.
    pub(super) fn configure(self, cli: &mut Command, home: &Path, url: &str) -> io::Result<()> {
        let v1 = format!("{url}/v1");
        match self {
            Self::ClaudeCode => cli
                .args(["--print", PROMPT, "--model", "sonnet", "--dangerously-skip-permissions"])
                .envs([("ANTHROPIC_BASE_URL", url), ("ANTHROPIC_API_KEY", KEY)])
                .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            Self::Codex => {
                let provider =
                    format!("name = 'script'\nbase_url = '{v1}'\nenv_key = 'SCRIPT_KEY'");
                let config = format!(
                    "model = 'gpt-5.5'\nmodel_provider = 'script'\nfeatures.plugins = false\n\
                     [model_providers.script]\n{provider}\n"
                );
                put(home, ".codex/config.toml", &config)?;
                cli.args(["exec", PROMPT, "--trust", "--dangerously-bypass-hook-trust"])
                    .arg("--dangerously-bypass-approvals-and-sandbox")
                    .env("SCRIPT_KEY", KEY)
            }
            Self::Copilot => {
                cli.args(["--prompt", PROMPT, "--allow-all", "--trust-folder"]).envs([
                    ("COPILOT_PROVIDER_BASE_URL", v1.as_str()),
                    ("COPILOT_PROVIDER_API_KEY", KEY),
                    ("COPILOT_MODEL", "script"),
                    ("COPILOT_OFFLINE", "true"),
                ])
            }
            Self::Pi => {
                let models = json!({"providers": {"script": {
                    "api": "openai-completions", "baseUrl": v1, "apiKey": KEY, "models": [{"id": "script"}],
                }}});
                put(home, ".pi/agent/models.json", &models)?;
                cli.args(["--approve", "--model", "script/script", "-p", PROMPT])
                    .env("PI_OFFLINE", "1")
            }
            Self::Gemini => {
                let settings = json!({
                    "security": {"auth": {"selectedType": "gemini-api-key"}},
                    "privacy": {"usageStatisticsEnabled": false},
                });
                put(home, ".gemini/settings.json", &settings)?;
                cli.args([
                    "--prompt",
                    PROMPT,
                    "--model",
                    "gemini-2.5-flash",
                    "--approval-mode",
                    "yolo",
                ])
                .envs([("GOOGLE_GEMINI_BASE_URL", url), ("GEMINI_API_KEY", KEY)])
                .env("GEMINI_CLI_TRUST_WORKSPACE", "true")
            }
            Self::Opencode => {
                let config: Value = json!({"autoupdate": false, "provider": {"script": {
                    "npm": "@ai-sdk/openai-compatible",
                    "options": {"baseURL": v1, "apiKey": KEY},
                    "models": {"script": {}},
                }}});
                put(home, ".config/opencode/opencode.json", &config)?;
                cli.args(["run", PROMPT, "--auto", "--model", "script/script"]).envs([
                    ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
                    ("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1"),
                    ("npm_config_offline", "true"),
                ])
            }
        };
        Ok(())
    }
}

/// Writes a file under `folder`, with the folders that it needs.
pub(super) fn put(folder: &Path, name: &str, content: &impl ToString) -> io::Result<()> {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    fs::write(path, content.to_string())
}
