//! Checking the chain.

use std::fmt;
use std::ops::ControlFlow;

use blake3::Hash;
use serde::Serialize;

use super::head::Head;
use super::line::{self, Link};
use super::{Entry, Log};
use crate::{Result, Timestamp};

/// After this many, further faults say nothing new.
const FAULT_LIMIT: usize = 20;

/// What a check of the chain found, in the part of the record that was read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Integrity {
    /// How many signed lines were checked.
    pub entries: u64,
    /// How many lines a crash or a full disk left half-written. They break nothing.
    pub torn: u64,
    /// What is wrong, in the record's order.
    pub faults: Vec<Fault>,
}

impl Integrity {
    /// Whether nothing is wrong.
    pub fn is_intact(&self) -> bool {
        self.faults.is_empty()
    }
}

/// A break in the chain. Lines are counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case", tag = "fault", content = "at")]
#[non_exhaustive]
pub enum Fault {
    /// This line does not match its hash.
    Edited(u64),
    /// This line has no hash.
    Unsigned(u64),
    /// This line does not follow the one before it.
    Gap(u64),
    /// The first line is not the one that the record began with.
    StartCut,
    /// The last line that was written is not there.
    EndCut,
    /// The head is missing, so a cut end would not show.
    HeadMissing,
    /// The head was missing at this time, so a cut before then would not show.
    HeadRebuilt(Timestamp),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Edited(line) => write!(f, "line {line} of the record was edited"),
            Self::Unsigned(line) => write!(f, "line {line} of the record has no hash"),
            Self::Gap(line) => {
                write!(f, "entries were removed or moved before line {line} of the record")
            }
            Self::StartCut => f.write_str("the record's first entries were removed"),
            Self::EndCut => f.write_str("the record's last entries were removed"),
            Self::HeadMissing => f.write_str("the record's head file is missing or damaged"),
            Self::HeadRebuilt(at) => write!(f, "the record's head file was found missing at {at}"),
        }
    }
}

/// Checks lines as they are read, in order.
pub(super) struct Checker {
    found: Integrity,
    lines: u64,
    /// What the next line should name as `prev`. Unknown in mid-record and after an unsigned line.
    expected: Option<Option<Hash>>,
    /// The head's hash, until a line has it.
    awaited: Option<Hash>,
}

impl Checker {
    pub(super) fn new(head: Option<&Head>, from_start: bool) -> Self {
        let awaited = head.and_then(|head| Hash::from_hex(head.hash.as_ref()?).ok());
        Self {
            found: Integrity::default(),
            lines: 0,
            expected: from_start.then_some(None),
            awaited,
        }
    }

    pub(super) fn check(&mut self, line: &[u8]) {
        self.lines += 1;
        let Some(link) = Link::of(line) else {
            if line::version(line).is_some() {
                self.fault(Fault::Unsigned(self.lines));
                self.expected = None;
            } else {
                self.found.torn += 1;
            }
            return;
        };
        if !link.holds {
            self.fault(Fault::Edited(self.lines));
        } else if self.expected.is_some_and(|expected| expected != link.prev) {
            self.fault(if self.found.entries == 0 {
                Fault::StartCut
            } else {
                Fault::Gap(self.lines)
            });
        }
        self.found.entries += 1;
        self.expected = Some(Some(link.hash));
        self.awaited.take_if(|awaited| *awaited == link.hash);
    }

    pub(super) fn finish(mut self, head: Option<&Head>) -> Integrity {
        let end_was_unsigned = self.lines > 0 && self.expected.is_none() && !self.found.is_intact();
        if self.awaited.is_some() && !end_was_unsigned {
            self.fault(Fault::EndCut);
        }
        match head {
            None if self.lines > 0 => self.fault(Fault::HeadMissing),
            Some(Head { rebuilt: Some(at), .. }) => self.fault(Fault::HeadRebuilt(*at)),
            _ => {}
        }
        self.found
    }

    fn fault(&mut self, fault: Fault) {
        if self.found.faults.len() < FAULT_LIMIT {
            self.found.faults.push(fault);
        }
    }
}

impl Log {
    /// Checks the whole chain, and its end against the head.
    pub fn verify(&self) -> Result<Integrity> {
        self.snapshot()?.check_from(0, |_| ())
    }

    /// Visits every entry, oldest first, and checks the chain on the way.
    pub fn scan(&self, mut visit: impl FnMut(Entry)) -> Result<Integrity> {
        self.snapshot()?.check_from(0, |line| Entry::parse(line).into_iter().for_each(&mut visit))
    }
}

impl super::read::Snapshot {
    /// Checks and visits the lines from `start` to the end.
    pub(super) fn check_from(&self, start: u64, mut visit: impl FnMut(&[u8])) -> Result<Integrity> {
        let mut checker = Checker::new(self.head.as_ref(), start == 0);
        self.forwards(start, |_, line| {
            checker.check(line);
            visit(line);
            ControlFlow::Continue(())
        })?;
        Ok(checker.finish(self.head.as_ref()))
    }
}
