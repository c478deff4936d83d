//! The verdicts that differ from a baseline policy's, by the rules that are responsible.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use termaxa_parse::Action;

use super::summary::Example;
use crate::agents::transcript::Sighting;

/// The most moved calls that are named. All are counted.
const NAMED_LIMIT: usize = 1000;

/// How the verdict on a call differs from the baseline's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Shift {
    /// The baseline's verdict.
    pub from: Action,
    /// This policy's.
    pub to: Action,
    /// The baseline's rule for the effect that moved, unless its default decided.
    pub from_rule: Option<String>,
    /// This policy's.
    pub to_rule: Option<String>,
}

/// A call whose verdict differs from the baseline's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Move {
    /// How.
    #[serde(flatten)]
    pub shift: Shift,
    /// The step that moved, redacted. It may be far into the command, or in a script.
    pub step: String,
    /// The call.
    #[serde(flatten)]
    pub example: Example,
}

/// The calls that moved between the same two rules.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MoveGroup {
    /// How many.
    pub count: u64,
    /// The first of them.
    #[serde(flatten)]
    pub first: Move,
}

/// All the moves of a replay.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Moves {
    /// How many there are, by `from -> to`.
    #[serde(rename = "moved")]
    pub counts: BTreeMap<String, u64>,
    #[serde(rename = "moves")]
    first: Vec<Move>,
    #[serde(rename = "moved_by_rule", serialize_with = "serialize_ranked")]
    groups: BTreeMap<Shift, MoveGroup>,
}

impl Moves {
    pub(super) fn add(&mut self, sighting: &Sighting, shift: Shift, step: String) {
        *self.counts.entry(format!("{} -> {}", shift.from, shift.to)).or_default() += 1;
        let moved = Move { shift: shift.clone(), step, example: Example::of(sighting) };
        if self.first.len() < NAMED_LIMIT {
            self.first.push(moved.clone());
        }
        self.groups.entry(shift).or_insert(MoveGroup { count: 0, first: moved }).count += 1;
    }

    /// The groups, with those that got laxer first, and then the largest.
    pub fn groups(&self) -> Vec<&MoveGroup> {
        ranked(&self.groups)
    }

    /// How many calls got a laxer verdict.
    pub fn loosened(&self) -> u64 {
        let groups = self.groups.values();
        groups.filter(|group| group.first.shift.is_looser()).map(|group| group.count).sum()
    }
}

impl Shift {
    /// Whether the call now gets a laxer verdict.
    pub fn is_looser(&self) -> bool {
        self.to < self.from
    }
}

/// Such as ``deny by the rule `rm-rf` -> ask by default``.
impl std::fmt::Display for Shift {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let before = decider(self.from_rule.as_deref());
        let after = decider(self.to_rule.as_deref());
        write!(f, "{} by {before} -> {} by {after}", self.from, self.to)
    }
}

fn decider(rule: Option<&str>) -> String {
    match rule {
        Some(rule) => format!("the rule `{rule}`"),
        None => "default".to_owned(),
    }
}

fn ranked(groups: &BTreeMap<Shift, MoveGroup>) -> Vec<&MoveGroup> {
    let mut groups: Vec<_> = groups.values().collect();
    groups.sort_by_key(|group| Reverse((group.first.shift.is_looser(), group.count)));
    groups
}

fn serialize_ranked<S: Serializer>(
    groups: &BTreeMap<Shift, MoveGroup>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    ranked(groups).serialize(serializer)
}
