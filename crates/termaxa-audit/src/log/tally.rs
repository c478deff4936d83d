//! Counts by day, so that a month's totals need no pass over the month.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Log;
use crate::error::{At, Result};
use crate::{Decision, Record, Timestamp, disk};

/// How many commands got each verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tally {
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

impl Tally {
    /// How many commands were judged.
    pub fn commands(&self) -> u64 {
        self.allow + self.ask + self.deny
    }

    pub(crate) fn count(&mut self, record: &Record) {
        self.trips += u64::from(record.decision == Decision::Tripped);
        if record.is_verdict() {
            self.allow += u64::from(record.decision == Decision::Allow);
            self.ask += u64::from(record.decision == Decision::Ask);
            self.deny += u64::from(record.decision == Decision::Deny);
            self.backups += u64::from(record.backup.is_some());
        }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            day: self.day,
            allow: self.allow + other.allow,
            ask: self.ask + other.ask,
            deny: self.deny + other.deny,
            backups: self.backups + other.backups,
            trips: self.trips + other.trips,
        }
    }
}

impl Log {
    fn days_file(&self) -> PathBuf {
        self.folder.join("days")
    }

    /// Counts `record` in `today`, after filing that away if the day has changed.
    pub(super) fn tally(&self, today: &mut Tally, record: &Record) -> Result<()> {
        if today.day != record.at.day() {
            let past = std::mem::replace(today, Tally { day: record.at.day(), ..Tally::default() });
            if past.commands() + past.trips > 0 {
                let path = self.days_file();
                let line = [b"\n", &*disk::encode(&past).at(&path)?].concat();
                disk::create(&path, File::options().append(true))?.write_all(&line).at(&path)?;
            }
        }
        today.count(record);
        Ok(())
    }

    /// The totals of today and the UTC days before it, `days` in all.
    pub fn last_days(&self, days: u32) -> Result<Tally> {
        let first = (Timestamp::now().day() + 1).saturating_sub(days.into());
        let path = self.days_file();
        let today = self.snapshot()?.head.map(|head| head.today);
        let filed = disk::if_present(fs::read(&path)).at(&path)?.unwrap_or_default();
        let past =
            filed.split(|&byte| byte == b'\n').filter_map(|line| disk::decode(&path, line).ok());
        let in_range = past.chain(today).filter(|tally: &Tally| tally.day >= first);
        Ok(in_range.fold(Tally { day: first, ..Tally::default() }, Tally::plus))
    }
}
