//! Gates an agent that has no hooks, by standing in for its shell.
//!
//! A shim is a link to the gate's binary under a shell's name. It finds the agent's command among
//! the shell's arguments, has that judged, and then runs the real shell on the arguments as they were.

mod process;
mod scaffolding;

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, fs, io};

pub use process::{Relay, end_like};
pub use scaffolding::ShimTask;
use sha2::{Digest, Sha256};

use crate::caller::WRAP_SESSION;
use crate::{Agent, Caller, EntryPoint};

/// The shells whose language the gate reads, most capable first.
const SHELLS: [&str; 5] = ["bash", "zsh", "sh", "dash", "ksh"];
/// The variable that names the folder of shims, so that a shim can take it off `PATH`.
const SHIMS_VARIABLE: &str = "TERMAXA_WRAP_SHIMS";
/// The variable that names the wrapped agent, for the record.
const ACTOR_VARIABLE: &str = "TERMAXA_WRAP_AGENT";

/// Why an agent cannot be wrapped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WrapError {
    /// The shims could not be made.
    #[error("cannot make the shims in {}: {cause}. Check that folder", folder.display())]
    Shims {
        /// Where they belong.
        folder: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A shell is not installed.
    #[error("there is no `{0}` on PATH, other than the gate's shim. Install it, or mend PATH")]
    NoShell(String),
}

/// A folder with a shim for each shell that this machine has.
#[derive(Debug)]
pub struct Shims {
    folder: PathBuf,
    /// The one that `SHELL` names.
    preferred: &'static str,
}

impl Shims {
    /// Makes links to `binary` in a folder under `parent`, unless they are there already.
    pub fn install(parent: &Path, binary: &Path) -> Result<Self, WrapError> {
        let shells: Vec<_> = SHELLS.into_iter().filter(|name| find_shell(name).is_some()).collect();
        let preferred = preferred_shell(&shells).ok_or_else(|| WrapError::NoShell("sh".into()))?;

        // Each binary and set of shells has its own folder, so no link is changed under an agent
        // that is still running.
        let digest = Sha256::digest(format!("{} {shells:?}", binary.display()));
        let folder = parent.join(format!("{digest:.16x}"));
        match make_links(&folder, &shells, binary) {
            Ok(()) => Ok(Self { folder, preferred }),
            Err(cause) => Err(WrapError::Shims { folder, cause }),
        }
    }

    /// Has `agent` find the shims wherever it looks for a shell. `actor` names it in the record.
    pub fn apply(&self, agent: &mut Command, actor: &str) {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let mut path = OsString::from(&self.folder);
        path.push(":");
        path.push(env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into()));
        let shell = self.folder.join(self.preferred);
        agent
            .env("PATH", path)
            .env("SHELL", &shell)
            .env("CLAUDE_CODE_SHELL", &shell)
            .env(SHIMS_VARIABLE, &self.folder)
            .env(ACTOR_VARIABLE, actor)
            // We never read this. It is for users' scripts and prompts, as in Termaxa 0.21.
            .env("TERMAXA_WRAPPED", "1")
            .env(WRAP_SESSION, format!("wrap-{:x}-{}", now.as_secs(), std::process::id()));
    }
}

