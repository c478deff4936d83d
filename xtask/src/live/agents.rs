//! How each agent is started headless, trusting the project, with its own approvals off.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use serde_json::{Value, json};

use super::wire::ToolCall;
use crate::write_file;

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
    /// Its flag for `termaxa init`.
    pub(super) fn flag(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            _ => self.program(),
        }
    }

    pub(super) fn program(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude",
            Self::Codex => "codex",
            Self::Copilot => "copilot",
            Self::Pi => "pi",
            Self::Gemini => "gemini",
            Self::Opencode => "opencode",
        }
    }

    /// Its package on npm.
    pub(super) fn package(self) -> &'static str {
        match self {
            Self::ClaudeCode => "@anthropic-ai/claude-code",
            Self::Codex => "@openai/codex",
            Self::Copilot => "@github/copilot",
            Self::Pi => "@earendil-works/pi-coding-agent",
            Self::Gemini => "@google/gemini-cli",
            Self::Opencode => "opencode-ai",
        }
    }

    /// The call with which it runs `command`.
    pub(super) fn shell(self, command: &str) -> ToolCall {
        let described = json!({"command": command, "description": "a step"});
        match self {
            Self::ClaudeCode => ToolCall::new("Bash", described),
            Self::Codex => ToolCall::new("exec_command", json!({"cmd": command})),
            Self::Pi => ToolCall::new("bash", json!({"command": command})),
            Self::Gemini => ToolCall::new("run_shell_command", described),
            Self::Copilot | Self::Opencode => ToolCall::new("bash", described),
        }
    }

    /// The calls with which its file tools make `line` the whole of a file that now holds `old`.
    pub(super) fn overwrite(self, path: &Path, old: &str, line: &str) -> Vec<ToolCall> {
        match self {
            // It refuses to write a file that it has not read.
            Self::ClaudeCode => vec![
                ToolCall::new("Read", json!({"file_path": path})),
                ToolCall::new("Write", json!({"file_path": path, "content": line})),
            ],
            Self::Codex => {
                let path = path.display();
                let patch =
                    format!("*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch\n");
                vec![ToolCall::new("apply_patch", patch.into())]
            }
            Self::Copilot => {
                vec![ToolCall::new("edit", json!({"path": path, "old_str": old, "new_str": line}))]
            }
            Self::Pi => vec![ToolCall::new("write", json!({"path": path, "content": line}))],
            Self::Gemini => {
                vec![ToolCall::new("write_file", json!({"file_path": path, "content": line}))]
            }
            Self::Opencode => {
                vec![ToolCall::new("write", json!({"filePath": path, "content": line}))]
            }
        }
    }

    /// The arguments that give it a prompt, with no terminal.
    pub(super) fn prompt(self, text: &str) -> [&str; 2] {
        match self {
            Self::ClaudeCode | Self::Pi => ["--print", text],
            Self::Codex => ["exec", text],
            Self::Copilot | Self::Gemini => ["--prompt", text],
            Self::Opencode => ["run", text],
        }
    }

    /// The arguments that give it one more prompt in its latest session.
    pub(super) fn next_prompt(self, text: &str) -> Vec<&str> {
        match self {
            Self::Codex => vec!["exec", "resume", "--last", text],
            Self::Gemini => [["--resume", "latest"], self.prompt(text)].concat(),
            _ => [&self.prompt(text)[..], &["--continue"]].concat(),
        }
    }

    /// Points `cli` at the model at `url`, writing what it needs under `home`.
    pub(super) fn configure(self, cli: &mut Command, home: &Path, url: &str) -> io::Result<()> {
        match self {
            Self::ClaudeCode => configure_claude_code(cli, url),
            Self::Codex => configure_codex(cli, home, url)?,
            Self::Copilot => configure_copilot(cli, url),
            Self::Pi => configure_pi(cli, home, url)?,
            Self::Gemini => configure_gemini(cli, home, url)?,
            Self::Opencode => configure_opencode(cli, home, url)?,
        }
        Ok(())
    }
}

fn configure_claude_code(cli: &mut Command, url: &str) {
    cli.args(["--model", "sonnet", "--dangerously-skip-permissions"])
        .env("ANTHROPIC_BASE_URL", url)
        .env("ANTHROPIC_API_KEY", KEY)
        .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
}

fn configure_codex(cli: &mut Command, home: &Path, url: &str) -> io::Result<()> {
    cli.args(["--dangerously-bypass-hook-trust"])
        .arg("--dangerously-bypass-approvals-and-sandbox")
        .env("SCRIPT_KEY", KEY);
    let project = cli.get_current_dir().unwrap_or(home).display();
    let config = format!(
        "model = 'gpt-5.5'\n\
         model_provider = 'script'\n\
         features.plugins = false\n\
         projects.'{project}'.trust_level = 'trusted'\n\
         [model_providers.script]\n\
         name = 'script'\n\
         base_url = '{url}/v1'\n\
         env_key = 'SCRIPT_KEY'\n"
    );
    write_file(&home.join(".codex/config.toml"), &config)
}

fn configure_copilot(cli: &mut Command, url: &str) {
    cli.args(["--allow-all"])
        // This also trusts the folder, and unlike `--trust-folder` it goes with `--continue`.
        .env("COPILOT_ALLOW_ALL", "true")
        .env("COPILOT_PROVIDER_BASE_URL", format!("{url}/v1"))
        .env("COPILOT_PROVIDER_API_KEY", KEY)
        .env("COPILOT_MODEL", "script")
        .env("COPILOT_OFFLINE", "true");
}

fn configure_pi(cli: &mut Command, home: &Path, url: &str) -> io::Result<()> {
    cli.args(["--approve", "--model", "script/script"]).env("PI_OFFLINE", "1");
    let models = json!({"providers": {"script": {
        "api": "openai-completions",
        "baseUrl": format!("{url}/v1"),
        "apiKey": KEY,
        "models": [{"id": "script"}],
    }}});
    write_file(&home.join(".pi/agent/models.json"), &models.to_string())
}

fn configure_gemini(cli: &mut Command, home: &Path, url: &str) -> io::Result<()> {
    cli.args(["--model", "gemini-2.5-flash", "--approval-mode", "yolo"])
        .env("GOOGLE_GEMINI_BASE_URL", url)
        .env("GEMINI_API_KEY", KEY)
        .env("GEMINI_CLI_TRUST_WORKSPACE", "true");
    // The gate's own hooks are in this file.
    let file = home.join(".gemini/settings.json");
    let mut settings: Value = serde_json::from_slice(&fs::read(&file)?)?;
    settings["security"] = json!({"auth": {"selectedType": "gemini-api-key"}});
    settings["privacy"] = json!({"usageStatisticsEnabled": false});
    write_file(&file, &settings.to_string())
}

fn configure_opencode(cli: &mut Command, home: &Path, url: &str) -> io::Result<()> {
    cli.args(["--auto", "--model", "script/script"])
        .env("OPENCODE_DISABLE_MODELS_FETCH", "1")
        .env("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1")
        .env("npm_config_offline", "true");
    let config = json!({"autoupdate": false, "provider": {"script": {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": format!("{url}/v1"), "apiKey": KEY},
        "models": {"script": {}},
    }}});
    write_file(&home.join(".config/opencode/opencode.json"), &config.to_string())
}
