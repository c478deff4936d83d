//! Keeps a backup fresh while its ask waits.
//!
//! The hook has ended long before the person answers, and no agent calls it again then. So an ask
//! starts a watcher: a process that polls what the backup holds, and takes it again after a change.
//! The store chooses among those copies when the call ends.
//!
//! A watcher lives while its ticket, a file in the project's state, is there. The session's next
//! event removes that. It also ends when the command starts, when the agent exits, and after
//! [`LIFETIME`].

mod activity;
#[cfg_attr(windows, path = "agent_windows.rs")]
mod agent;
mod job;
mod processes;
mod servers;
mod ticket;

use std::io::{self, Read};
use std::thread;
use std::time::{Duration, Instant};

use activity::Activity;
use job::{Job, targets_of};
use servers::{Servers, local_servers};
use termaxa_harness::{Event, GateRequest, detached};
use termaxa_policy::Facts;
use termaxa_preview::server::Server;
use ticket::Ticket;

use super::insurance::call_key;
use super::{Gate, Judgement};
use crate::context::Context;
use crate::failure::Failure;

/// The one argument that makes the binary a watcher.
pub const ARGUMENT: &str = "--watch-an-ask";

const LIFETIME: Duration = Duration::from_secs(12 * 3600);
/// By this time a shell that only started the hook has ended.
const HOOK_TIME: Duration = Duration::from_secs(2);
const MAX_REFRESHES: u32 = 500;
const TICK: Duration = Duration::from_millis(100);
/// The watcher rests this many times as long as its last look took, so a large tree costs little.
const REST_FACTOR: u32 = 10;

impl Gate<'_> {
    /// Starts a watcher for the backup of a call that awaits a yes. It is not waited for.
    pub(super) fn start_watcher(&self, judgement: &Judgement) -> Result<(), Failure> {
        let Some(binary) = &self.context.binary else { return Ok(()) };
        let Some(job) = Job::of(self, judgement) else { return Ok(()) };
        if job.paths.is_empty() && !job.has_servers {
            return Ok(());
        }
        Ticket::of(&self.context.state()?, self.caller).issue(&self.call_key())?;
        let job = serde_json::to_vec(&job).map_err(io::Error::from)?;
        Ok(detached::start(binary, &[ARGUMENT], &job)?)
    }
}

/// Ends the session's watcher, if this event shows that its ask is over.
pub(super) fn dismiss(context: &Context, request: &GateRequest) {
    let Ok(Some(state)) = context.known_state() else { return };
    let ticket = Ticket::of(&state, &request.caller);
    let is_over = match &request.event {
        Event::After(call, _) => ticket.is_for(&call_key(&request.caller, &call.to_string())),
        // A subagent works on while the user is asked, and some agents announce several calls at once.
        Event::Before(_) => !request.caller.is_subagent && !ticket.is_new(),
        Event::Prompt { text: Some(_) } | Event::Stop | Event::SessionEnd => true,
        _ => false,
    };
    if is_over {
        ticket.remove();
    }
}

/// Does the job that a hook has written to `input`, and returns when its ask is over.
pub fn run(input: impl Read) -> Result<(), Failure> {
    let job: Job = serde_json::from_reader(input).map_err(io::Error::from)?;
    let context = Context::for_agent(&job.cwd, job.started_in.as_deref());
    let Some(state) = context.known_state()? else { return Ok(()) };
    let key = call_key(&job.caller, &job.call.to_string());
    let mut watcher = Watcher {
        ticket: Ticket::of(&state, &job.caller),
        key,
        began: Instant::now(),
        context,
        job,
    };
    let result = watcher.watch();
    if watcher.ticket.is_for(&watcher.key) {
        watcher.ticket.remove();
    }
    result
}

struct Watcher {
    job: Job,
    context: Context,
    key: String,
    ticket: Ticket,
    began: Instant,
}

impl Watcher {
    fn watch(&mut self) -> Result<(), Failure> {
        let mut activity = Activity::since(self.job.backed_up_at);
        let mut servers = Servers::watch(self.servers());
        let mut next_look = Instant::now() + TICK;
        let mut refreshes = 0;
        while refreshes < MAX_REFRESHES {
            thread::sleep(TICK);
            if !self.is_wanted() {
                break;
            }
            if Instant::now() < next_look {
                continue;
            }
            let look_began = Instant::now();
            if self.watch_new_targets() {
                activity.note_change();
            }
            if servers.have_changed() {
                activity.note_change();
            }
            activity.look(&self.job.paths, &self.context);
            next_look = Instant::now() + look_began.elapsed() * REST_FACTOR;
            if !activity.calls_for_a_refresh() {
                continue;
            }
            if self.has_command_started() {
                break;
            }
            activity.note_refresh();
            self.refresh()?;
            refreshes += 1;
        }
        Ok(())
    }

    /// Reads the call again, and returns whether it now takes a path that it did not.
    fn watch_new_targets(&mut self) -> bool {
        let plan = termaxa_parse::read(&self.job.call, &self.context.cwd, &self.context.machine());
        let mut new = targets_of(&plan);
        new.retain(|path| self.job.targets.binary_search(path).is_err());
        self.job.targets.extend_from_slice(&new);
        self.job.targets.sort_unstable();
        self.job.paths.extend_from_slice(&new);
        !new.is_empty()
    }

    fn is_wanted(&mut self) -> bool {
        let waited = self.began.elapsed();
        waited < LIFETIME && self.ticket.is_for(&self.key) && self.job.agent.is_alive(waited)
    }

    /// A target that has gone was most likely taken by the command. If the user deleted it instead,
    /// the copy that there is will do.
    fn has_command_started(&self) -> bool {
        self.job.doomed.iter().any(|path| path.symlink_metadata().is_err())
            || processes::is_any_running(&self.job.steps)
    }

    /// The job holds no password, so the servers are found by reading the call again.
    fn servers(&self) -> Vec<Server> {
        if !self.job.has_servers {
            return Vec::new();
        }
        let gate = Gate::new(&self.context, &self.job.call, &self.job.caller);
        judge_as_approved(&gate).impact.as_ref().map(local_servers).unwrap_or_default()
    }

    fn refresh(&self) -> Result<(), Failure> {
        let gate = Gate::new(&self.context, &self.job.call, &self.job.caller);
        let store = gate.open_store()?;
        // A glob or a dirty work tree may name other files by now, so the call is read again.
        let judgement = judge_as_approved(&gate);
        // A server that does not answer just now must not cost the backup its dump.
        if judgement.impact.as_ref().is_some_and(|impact| impact.dumps.len() < self.job.dumps) {
            return Ok(());
        }
        let Some(wait) = store.begin_refresh(&self.key, self.job.backup)? else { return Ok(()) };
        let Some(refresh) = gate.take_backup(&judgement, self.job.turn, None)? else {
            return Ok(());
        };
        // A copy that fell short, or that the command's start has cut across, is worse than the last.
        if refresh.covers_targets() && !processes::is_any_running(&self.job.steps) {
            Ok(wait.list(refresh.id)?)
        } else {
            Ok(wait.reject(refresh.id)?)
        }
    }
}

fn judge_as_approved(gate: &Gate<'_>) -> Judgement {
    gate.judge_given(|_, _| {
        let mut facts = Facts::default();
        facts.approved = true;
        facts
    })
}
