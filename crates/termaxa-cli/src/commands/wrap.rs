//! `termaxa wrap`

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use termaxa_harness::sandbox::Sandbox;
use termaxa_harness::supervisor::SOCKET_VARIABLE;
use termaxa_harness::wrap::{self, Shims, end_like};

use crate::failure::{Exit, Failure};
use crate::modes::{self, supervising::Post};
use crate::out::{WARN, note};
use crate::site::Site;

/// A socket's path may have about a hundred bytes, and this leaves room for its folder and name.
const SHORT_PATH: usize = 70;

/// Start an agent with the gate in place of its shell, and in a sandbox if you like
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa wrap -- claude
  termaxa wrap --sandbox -- gemini --yolo

Nobody is prompted. An ask is a refusal with a code for `termaxa approve`.
The exit status is the agent's own; 2 if it could not start.")]
pub(crate) struct Args {
    /// On Linux, let it write only to the project, temp, its own state and caches, and read no keys
    #[arg(long)]
    sandbox: bool,
    /// The agent and its arguments
    #[arg(last = true, required = true, value_name = "AGENT")]
    words: Vec<OsString>,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let (site, name) = (Site::here()?, Path::new(&self.words[0]));
        // `npx codex` names its agent second.
        let agent = self.words.iter().take(3).find_map(wrap::agent);
        if let Some((agent, why)) = agent.and_then(|it| Some((it, wrap::out_of_reach(it)?))) {
            note!(
                "{WARN}warning:{WARN:#} {agent} {why}, so shims cannot gate its commands. Its hook can: run `termaxa init --{}`.",
                agent.id()
            );
        }
        // Found before the shims are on PATH: an agent that is a shell is not itself a command.
        let mut program = Command::new(which::which(name).unwrap_or_else(|_| name.to_owned()));
        let file = name.file_name().unwrap_or_default().to_string_lossy();
        let shims = Shims::install(&site.home()?.folder("wrap")?, &std::env::current_exe()?)?;
        shims.apply(program.args(&self.words[1..]), agent.map_or(&file, |agent| agent.id()));
        if !self.sandbox {
            let error = program.exec();
            return Err(Failure::cannot_start(&program, &error));
        }

        let sandbox = modes::sandbox(&site, agent)?;
        let own = supervise(site)?;
        program.envs(own.iter().map(|(_, socket)| (SOCKET_VARIABLE, socket)));
        if cfg!(target_os = "linux") && !Sandbox::stops_signals() {
            note!(
                "{WARN}warning:{WARN:#} before Linux 6.12, the agent can stop its supervisor. Its calls are then refused."
            );
        }
        let status = modes::attend(&mut program, Some(&sandbox))?;
        drop((own, sandbox));
        Ok(end_like(status))
    }
}

/// Starts a supervisor in this process, outside the sandbox, unless another account's is in charge.
fn supervise(site: Site) -> Result<Option<(TempDir, PathBuf)>, Failure> {
    if let Some(socket) = modes::supervisor_socket() {
        let status = termaxa_harness::supervisor::status(&socket)?;
        if status.operator != rustix::process::geteuid().as_raw() {
            return Ok(None);
        }
    }
    let private = Some(site.home()?.folder("run")?).filter(|it| it.as_os_str().len() <= SHORT_PATH);
    let folder = tempfile::tempdir_in(private.unwrap_or_else(|| "/tmp".into()))?;
    let socket = folder.path().join("wrap.sock");
    let post = Post::open(&socket, vec![site], Vec::new())?;
    std::thread::Builder::new().spawn(move || post.serve())?;
    Ok(Some((folder, socket)))
}