/// The user's login shell if every agent accepts it, and otherwise the most capable one.
fn preferred_shell(installed: &[&'static str]) -> Option<&'static str> {
    let login_shell = PathBuf::from(env::var_os("SHELL").unwrap_or_default());
    // Claude Code takes only these two.
    for name in ["bash", "zsh"] {
        if installed.contains(&name) && login_shell.ends_with(name) {
            return Some(name);
        }
    }
    installed.first().copied()
}

fn make_links(folder: &Path, shells: &[&str], binary: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    for shell in shells {
        let link = folder.join(shell);
        let made = symlink(binary, &link);
        // An earlier run, or one that is racing with this, may have made it.
        if made.is_err() && !fs::read_link(&link).is_ok_and(|target| target == binary) {
            return made;
        }
    }
    Ok(())
}

/// This process, started in place of a shell.
#[derive(Debug)]
pub struct Shim {
    name: &'static str,
    arguments: Vec<OsString>,
}

impl Shim {
    /// `None` unless the process was started under a shell's name. This makes no system call.
    pub fn from_arguments(mut arguments: impl Iterator<Item = OsString>) -> Option<Self> {
        let program = PathBuf::from(arguments.next()?);
        // A login shell's name starts with a dash.
        let called = program.file_name()?.to_str()?.trim_start_matches('-');
        let name = SHELLS.into_iter().find(|name| *name == called)?;
        Some(Self { name, arguments: arguments.collect() })
    }

    /// What the shell is asked to do.
    pub fn task(&self) -> ShimTask {
        scaffolding::task(self.name, &self.arguments)
    }

    /// Who started this shell.
    pub fn caller(&self) -> Caller {
        let mut caller = Caller::new(EntryPoint::Shim);
        caller.agent = env::var(ACTOR_VARIABLE).ok();
        caller.session = caller.wrap_session.clone();
        caller.call_id = Some(format!("shell-{}", std::process::id()));
        caller
    }

    /// The real shell, with the arguments untouched.
    ///
    /// A command that has been judged is not judged again piece by piece, so the shims leave its
    /// `PATH`. They stay for a script, and for a line that names an agent: either may be a launcher.
    pub fn real_shell(&self) -> Result<Command, WrapError> {
        let program = find_shell(self.name).ok_or_else(|| WrapError::NoShell(self.name.into()))?;
        let mut shell = Command::new(program);
        shell.args(&self.arguments);
        if let Some(line) = scaffolding::inline_script(&self.arguments)
            && !may_start_agent(line)
            && let Some(path) = path_without_shims()
        {
            shell.env("PATH", path);
        }
        Ok(shell)
    }
}

/// Three words are enough for a launcher such as `npx -y @openai/codex`.
fn may_start_agent(line: &str) -> bool {
    line.split_whitespace().take(3).any(|word| agent(word).is_some())
}

fn path_without_shims() -> Option<OsString> {
    let shims = env::var_os(SHIMS_VARIABLE)?;
    let path = env::var_os("PATH")?;
    env::join_paths(env::split_paths(&path).filter(|folder| *folder != shims)).ok()
}

/// The agent that a program or a package is, going by its name.
pub fn agent(program: impl AsRef<OsStr>) -> Option<Agent> {
    // A package may carry its version, as in `opencode-ai@latest`.
    let name = Path::new(&program).file_stem()?.to_str()?.split('@').next()?;
    match name {
        "claude" | "claude-code" => Some(Agent::ClaudeCode),
        "codex" => Some(Agent::Codex),
        "cursor-agent" => Some(Agent::Cursor),
        "copilot" => Some(Agent::Copilot),
        "pi" | "pi-coding-agent" => Some(Agent::Pi),
        "gemini" | "gemini-cli" => Some(Agent::Gemini),
        "opencode" | "opencode-ai" => Some(Agent::OpenCode),
        _ => None,
    }
}

/// Why shims do not see an agent's commands, if they do not.
pub fn out_of_reach(agent: Agent) -> Option<&'static str> {
    match agent {
        Agent::Codex => Some("runs the account's login shell by its full path"),
        Agent::Copilot | Agent::Pi => Some("runs /bin/bash by its full path"),
        Agent::VsCode => Some("types its commands into a terminal"),
        Agent::ClaudeCode | Agent::Cursor | Agent::Gemini | Agent::OpenCode => None,
    }
}

/// The shell of this name that is no shim, of this gate or of another copy.
fn find_shell(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut folders: Vec<_> = env::split_paths(&path).collect();
    folders.extend(["/bin".into(), "/usr/bin".into()]);
    // Termaxa 0.21 keeps scripts of these names in its `shims`, which would call back here.
    folders.retain(|folder| folder.is_absolute() && !folder.ends_with(".termaxa/shims"));
    let mut candidates = which::which_in_global(name, env::join_paths(folders).ok()).ok()?;
    candidates.find(|candidate| is_real_shell(candidate))
}

fn is_real_shell(path: &Path) -> bool {
    let Ok(target) = fs::canonicalize(path) else { return false };
    let is_this_binary =
        env::current_exe().and_then(fs::canonicalize).is_ok_and(|this| this == target);
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    !is_this_binary && !name.starts_with("termaxa")
}
