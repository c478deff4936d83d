//! The time that hooks expire backups by. A clock that is weeks ahead for an afternoon, as after a
//! flat battery or in a test of dates, must not cost anybody a backup.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::DAY;

/// A longer gap between two hooks may be a holiday, or may be a wrong clock.
const JUMP: Duration = DAY.saturating_mul(3);
/// A clock that has run on for this long after a jump is taken to be right.
const PROBATION: Duration = DAY.saturating_mul(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Clock {
    pub(super) last_seen: SystemTime,
    /// The latest time that is surely not in the future.
    pub(super) believed: SystemTime,
    /// Where a jump landed that is not believed yet.
    doubted_since: Option<SystemTime>,
}

impl Clock {
    pub(super) fn starting_at(time: SystemTime) -> Self {
        Self { last_seen: time, believed: time, doubted_since: None }
    }

    pub(super) fn is_in_doubt(&self) -> bool {
        self.doubted_since.is_some()
    }

    /// Takes in what the system's clock says.
    pub(super) fn observe(&mut self, now: SystemTime) {
        let gap = now.duration_since(self.last_seen).unwrap_or_default();
        if gap > JUMP {
            // Time has moved on from the last reading, so a project that is seldom used still ages.
            self.believed = self.last_seen;
            self.doubted_since = Some(now);
        } else if let Some(landed) = self.doubted_since {
            let has_run_on = now.duration_since(landed).is_ok_and(|since| since >= PROBATION);
            let has_come_back = now <= self.believed + JUMP;
            if has_run_on || has_come_back {
                self.doubted_since = None;
            } else {
                self.doubted_since = Some(landed.min(now));
            }
        }
        if self.doubted_since.is_none() {
            self.believed = now;
        }
        self.last_seen = now;
    }
}

#[cfg(test)]
mod tests {
    use std::time::UNIX_EPOCH;

    use super::*;

    #[test]
    fn a_jump_is_believed_only_once_time_has_gone_on_from_it() {
        let day = |number: u32| UNIX_EPOCH + (1000 + number) * DAY;
        for (readings, believed) in [
            (&[1, 2, 4][..], 4),
            (&[40], 0),
            (&[40, 41, 42], 0),
            (&[40, 41, 43], 43),
            (&[40, 1], 1),
            (&[400, 40], 0),
            (&[10, 20, 30], 20),
        ] {
            let mut clock = Clock::starting_at(day(0));
            for &reading in readings {
                clock.observe(day(reading));
            }
            assert_eq!(clock.believed, day(believed), "{readings:?}");
        }
    }
}
