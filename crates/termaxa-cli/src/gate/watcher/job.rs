//! What a hook tells its watcher. It goes through a pipe, since the call may hold a secret.

use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use termaxa_harness::Caller;
use termaxa_insure::BackupId;
use termaxa_parse::{Act, Call, FileOp, Plan};
use termaxa_preview::{Dump, Impact};

use super::agent::Agent;
use super::processes;
use super::servers::local_servers;
use crate::gate::{Gate, Judgement};

/// The call that waits, its backup, and what to watch.
#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    pub(super) call: Call,
    pub(super) caller: Caller,
    pub(super) cwd: PathBuf,
    pub(super) started_in: Option<PathBuf>,
    pub(super) backup: BackupId,
    pub(super) turn: Option<BackupId>,
    pub(super) backed_up_at: SystemTime,
    /// The files and folders to watch.
    pub(super) paths: Vec<PathBuf>,
    /// The paths that the call was read to change. A glob may come to name more.
    pub(super) targets: Vec<PathBuf>,
    /// Those of them that the command would delete or move away.
    pub(super) doomed: Vec<PathBuf>,
    /// How many databases the backup has copies of.
    pub(super) dumps: usize,
    /// Whether one of them is on a server on this machine.
    pub(super) has_servers: bool,
    /// The text of each step that does something, by which its process is known.
    pub(super) steps: Vec<String>,
    pub(super) agent: Agent,
}

impl Job {
    /// `None` if the call has no backup to keep fresh.
    pub(super) fn of(gate: &Gate<'_>, judgement: &Judgement) -> Option<Self> {
        let backup = judgement.backup.as_ref()?;
        // A supervisor has no impact, and cannot see the agent's files once the hook has ended.
        let impact = judgement.impact.as_ref()?;
        Some(Self {
            call: gate.call.clone(),
            caller: gate.caller.clone(),
            cwd: gate.context.cwd.clone(),
            started_in: gate.context.started_in.clone(),
            backup: backup.id,
            turn: backup.turn,
            backed_up_at: backup.time(),
            paths: paths_to_watch(impact),
            targets: targets_of(&judgement.plan),
            doomed: doomed_paths(impact),
            dumps: impact.dumps.len(),
            has_servers: !local_servers(impact).is_empty(),
            steps: processes::telling_steps(gate.call, &judgement.plan),
            agent: Agent::above_this_process(),
        })
    }
}

fn paths_to_watch(impact: &Impact) -> Vec<PathBuf> {
    // Git may discard an edit to any file of its work tree, and not only those that are dirty now.
    let mut paths: Vec<PathBuf> = impact.git.iter().map(|git| git.root.clone()).collect();
    if let Some(checkpoint) = &impact.checkpoint {
        paths.extend_from_slice(&checkpoint.roots);
    }
    paths.extend(impact.paths_to_save().map(|target| target.path.clone()));
    for dump in &impact.dumps {
        if let Dump::Sqlite(file) = dump {
            let mut log = file.clone().into_os_string();
            log.push("-wal");
            paths.extend([file.clone(), log.into()]);
        }
    }
    // The job is JSON, which cannot hold a name that is not UTF-8.
    paths.retain(|path| path.to_str().is_some());
    paths.sort_unstable();
    paths.dedup_by(|later, earlier| later.starts_with(earlier));
    paths
}

/// The paths that a plan deletes or changes, sorted.
pub(super) fn targets_of(plan: &Plan) -> Vec<PathBuf> {
    let mut targets = Vec::new();
    for effect in plan.effects() {
        if let Act::File { op, target, .. } = &effect.act
            && !matches!(op, FileOp::Read | FileOp::Create)
            && let Some(path) = target.path()
            && path.to_str().is_some()
        {
            targets.push(path.to_owned());
        }
    }
    targets.sort_unstable();
    targets
}

fn doomed_paths(impact: &Impact) -> Vec<PathBuf> {
    let mut doomed = Vec::new();
    for target in impact.paths_to_save() {
        let goes = matches!(target.op, FileOp::Delete | FileOp::Move);
        if goes && target.tally.files > 0 && target.path.to_str().is_some() {
            doomed.push(target.path.clone());
        }
    }
    doomed
}
