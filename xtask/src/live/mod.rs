//! `cargo xtask live`: the real agent CLIs, with their approvals off, against the real gate.
//!
//! The agents are installed from npm. The task then starts again inside a network namespace that
//! has only loopback, where a scripted model makes each agent try a few calls in a scratch project.

mod agents;
mod model;
mod scratch;
mod trial;
mod wire;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, path};

use clap::ValueEnum;

use self::agents::Agent;
use self::scratch::Programs;
use self::trial::Trial;
use crate::{Result, cargo, execute, target};

const MCP_SERVER_PACKAGE: &str = "@modelcontextprotocol/server-filesystem";

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The agents to drive [default: all]
    agents: Vec<Agent>,
    /// Run only this trial [default: all]
    #[arg(long)]
    trial: Option<Trial>,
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
    let termaxa = match &options.termaxa {
        Some(file) => path::absolute(file)?,
        None => build()?,
    };
    let bin_dir = match &options.bin_dir {
        Some(folder) => path::absolute(folder)?,
        None => install(agents)?,
    };
    if options.isolated {
        return drive(agents, options.trial, &termaxa, &bin_dir);
    }
    let mut inside = Command::new("unshare");
    inside.args(["--net", "--map-root-user"]).arg(env::current_exe()?).args(["live", "--isolated"]);
    inside.arg("--termaxa").arg(termaxa).arg("--bin-dir").arg(bin_dir);
    if let Some(trial) = options.trial.and_then(|trial| trial.to_possible_value()) {
        inside.args(["--trial", trial.get_name()]);
    }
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
    npm.args(["install", "--no-audit", "--no-fund", "--prefix"])
        .arg(&folder)
        .arg(MCP_SERVER_PACKAGE);
    execute(npm.args(agents.iter().map(|agent| format!("{}@latest", agent.package()))))?;
    Ok(folder.join("node_modules/.bin"))
}

fn drive(agents: &[Agent], only: Option<Trial>, termaxa: &Path, bin_dir: &Path) -> Result {
    raise_loopback()?;
    let mut failed = Vec::new();
    for &agent in agents {
        println!("{}", agent.flag());
        let programs = Programs { agent, termaxa, bin_dir };
        let mut passed = true;
        for &trial in Trial::value_variants() {
            if only.is_none_or(|only| only == trial) {
                passed &= trial::run(trial, &programs)?;
            }
        }
        if !passed {
            failed.push(agent.flag());
        }
    }
    if !failed.is_empty() {
        return Err(format!("failed: {}", failed.join(", ")).into());
    }
    Ok(())
}

/// Brings loopback up, after making sure that no other interface is.
fn raise_loopback() -> Result {
    let interfaces_up = ip(&["-oneline", "link", "show", "up"])
        .output()
        .map_err(|error| format!("cannot start `ip`: {error}"))?;
    if !interfaces_up.stdout.is_empty() {
        return Err("this is not a fresh network namespace, so no agent was started".into());
    }
    execute(&mut ip(&["link", "set", "lo", "up"]))
}

/// `ip` is often in a folder that is on only root's `PATH`.
fn ip(arguments: &[&str]) -> Command {
    let mut ip = Command::new("ip");
    ip.env("PATH", format!("{}:/usr/sbin:/sbin", env::var("PATH").unwrap_or_default()));
    ip.args(arguments);
    ip
}
