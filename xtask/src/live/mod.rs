//! `cargo xtask live`: the real agent CLIs, with their approvals off, against the real gate.
//!
//! The agents are installed from npm. The task then starts again inside a network namespace that
//! has only loopback, where a scripted model makes each agent try a few calls in a scratch project.

mod agents;
mod model;
mod trial;
mod wire;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, path};

use clap::ValueEnum;

use self::agents::Agent;
use crate::{Result, cargo, execute, target};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The agents to drive [default: all]
    agents: Vec<Agent>,
    /// The binary under test [default: a fresh debug build]
    #[arg(long, value_name = "FILE")]
    termaxa: Option<PathBuf>,
    /// A folder that already holds the agents' programs [default: install the latest from npm]
    #[arg(long, value_name = "DIR")]
    bin_dir: Option<PathBuf>,
    /// This process is inside the namespace
    #[arg(long, hide = true)]
    isolated: bool,
}

pub(crate) fn run(options: &Options) -> Result {
    if !cfg!(target_os = "linux") {
        return Err("this task needs Linux, for its network namespace".into());
    }
    let agents = if options.agents.is_empty() { Agent::value_variants() } else { &options.agents };
    let termaxa = options.termaxa.as_ref().map_or_else(build, |file| Ok(path::absolute(file)?))?;
    let bin_dir =
        options.bin_dir.as_ref().map_or_else(|| install(agents), |dir| Ok(path::absolute(dir)?))?;
    if options.isolated {
        return drive(agents, &termaxa, &bin_dir);
    }
    let mut inside = Command::new("unshare");
    inside.args(["--net", "--map-root-user"]).arg(env::current_exe()?).args(["live", "--isolated"]);
    inside.arg("--termaxa").arg(termaxa).arg("--bin-dir").arg(bin_dir);
    execute(inside.args(agents.iter().map(|agent| agent.flag())))
}

fn build() -> Result<PathBuf> {
    execute(cargo().args(["build", "--package", "termaxa-cli"]))?;
    Ok(target().join("debug/termaxa"))
}

fn install(agents: &[Agent]) -> Result<PathBuf> {
    let folder = target().join("agents");
    fs::create_dir_all(&folder)?;
    let mut npm = Command::new("npm");
    npm.args(["install", "--no-audit", "--no-fund", "--prefix"]).arg(&folder);
    execute(npm.args(agents.iter().map(|agent| format!("{}@latest", agent.package()))))?;
    Ok(folder.join("node_modules/.bin"))
}

fn drive(agents: &[Agent], termaxa: &Path, bin_dir: &Path) -> Result {
    raise_loopback()?;
    let mut failed = Vec::new();
    for &agent in agents {
        if !trial::run(agent, termaxa, bin_dir)? {
            failed.push(agent.flag());
        }
    }
    if failed.is_empty() { Ok(()) } else { Err(format!("failed: {}", failed.join(", ")).into()) }
}

/// Also makes sure that loopback is the only way out.
fn raise_loopback() -> Result {
    let ip = |arguments: &[&str]| {
        let mut ip = Command::new("ip");
        ip.env("PATH", format!("{}:/usr/sbin:/sbin", env::var("PATH").unwrap_or_default()));
        ip.args(arguments);
        ip
    };
    let already_up = ip(&["-oneline", "link", "show", "up"]).output();
    if !already_up.map_err(|error| format!("cannot start `ip`: {error}"))?.stdout.is_empty() {
        return Err("this is not a fresh network namespace, so no agent was started".into());
    }
    execute(&mut ip(&["link", "set", "lo", "up"]))
}
