//! `termaxa wrap`

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

use tempfile::TempDir;
use termaxa_cli::supervision::{self, Supervisor};
use termaxa_cli::{Context, Failure, PRESET_VARIABLE};
use termaxa_harness::Agent;
use termaxa_harness::sandbox::Sandbox;
use termaxa_harness::supervisor::{self, SOCKET_VARIABLE};
use termaxa_harness::wrap::{self, Shims, end_like};
use termaxa_policy::Preset;

use crate::exit::Exit;
use crate::launch;
use crate::out::warn;

/// A socket's path may have about a hundred bytes, and this leaves room for its folder and name.
const MAX_SOCKET_PARENT_BYTES: usize = 70;
const SOCKET_NAME: &str = "wrap.sock";

/// Start an agent with the gate in place of its shell, and in a sandbox if you like
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa wrap claude
  termaxa wrap --sandbox gemini --yolo
  termaxa wrap --sandbox --preset unattended -- claude -p 'fix the tests'

Nobody is prompted. An ask is a refusal with a code for `termaxa approve`.
The exit status is the agent's own; 2 if it could not start.")]
pub(crate) struct Args {
    /// On Linux, let it write only to the project, temp, its own state and caches, and read no keys
    #[arg(long)]
    sandbox: bool,
    /// Build on this preset for this one run. The project's own rules still apply, and no file changes
    #[arg(long, value_name = "NAME", value_parser = super::init::preset_parser(), ignore_case = true)]
    preset: Option<Preset>,
    /// The agent and its arguments
    #[arg(trailing_var_arg = true, required = true, value_name = "AGENT")]
    words: Vec<OsString>,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let mut context = Context::here()?;
        // A launcher may come first, as in `npx codex`.
        let agent = self.words.iter().take(3).find_map(wrap::agent);
        if let Some(agent) = agent
            && let Some(why) = wrap::out_of_reach(agent)
        {
            let flag = agent.id();
            warn(&format!(
                "{agent} {why}, so shims cannot gate its commands. Its hook can: run `termaxa init --{flag}`."
            ));
        }
        let mut program = self.behind_shims(&context, agent)?;
        if let Some(preset) = self.preset {
            if self.is_judged_by_a_running_supervisor()? {
                return Err(Failure::usage(
                    "a supervisor decides for this account, by the policy that it read at its start",
                    "Leave out --preset.",
                ));
            }
            context = context.on_preset(preset);
            context.valid_policy()?;
            program.env(PRESET_VARIABLE, preset.name());
        }
        if self.sandbox {
            return run_in_sandbox(context, agent, program);
        }
        let error = program.exec();
        Err(launch::cannot_start(&program, error))
    }

    /// A sandbox starts a supervisor of its own, unless another account runs one already.
    fn is_judged_by_a_running_supervisor(&self) -> Result<bool, Failure> {
        if self.sandbox {
            return is_supervised_by_another_account();
        }
        Ok(supervision::socket().is_some())
    }

    /// The agent's command, with the shims in place of its shells.
    fn behind_shims(&self, context: &Context, agent: Option<Agent>) -> Result<Command, Failure> {
        let name = Path::new(&self.words[0]);
        // Look it up before the shims are on PATH, or `wrap -- bash` would start a shim.
        let mut program = Command::new(which::which(name).unwrap_or_else(|_| name.to_owned()));
        program.args(&self.words[1..]);
        let file_name = name.file_name().unwrap_or_default().to_string_lossy();
        let name_in_record = match agent {
            Some(agent) => agent.id(),
            None => &file_name,
        };
        // A shim knows the hook's line only if both start the same file.
        let wiring = context.wiring()?;
        let shims = Shims::install(&context.home()?.folder("wrap")?, wiring.lasting_program()?)?;
        shims.apply(&mut program, name_in_record);
        Ok(program)
    }
}

/// The gate's state is out of a sandbox's reach, so the shims and hooks inside need a supervisor.
fn run_in_sandbox(context: Context, agent: Option<Agent>, mut program: Command) -> Exit {
    let sandbox = launch::sandbox(&context, agent)?;
    let mut socket_folder = None;
    if !is_supervised_by_another_account()? {
        let folder = start_supervisor(context)?;
        program.env(SOCKET_VARIABLE, folder.path().join(SOCKET_NAME));
        socket_folder = Some(folder);
    }
    if cfg!(target_os = "linux") && !Sandbox::stops_signals() {
        warn("before Linux 6.12, the agent can stop its supervisor. Its calls are then refused.");
    }
    let status = launch::run_to_end(&mut program, Some(&sandbox))?;
    // Clean up now: if a signal ended the agent, `end_like` ends this process by the same one.
    drop(socket_folder);
    drop(sandbox);
    Ok(end_like(status))
}

fn is_supervised_by_another_account() -> Result<bool, Failure> {
    let Some(socket) = supervision::socket() else { return Ok(false) };
    Ok(supervisor::status(&socket)?.operator != supervisor::own_user_id())
}

/// Starts a supervisor in this process, outside the sandbox. Returns the folder of its socket.
fn start_supervisor(context: Context) -> Result<TempDir, Failure> {
    let mut parent = context.home()?.folder("run")?;
    if parent.as_os_str().len() > MAX_SOCKET_PARENT_BYTES {
        parent = PathBuf::from("/tmp");
    }
    let folder = tempfile::tempdir_in(parent)?;
    let supervisor = Supervisor::bind(&folder.path().join(SOCKET_NAME), vec![context], Vec::new())?;
    thread::Builder::new().spawn(move || supervisor.serve())?;
    Ok(folder)
}
