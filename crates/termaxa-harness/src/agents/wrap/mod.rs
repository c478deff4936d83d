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
pub use scaffolding::Errand;
use sha2::{Digest, Sha256};

use crate::caller::WRAP_SESSION;
use crate::{Agent, Caller, EntryPoint};

/// The shells whose language the gate reads, most capable first.
const SHELLS: [&str; 5] = ["bash", "zsh", "sh", "dash", "ksh"];
const SHIMS: &str = "TERMAXA_WRAP_SHIMS";
const ACTOR: &str = "TERMAXA_WRAP_AGENT";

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
        let present: Vec<_> = SHELLS.into_iter().filter(|name| real(name).is_some()).collect();
        let login = env::var_os("SHELL").map(PathBuf::from).unwrap_or_default();
        // Claude Code takes only the first two.
        let own = present.iter().find(|name| SHELLS[..2].contains(name) && login.ends_with(name));
        let preferred = own.or(present.first()).ok_or_else(|| WrapError::NoShell("sh".into()))?;

        let identity = Sha256::digest(format!("{} {present:?}", binary.display()));
        let folder = parent.join(format!("{identity:.16x}"));
        let link = |name: &&str| match symlink(binary, folder.join(name)) {
            Err(_) if fs::read_link(folder.join(name)).is_ok_and(|old| old == binary) => Ok(()),
            result => result,
        };
        match fs::create_dir_all(&folder).and_then(|()| present.iter().try_for_each(link)) {
            Ok(()) => Ok(Self { folder, preferred }),
            Err(cause) => Err(WrapError::Shims { folder, cause }),
        }
    }

    /// Has `agent` find the shims wherever it looks for a shell. `actor` names it in the record.
    pub fn apply(&self, agent: &mut Command, actor: &str) {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let mut path = OsString::from(&self.folder);
        path.extend([":".into(), env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into())]);
        let shell = self.folder.join(self.preferred);
        agent
            .env("PATH", path)
            .envs([("SHELL", &shell), ("CLAUDE_CODE_SHELL", &shell), (SHIMS, &self.folder)])
            .envs([("TERMAXA_WRAPPED", "1"), (ACTOR, actor)])
            .env(WRAP_SESSION, format!("wrap-{:x}-{}", now.as_secs(), std::process::id()));
    }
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
        let called = program.file_name()?.to_str()?.trim_start_matches('-');
        let name = SHELLS.into_iter().find(|name| *name == called)?;
        Some(Self { name, arguments: arguments.collect() })
    }

    /// What the shell is asked to do.
    pub fn errand(&self) -> Errand {
        scaffolding::errand(self.name, &self.arguments)
    }

    /// Who started this shell.
    pub fn caller(&self) -> Caller {
        let mut caller = Caller::new(EntryPoint::Shim);
        caller.agent = env::var(ACTOR).ok();
        caller.session = caller.wrap_session.clone();
        caller.call_id = Some(format!("shell-{}", std::process::id()));
        caller
    }

    /// The real shell, with the arguments untouched.
    ///
    /// A command that has been judged is not judged again piece by piece, so the shims leave its
    /// `PATH`. They stay for a script, and for a line that names an agent: either may be a launcher.
    pub fn real_shell(&self) -> Result<Command, WrapError> {
        let program = real(self.name).ok_or_else(|| WrapError::NoShell(self.name.into()))?;
        let mut shell = Command::new(program);
        shell.args(&self.arguments);
        let starts_agent =
            |line: &str| line.split_whitespace().take(3).any(|it| agent(it).is_some());
        if let (Some(shims), Some(path)) = (env::var_os(SHIMS), env::var_os("PATH"))
            && scaffolding::script(&self.arguments).is_some_and(|line| !starts_agent(line))
            && let Ok(path) = env::join_paths(env::split_paths(&path).filter(|it| *it != shims))
        {
            shell.env("PATH", path);
        }
        Ok(shell)
    }
}

/// The agent that a program or a package is, going by its name.
pub fn agent(program: impl AsRef<OsStr>) -> Option<Agent> {
    let name = Path::new(&program).file_stem()?.to_str()?.split('@').next()?;
    Some(match name {
        "claude" | "claude-code" => Agent::ClaudeCode,
        "codex" => Agent::Codex,
        "cursor-agent" => Agent::Cursor,
        "copilot" => Agent::Copilot,
        "pi" | "pi-coding-agent" => Agent::Pi,
        "gemini" | "gemini-cli" => Agent::Gemini,
        "opencode" | "opencode-ai" => Agent::OpenCode,
        _ => return None,
    })
}

/// Why shims do not see an agent's commands, if they do not.
pub fn out_of_reach(agent: Agent) -> Option<&'static str> {
    match agent {
        Agent::Codex => Some("runs the account's login shell by its full path"),
        Agent::Copilot | Agent::Pi => Some("runs /bin/bash by its full path"),
        _ => None,
    }
}

/// The shell of this name that is no shim, of this gate or of another copy.
fn real(name: &str) -> Option<PathBuf> {
    let this = env::current_exe().and_then(fs::canonicalize).ok();
    let is_a_shell = |path: &PathBuf| {
        fs::canonicalize(path).is_ok_and(|file| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            Some(&file) != this.as_ref() && !name.starts_with("termaxa")
        })
    };
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&path).chain(["/bin".into(), "/usr/bin".into()]);
    // Termaxa 0.21 keeps scripts of these names in `shims`, which would call back here.
    let folders = folders.filter(|it| it.is_absolute() && !it.ends_with(".termaxa/shims"));
    which::which_in_global(name, env::join_paths(folders).ok()).ok()?.find(is_a_shell)
}
