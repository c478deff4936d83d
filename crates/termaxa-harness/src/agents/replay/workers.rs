//! Judging sessions side by side, and handing the results back in order.
//!
//! One thread reads the transcripts and sends their calls in batches to the workers. For each batch
//! it also tells the calling thread which worker got it, and that is the order in which the
//! results are collected. Every channel is bounded, and so is the memory.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::{io, mem, thread};

use termaxa_parse::{Call, Plan};

use super::world::SessionWorld;
use crate::agents::transcript::{self, Found, Session, Sighting, Transcript, Unread};

/// Past this, one reader cannot keep the workers busy.
const WORKER_LIMIT: usize = 4;
const BATCH_ITEMS: usize = 64;
const BATCH_BYTES: usize = 128 << 10;
/// How many batches may wait for one worker.
const QUEUE_LENGTH: usize = 32;
/// Reading a command recurses as deeply as the command nests.
const STACK_BYTES: usize = 16 << 20;
/// How many calls are remembered, to recognise them in a forked session.
const SEEN_LIMIT: usize = 1 << 20;

/// What a replay comes across.
#[derive(Debug)]
#[non_exhaustive]
pub enum Replayed<T> {
    /// A call, and what the judge made of it.
    Call(Sighting, T),
    /// Something that could not be read.
    Unread(Unread),
    /// This many more bytes of the transcripts are done with.
    Progress(u64),
}

/// Reads every call of `transcripts`, has `judge` look at each plan, and hands `visit` the results
/// in order. Sessions are judged side by side. Fails only if a thread cannot be started.
pub fn replay<T: Send>(
    transcripts: &[Transcript],
    judge: impl Fn(&Plan) -> T + Sync,
    mut visit: impl FnMut(Replayed<T>),
) -> io::Result<()> {
    let worker_count = thread::available_parallelism().map_or(1, usize::from).min(WORKER_LIMIT);
    let judge = &judge;
    thread::scope(|scope| {
        let mut batch_senders = Vec::new();
        let mut result_receivers = Vec::new();
        for _ in 0..worker_count {
            let (batch_sender, batches) = sync_channel(QUEUE_LENGTH);
            let (result_sender, results) = sync_channel(QUEUE_LENGTH);
            thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, move || work(&batches, &result_sender, judge))?;
            batch_senders.push(batch_sender);
            result_receivers.push(results);
        }

        // This has room for every batch and every result that can be waiting.
        let (order_sender, order) = sync_channel(2 * QUEUE_LENGTH * worker_count);
        let dispatcher = Dispatcher::new(batch_senders, order_sender);
        thread::Builder::new().spawn_scoped(scope, move || dispatcher.run(transcripts))?;

        for worker in order {
            // Only a worker that has panicked sends nothing, and the scope passes its panic on.
            for result in result_receivers[worker].recv().unwrap_or_default() {
                visit(result);
            }
        }
        Ok(())
    })
}

fn work<T>(
    batches: &Receiver<Vec<Found>>,
    results: &SyncSender<Vec<Replayed<T>>>,
    judge: &impl Fn(&Plan) -> T,
) {
    let mut world = None;
    for batch in batches {
        let mut replayed = Vec::with_capacity(batch.len());
        for found in batch {
            replayed.push(match found {
                Found::Call(sighting) => {
                    let plan = world_for(&sighting.session, &mut world).play(&sighting);
                    // A forked session goes on from what its parent did, so its world takes that in.
                    if sighting.is_repeat {
                        continue;
                    }
                    Replayed::Call(sighting, judge(&plan))
                }
                Found::Unread(unread) => Replayed::Unread(unread),
                Found::Progress(bytes) => Replayed::Progress(bytes),
            });
        }
        let Ok(()) = results.send(replayed) else { return };
    }
}

/// The `current` world if it is that of `session`, and otherwise a new one in its place.
fn world_for<'a>(
    session: &Arc<Session>,
    current: &'a mut Option<SessionWorld>,
) -> &'a mut SessionWorld {
    if current.as_ref().is_some_and(|world| !world.belongs_to(session)) {
        *current = None;
    }
    current.get_or_insert_with(|| SessionWorld::new(session))
}

/// Reads the transcripts. All of a session goes to one worker, which holds its world.
struct Dispatcher {
    workers: Vec<SyncSender<Vec<Found>>>,
    order: SyncSender<usize>,
    /// The worker that gets the batch being filled.
    worker: usize,
    batch: Vec<Found>,
    batch_bytes: usize,
    session: Option<Arc<Session>>,
    /// Digests of the calls so far.
    seen: HashSet<u64>,
}

impl Dispatcher {
    fn new(workers: Vec<SyncSender<Vec<Found>>>, order: SyncSender<usize>) -> Self {
        Self {
            workers,
            order,
            worker: 0,
            batch: Vec::new(),
            batch_bytes: 0,
            session: None,
            seen: HashSet::new(),
        }
    }

    fn run(mut self, transcripts: &[Transcript]) {
        for transcript in transcripts {
            let mut bytes_left = transcript.bytes;
            transcript::read(transcript, &mut |found| {
                if let Found::Progress(bytes) = found {
                    bytes_left = bytes_left.saturating_sub(bytes);
                }
                self.add(found);
            });
            self.add(Found::Progress(bytes_left));
        }
        self.send_batch();
    }

    fn add(&mut self, mut found: Found) {
        if let Found::Call(sighting) = &mut found {
            sighting.is_repeat = self.has_seen(sighting);
            if self.may_change_worker(&sighting.session) {
                self.send_batch();
                self.worker = (self.worker + 1) % self.workers.len();
                self.session = Some(Arc::clone(&sighting.session));
            }
            self.batch_bytes += text_bytes(sighting);
        }
        self.batch.push(found);
        if self.batch.len() >= BATCH_ITEMS || self.batch_bytes >= BATCH_BYTES {
            self.send_batch();
        }
    }

    /// Notes a call, and says whether a session that this one was forked or resumed from had it.
    fn has_seen(&mut self, sighting: &Sighting) -> bool {
        let Some(id) = &sighting.id else { return false };
        // Some agents number the calls of each session from one, so the id alone says too little.
        let mut hasher = DefaultHasher::new();
        (id, sighting.call.to_string(), &sighting.cwd, sighting.at).hash(&mut hasher);
        let digest = hasher.finish();
        if self.seen.len() < SEEN_LIMIT {
            !self.seen.insert(digest)
        } else {
            self.seen.contains(&digest)
        }
    }

    fn may_change_worker(&self, session: &Arc<Session>) -> bool {
        let is_same_session = self.session.as_ref().is_some_and(|last| Arc::ptr_eq(last, session));
        // The commands of a plain list stand alone, so any worker can take its next batch.
        let is_plain_list = session.agent.is_none();
        !is_same_session || (is_plain_list && self.batch.is_empty())
    }

    fn send_batch(&mut self) {
        let batch = mem::take(&mut self.batch);
        self.batch_bytes = 0;
        if batch.is_empty() {
            return;
        }
        // A send fails only after a panic at the other end, which the scope passes on.
        let Ok(()) = self.order.send(self.worker) else { return };
        _ = self.workers[self.worker].send(batch);
    }
}

/// The size of those parts of a sighting that can be large.
fn text_bytes(sighting: &Sighting) -> usize {
    let call_bytes = match &sighting.call {
        Call::Shell { command, .. } => command.len(),
        Call::Patch { text } => text.len(),
        Call::Tool(tool) => tool.to_string().len(),
        _ => 0,
    };
    call_bytes + sighting.written.as_ref().map_or(0, String::len)
}
