//! Checking the chain.

use std::fmt;

use blake3::Hash;
use serde::Serialize;

use super::head::Head;
use super::signing::{self, Link};
use crate::Timestamp;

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
            Self::HeadRebuilt(at) => {
                write!(f, "the record's head file was found missing at {}", at.local())
            }
        }
    }
}

/// What the next line should name as the one before it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Expected {
    /// It is the record's first line.
    Nothing,
    Hash(Hash),
    /// We started in the middle of the record, or the line before had no hash.
    Unknown,
}

/// Checks lines as they are read, in order.
pub(super) struct Checker<'a> {
    head: Option<&'a Head>,
    found: Integrity,
    lines: u64,
    expected: Expected,
    /// The head's hash, until a line has it.
    awaited: Option<Hash>,
}

impl<'a> Checker<'a> {
    /// A checker for the lines from the offset `start` on.
    pub(super) fn new(head: Option<&'a Head>, start: u64) -> Self {
        let last_hash = head.and_then(|head| head.hash.as_ref());
        Self {
            head,
            found: Integrity::default(),
            lines: 0,
            expected: if start == 0 { Expected::Nothing } else { Expected::Unknown },
            awaited: last_hash.and_then(|hex| Hash::from_hex(hex).ok()),
        }
    }

    pub(super) fn check(&mut self, line: &[u8]) {
        self.lines += 1;
        if let Some(link) = Link::of(line) {
            self.check_link(link);
        } else if signing::is_whole(line) {
            self.report(Fault::Unsigned(self.lines));
            self.expected = Expected::Unknown;
        } else {
            self.found.torn += 1;
        }
    }

    fn check_link(&mut self, link: Link) {
        let follows = match self.expected {
            Expected::Nothing => link.prev.is_none(),
            Expected::Hash(hash) => link.prev == Some(hash),
            Expected::Unknown => true,
        };
        if !link.is_genuine {
            self.report(Fault::Edited(self.lines));
        } else if !follows && self.found.entries == 0 {
            self.report(Fault::StartCut);
        } else if !follows {
            self.report(Fault::Gap(self.lines));
        }
        self.found.entries += 1;
        self.expected = Expected::Hash(link.hash);
        if self.awaited == Some(link.hash) {
            self.awaited = None;
        }
    }

    pub(super) fn finish(mut self) -> Integrity {
        // A last line that has lost its hash has been reported already, and was not cut.
        let ends_unsigned = self.expected == Expected::Unknown && !self.found.is_intact();
        if self.awaited.is_some() && !ends_unsigned {
            self.report(Fault::EndCut);
        }
        match self.head {
            None if self.lines > 0 => self.report(Fault::HeadMissing),
            Some(Head { rebuilt: Some(at), .. }) => self.report(Fault::HeadRebuilt(*at)),
            _ => {}
        }
        self.found
    }

    fn report(&mut self, fault: Fault) {
        if self.found.faults.len() < FAULT_LIMIT {
            self.found.faults.push(fault);
        }
    }
}
