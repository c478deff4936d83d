//! What happened, as the record tells it.
//!
//! `build` adds entries up into a [`Report`]. `headlines`, `turns` and `sections` lay it out once
//! for the terminal, `markdown` and `html`.

mod build;
mod headlines;
mod html;
mod markdown;
mod moment;
mod sections;
mod turns;

use std::collections::{BTreeMap, VecDeque};

use serde::Serialize;

pub use headlines::Headline;
pub use moment::Moment;
pub use sections::{ReportRow, ReportSection};
pub use turns::ReportTurn;

use crate::{Integrity, Source, Timestamp, VerdictCounts};

/// Which part of the record a report covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReportScope<'a> {
    /// The session that had the latest verdict, or everything if no agent has had a session.
    Latest,
    /// One session.
    Session(&'a str),
    /// The days that the rollup covers.
    Recent,
    /// Everything.
    All,
}

/// A summary of part of the record.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The session, if the report is of just one.
    pub session: Option<String>,
    /// The times of its first and last entries. `None` if it has none.
    pub period: Option<(Timestamp, Timestamp)>,
    /// Verdicts, backups and trips.
    pub totals: VerdictCounts,
    /// What became of the asks.
    pub asks: Asks,
    /// How many commands had a preview.
    pub previews: u64,
    /// How many backups were put back.
    pub restores: u64,
    /// Commands by destructive intent.
    pub intents: BTreeMap<String, u64>,
    /// What enforcement would have done, if anything was only observed.
    pub observed: Option<Observed>,
    /// Crossings by tripwire.
    pub tripwires: BTreeMap<String, u64>,
    /// Commands by agent.
    pub agents: BTreeMap<String, u64>,
    /// Commands by session.
    pub sessions: BTreeMap<String, u64>,
    /// Entries by source.
    pub sources: BTreeMap<Source, u64>,
    /// The commands that were denied most often, and how often.
    pub top_denied: Vec<(String, u64)>,
    /// The reasons for which the gate asked most often, and how often.
    pub top_asked: Vec<(String, u64)>,
    /// How many days [`rollup`](Self::rollup) covers.
    pub days: u32,
    /// The totals of the last days, over all sessions.
    pub rollup: VerdictCounts,
    /// What is gone, or is only in a backup now. The store knows this, so the caller fills it in.
    pub losses: Vec<Headline>,
    /// What happened, oldest first.
    pub timeline: VecDeque<Moment>,
    /// How many earlier moments the timeline leaves out.
    pub earlier: u64,
    /// What checking the chain found.
    pub integrity: Integrity,
}

/// What became of the asks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Asks {
    /// The command ran afterwards.
    pub approved: u64,
    /// A person told the gate no.
    pub declined: u64,
    /// The command was not seen to run. An agent does not tell the gate of a no.
    pub unanswered: u64,
    /// Observe mode let it run without asking.
    pub unenforced: u64,
}

/// What observe mode let through, and what stood behind it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Observed {
    /// Commands that enforcement would have asked about.
    pub would_ask: u64,
    /// Commands that enforcement would have denied.
    pub would_deny: u64,
    /// Of those, the ones of which a copy was taken first.
    pub insured: u64,
    /// The ones that were understood, where nothing could be copied.
    pub known_uninsured: u64,
    /// The ones whose consequences the gate could not read.
    pub unknown: u64,
    /// The sum of `known_uninsured` and `unknown`.
    pub ran_with_no_copy: u64,
    /// Commands that were denied even so.
    pub held: u64,
}
