//! Wall-clock time, which may jump. Order always comes from the record, never from here.

use std::fmt;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use time::OffsetDateTime;

const MILLISECONDS_IN_A_DAY: u64 = 24 * 60 * 60 * 1000;

/// Milliseconds since 1970. Displays as UTC to the second: `2026-10-07T06:54:22Z`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Timestamp(pub u64);

impl Timestamp {
    /// The present.
    pub fn now() -> Self {
        SystemTime::now().into()
    }

    /// How long after `earlier` this is: zero if the clock went back.
    pub(crate) fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0))
    }

    /// Whether the two are within `span` either way, so that a clock set back extends no permission.
    pub(crate) fn is_near(self, other: Self, span: Duration) -> bool {
        Duration::from_millis(self.0.abs_diff(other.0)) <= span
    }

    /// The UTC day, counted from 1970.
    pub(crate) fn day(self) -> u64 {
        self.0 / MILLISECONDS_IN_A_DAY
    }
}

impl From<SystemTime> for Timestamp {
    fn from(time: SystemTime) -> Self {
        let elapsed = time.duration_since(UNIX_EPOCH).unwrap_or_default();
        Self(elapsed.as_millis().try_into().unwrap_or(u64::MAX))
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = OffsetDateTime::from_unix_timestamp((self.0 / 1000).cast_signed())
            .unwrap_or(OffsetDateTime::UNIX_EPOCH);
        let (hour, minute, second) = time.to_hms();
        write!(f, "{}T{hour:02}:{minute:02}:{second:02}Z", time.date())
    }
}
