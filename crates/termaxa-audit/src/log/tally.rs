//! Counts by day, so that a month's totals need no pass over the month.
//!
//! The latest day's tally is in the head. Each earlier day is a line of the file `days`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Log;
use crate::error::{At, Result};
use crate::{Decision, Record, Timestamp, disk};

/// How many commands got each verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct VerdictCounts {
    /// The first UTC day that is counted, as days since 1970.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub(crate) day: u64,
    /// Commands allowed.
    pub allow: u64,
    /// Commands asked about.
    pub ask: u64,
    /// Commands denied.
    pub deny: u64,
    /// Commands that were insured first.
    pub backups: u64,
    /// Trips of the breaker.
    pub trips: u64,
}

fn is_zero(day: &u64) -> bool {
    *day == 0
}

impl VerdictCounts {
    /// How many commands were judged.
    pub fn commands(&self) -> u64 {
        self.allow + self.ask + self.deny
    }

    pub(crate) fn count(&mut self, record: &Record) {
        if record.decision == Decision::Tripped {
            self.trips += 1;
        }
        if !record.is_verdict() {
            return;
        }
        match record.decision {
            Decision::Allow => self.allow += 1,
            Decision::Ask => self.ask += 1,
            Decision::Deny => self.deny += 1,
            _ => {}
        }
        if record.backup.is_some() {
            self.backups += 1;
        }
    }

    fn starting_on(day: u64) -> Self {
        Self { day, ..Self::default() }
    }

    fn add(&mut self, other: &Self) {
        self.allow += other.allow;
        self.ask += other.ask;
        self.deny += other.deny;
        self.backups += other.backups;
        self.trips += other.trips;
    }
}

impl Log {
    /// The totals of today and the UTC days before it, `days` in all.
    pub(crate) fn last_days(&self, days: u32) -> Result<VerdictCounts> {
        let mut tallies = Vec::new();
        if let Some(head) = self.snapshot()?.head {
            tallies.push(head.today);
        }
        let path = self.days_file();
        for line in disk::read(&path)?.split(|&byte| byte == b'\n') {
            if let Ok(tally) = disk::decode(&path, line) {
                tallies.push(tally);
            }
        }

        let first_day = (Timestamp::now().day() + 1).saturating_sub(days.into());
        let mut total = VerdictCounts::starting_on(first_day);
        for tally in tallies.iter().filter(|tally| tally.day >= first_day) {
            total.add(tally);
        }
        Ok(total)
    }

    /// Counts `record` in `today`, after filing that away if the day has changed.
    pub(super) fn add_to_tally(&self, today: &mut VerdictCounts, record: &Record) -> Result<()> {
        if today.day != record.at.day() {
            self.file_away(today)?;
            *today = VerdictCounts::starting_on(record.at.day());
        }
        today.count(record);
        Ok(())
    }

    fn file_away(&self, tally: &VerdictCounts) -> Result<()> {
        if tally.commands() == 0 && tally.trips == 0 {
            return Ok(());
        }
        let path = self.days_file();
        // The newline goes in front, so that a line which a crash tore spoils no later one.
        let mut line = vec![b'\n'];
        line.extend(disk::encode(tally).at(&path)?);
        disk::append(&path, &line)
    }

    fn days_file(&self) -> PathBuf {
        self.folder.join("days")
    }
}
