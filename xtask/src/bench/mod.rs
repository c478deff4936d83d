//! `cargo xtask bench`: times the binary as a whole process, in alternation with a baseline.
//!
//! Every project has a scratch home of its own. Nothing that is judged is executed, and a row
//! fails if the gate did not do the work that is being timed.

mod backups;
mod databases;
mod growth;
mod hook;
mod measure;
mod record;
mod replay;
mod scratch;
mod table;
mod timeline;

use std::env;
use std::path::{self, PathBuf};

use clap::ValueEnum;

use self::scratch::Project;
use crate::{Result, cargo, execute, target};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The rows to measure [default: all]
    rows: Vec<Row>,
    /// Leave out the very large sizes, which take minutes and 5 GB of disk
    #[arg(long)]
    quick: bool,
    /// The binary to measure [default: a fresh release build]
    #[arg(long, value_name = "FILE")]
    termaxa: Option<PathBuf>,
    /// Another gate's hook for Claude Code, as a program and its arguments
    #[arg(long, value_name = "CMD")]
    peer: Option<String>,
    /// What sets the peer up in a new project [default: its program, with `init`]
    #[arg(long, value_name = "CMD", requires = "peer")]
    peer_init: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Row {
    /// The hook on a read-only command, and its post event
    Read,
    /// The same, against --peer
    Peer,
    /// A denied delete, with its preview
    Deny,
    /// The hook, `log` and `report` with a long record
    Record,
    /// A checkpoint after one edit, and its post event
    Checkpoint,
    /// The first backup of many files, and of one large file
    Backup,
    /// A dump of PostgreSQL before a migration, and a server that is down or hangs
    Database,
    /// The undo of a large delete
    Undo,
    /// A turn's checkpoints
    Turn,
    /// `timeline`, `status` and `undo --session` after many calls
    History,
    /// The speed and memory of `replay`
    Replay,
    /// Time and memory on ten times the input
    Growth,
}

/// What the rows share.
struct Bench {
    termaxa: PathBuf,
    quick: bool,
}

pub(crate) fn run(options: &Options) -> Result {
    if cfg!(debug_assertions) && options.termaxa.is_none() {
        // A debug build would spend many minutes writing the large inputs.
        let again = ["run", "--quiet", "--release", "--package", "xtask", "--"];
        return execute(cargo().args(again).args(env::args_os().skip(1)));
    }
    let termaxa = match &options.termaxa {
        Some(file) => path::absolute(file)?,
        None => build()?,
    };
    let bench = Bench { termaxa, quick: options.quick };
    let rows = if options.rows.is_empty() { Row::value_variants() } else { &options.rows };
    table::print_heading();
    for row in rows {
        match (row, &options.peer) {
            (Row::Read, _) => hook::read(&bench)?,
            (Row::Peer, Some(peer)) => hook::peer(&bench, peer, options.peer_init.as_deref())?,
            (Row::Peer, None) => eprintln!("No --peer was given, so its row is left out."),
            (Row::Deny, _) => hook::deny(&bench)?,
            (Row::Record, _) => record::run(&bench)?,
            (Row::Checkpoint, _) => backups::checkpoints(&bench)?,
            (Row::Backup, _) => backups::first_backups(&bench)?,
            (Row::Database, _) => databases::run(&bench)?,
            (Row::Undo, _) => timeline::undo(&bench)?,
            (Row::Turn, _) => timeline::turns(&bench)?,
            (Row::History, _) => timeline::long_history(&bench)?,
            (Row::Replay, _) => replay::run(&bench)?,
            (Row::Growth, _) => growth::run(&bench)?,
        }
    }
    Ok(())
}

fn build() -> Result<PathBuf> {
    execute(cargo().args(["build", "--release", "--package", "termaxa-cli"]))?;
    Ok(target().join("release/termaxa"))
}

impl Bench {
    /// A new project with the starter policy, committed.
    fn project(&self) -> Result<Project> {
        let project = Project::new(&self.termaxa)?;
        project.termaxa(&["init"]).succeed()?;
        project.commit()?;
        Ok(project)
    }

    /// The usual size, and unless this is a quick run the very large one.
    fn sizes<T>(&self, usual: T, very_large: T) -> Vec<T> {
        if self.quick { vec![usual] } else { vec![usual, very_large] }
    }
}
