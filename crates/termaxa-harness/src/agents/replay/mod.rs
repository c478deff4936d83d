//! Judges what agents have already done. Nothing is executed, and nothing is written.
//!
//! Each call is read in a world that is built from its transcript alone, so the results are the
//! same on any machine. The caller supplies the judging, and gets the results in transcript order.

mod check;
mod junit;
mod suggest;
mod summary;
mod world;

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::{io, thread};

pub use check::Check;
pub use suggest::Suggestion;
pub use summary::{Cause, Counts, Example, Finding, Move, Summary};
use termaxa_parse::Plan;

use crate::agents::transcript::{self, Found, Session, Sighting, Transcript, Unread};
use world::Recollection;

/// Past this, one reader cannot keep the judges busy.
const MOST_JUDGES: usize = 4;
const BATCH_ITEMS: usize = 64;
const BATCH_BYTES: usize = 128 << 10;
/// How many batches may wait for one judge. With the two above, this bounds memory.
const QUEUE: usize = 32;
/// Reading nests as deeply as the command does.
const STACK_BYTES: usize = 16 << 20;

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
    let count = thread::available_parallelism().map_or(1, usize::from).min(MOST_JUDGES);
    thread::scope(|scope| {
        let (mut inboxes, mut outboxes) = (Vec::new(), Vec::new());
        for _ in 0..count {
            let ((inbox, batches), (results, outbox)) = (sync_channel(QUEUE), sync_channel(QUEUE));
            let judge = &judge;
            thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, move || judge_batches(&batches, &results, judge))?;
            inboxes.push(inbox);
            outboxes.push(outbox);
        }
        // The dealer announces which judge gets each batch, and results are collected in that order.
        let (announce, order) = sync_channel(2 * QUEUE * count);
        let dealer =
            Dealer { inboxes, announce, turn: 0, batch: Vec::new(), bytes: 0, session: None };
        thread::Builder::new().spawn_scoped(scope, move || dealer.deal(transcripts))?;
        for turn in order {
            outboxes[turn].recv().into_iter().flatten().for_each(&mut visit);
        }
        Ok(())
    })
}

fn judge_batches<T>(
    batches: &Receiver<Vec<Found>>,
    results: &SyncSender<Vec<Replayed<T>>>,
    judge: &impl Fn(&Plan) -> T,
) {
    let mut current: Option<Recollection> = None;
    let mut replay = |found| match found {
        Found::Call(sighting) => {
            current.take_if(|world| !world.is_of(&sighting.session));
            let world = current.get_or_insert_with(|| Recollection::of(&sighting.session));
            let plan = termaxa_parse::read(&sighting.call, &sighting.cwd, world);
            world.remember(&sighting, &plan);
            Replayed::Call(sighting, judge(&plan))
        }
        Found::Unread(unread) => Replayed::Unread(unread),
        Found::Progress(bytes) => Replayed::Progress(bytes),
    };
    _ = batches
        .iter()
        .try_for_each(|batch| results.send(batch.into_iter().map(&mut replay).collect()));
}

/// Reads the transcripts, and keeps each session with one judge, which holds its world.
struct Dealer {
    inboxes: Vec<SyncSender<Vec<Found>>>,
    announce: SyncSender<usize>,
    turn: usize,
    batch: Vec<Found>,
    bytes: usize,
    session: Option<Arc<Session>>,
}

impl Dealer {
    fn deal(mut self, transcripts: &[Transcript]) {
        for transcript in transcripts {
            let mut left = transcript.bytes;
            transcript::read(transcript, &mut |found| {
                if let Found::Progress(bytes) = found {
                    left = left.saturating_sub(bytes);
                }
                self.add(found);
            });
            self.add(Found::Progress(left));
        }
        self.send();
    }

    fn add(&mut self, found: Found) {
        if let Found::Call(Sighting { session, call, written, .. }) = &found {
            let is_same = self.session.as_ref().is_some_and(|known| Arc::ptr_eq(known, session));
            // The commands of a plain list stand alone, so any judge can take them.
            if !is_same || (session.agent.is_none() && self.batch.is_empty()) {
                self.send();
                self.turn = (self.turn + 1) % self.inboxes.len();
                self.session = Some(Arc::clone(session));
            }
            self.bytes += written.as_ref().map_or(0, String::len);
            if let termaxa_parse::Call::Shell { command: text, .. }
            | termaxa_parse::Call::Patch { text } = call
            {
                self.bytes += text.len();
            }
        }
        self.batch.push(found);
        if self.batch.len() >= BATCH_ITEMS || self.bytes >= BATCH_BYTES {
            self.send();
        }
    }

    /// A send fails only after a panic at the other end, which the scope passes on.
    fn send(&mut self) {
        self.bytes = 0;
        if !self.batch.is_empty() && self.announce.send(self.turn).is_ok() {
            _ = self.inboxes[self.turn].send(std::mem::take(&mut self.batch));
        }
        self.batch.clear();
    }
}
