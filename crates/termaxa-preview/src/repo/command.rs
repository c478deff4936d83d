//! Running `git` so that it runs nothing of the repository's, and asks nobody anything.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::process::Command;
use std::time::Instant;

use gix::bstr::ByteSlice;

use super::{Refs, RepoError, Repository, Result};
use crate::{shown_remote, spawn};

const SETTINGS: [&str; 7] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.alternateRefsCommand=true",
    "protocol.ext.allow=never",
    "log.showSignature=false",
    "maintenance.auto=false",
    "gc.auto=0",
];

const ENVIRONMENT: [(&str, &str); 7] = [
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GCM_INTERACTIVE", "never"),
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
    ("LC_ALL", "C"),
];

/// Variables that would point git at another repository.
const REDIRECTS: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_NAMESPACE",
    "GIT_CONFIG",
];

/// A way to run `git` in one repository, with hooks and fsmonitor off.
#[derive(Clone)]
pub struct Git<'a> {
    repository: &'a Repository,
    deadline: Instant,
    scope: Scope,
    settings: Vec<OsString>,
    environment: Vec<(&'static str, OsString)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    /// Git is told where the repository is, so it also works in one that another account owns, as
    /// in a container. That is safe because no transport is allowed, and nothing else runs code.
    Local,
    /// Remotes and filters run the programs that the settings name. So git finds the repository by
    /// itself, and refuses one whose owner it does not trust.
    Trusted,
}

impl Repository {
    /// Runs `git` here, until `deadline`, with no way to reach a remote.
    pub fn git(&self, deadline: Instant) -> Git<'_> {
        let settings = SETTINGS.map(OsString::from).into();
        Git { repository: self, deadline, scope: Scope::Local, settings, environment: Vec::new() }
    }

    /// Runs `git` here to reach a remote or to filter a file.
    pub fn git_if_trusted(&self, deadline: Instant) -> Git<'_> {
        Git { scope: Scope::Trusted, ..self.git(deadline) }
    }
}

impl Git<'_> {
    /// Adds a `key=value` setting.
    pub fn with_setting(mut self, setting: impl Into<OsString>) -> Self {
        self.settings.push(setting.into());
        self
    }

    /// Adds an environment variable.
    pub fn with_variable(mut self, name: &'static str, value: impl AsRef<OsStr>) -> Self {
        self.environment.push((name, value.as_ref().to_owned()));
        self
    }

    /// Turns off every filter. Any command that writes an index needs this, because git then
    /// re-reads recently changed files.
    pub fn without_filters(mut self) -> Result<Self> {
        let keys = self.run(&["config", "--null", "--name-only", "--list"], b"")?;
        for key in keys.split_str("\0").filter(|key| key.starts_with(b"filter.")) {
            if key.contains(&b'=') {
                return Err(super::unreadable(format!("`{}` cannot be turned off", key.as_bstr())));
            }
            // An empty command is no command, and an empty `required` is false.
            self.settings.push([key, b"="].concat().to_os_str_lossy().into_owned());
        }
        Ok(self)
    }

    /// Runs a subcommand, and returns its output less the final newline.
    pub fn run(&self, arguments: &[impl AsRef<str>], input: &[u8]) -> Result<Vec<u8>> {
        self.run_with(arguments, input, |_| {})
    }

    /// Runs a subcommand that writes its output to `file`.
    pub fn run_into(&self, arguments: &[impl AsRef<str>], input: &[u8], file: File) -> Result<()> {
        self.run_with(arguments, input, |command| {
            command.stdout(file);
        })?;
        Ok(())
    }

    /// Runs a subcommand that reads its input from `file`, and returns its output.
    pub fn run_on(&self, arguments: &[impl AsRef<str>], file: File) -> Result<Vec<u8>> {
        self.run_with(arguments, b"", |command| {
            command.stdin(file);
        })
    }

    fn run_with(
        &self,
        arguments: &[impl AsRef<str>],
        input: &[u8],
        redirect: impl FnOnce(&mut Command),
    ) -> Result<Vec<u8>> {
        let mut output = spawn("git", input, self.deadline, |command| {
            self.configure(command);
            command.args(arguments.iter().map(AsRef::as_ref));
            redirect(command);
        })?;
        if !output.status.success() {
            let said = output.stderr.to_str_lossy();
            let words: Vec<_> = said.split_whitespace().map(shown_remote).collect();
            let subcommand = arguments.first().map_or("", AsRef::as_ref).to_owned();
            return Err(RepoError::Git { subcommand, message: words.join(" ") });
        }
        output.stdout.pop_if(|byte| *byte == b'\n');
        Ok(output.stdout)
    }

    fn configure(&self, command: &mut Command) {
        let repository = self.repository;
        for name in REDIRECTS {
            command.env_remove(name);
        }
        for setting in &self.settings {
            command.arg("-c").arg(setting);
        }
        if self.scope == Scope::Local {
            command.current_dir(repository.root());
            command.env("GIT_DIR", repository.git_dir());
            command.env("GIT_WORK_TREE", repository.root());
            command.env("GIT_ALLOW_PROTOCOL", "none");
        } else {
            command.current_dir(repository.location());
        }
        if let Some(folder) = &repository.other_objects {
            command.env("GIT_OBJECT_DIRECTORY", folder);
        }
        command.envs(ENVIRONMENT);
        command.envs(self.environment.iter().cloned());
    }

    /// Runs a subcommand whose output is text.
    pub fn text(&self, arguments: &[impl AsRef<str>], input: &[u8]) -> Result<String> {
        Ok(self.run(arguments, input)?.to_str_lossy().into_owned())
    }

    /// Asks a remote where its refs are.
    pub fn remote_refs(&self, remote: &str) -> Result<Refs> {
        let arguments = ["ls-remote", "--refs", "--upload-pack=git-upload-pack", "--", remote];
        let listing = self.text(&arguments, b"")?;
        let pairs = listing.lines().filter_map(|line| line.split_once('\t'));
        Ok(pairs.map(|(id, name)| (name.to_owned(), id.to_owned())).collect())
    }
}
