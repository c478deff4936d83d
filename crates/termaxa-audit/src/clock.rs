//! Wall-clock time, which may jump. Order always comes from the record, never from here.

use std::fmt;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

const MILLISECONDS_IN_A_DAY: u64 = 24 * 60 * 60 * 1000;

/// Milliseconds since 1970. Displays as UTC to the second: `2026-10-07T06:54:22Z`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Timestamp(pub u64);

impl Timestamp {
    /// The present.
    pub fn now() -> Self {
        SystemTime::now().into()
    }

    /// The date and time on the user's clock: `2026-10-07 08:54:22`.
    pub fn local(self) -> String {
        self.format("%Y-%m-%d %H:%M:%S", TimeZone::system())
    }

    /// The time of day on the user's clock: `08:54:22`.
    pub fn time_of_day(self) -> String {
        self.format("%H:%M:%S", TimeZone::system())
    }

    fn format(self, pattern: &str, zone: TimeZone) -> String {
        let instant = jiff::Timestamp::from_millisecond(self.0.cast_signed()).unwrap_or_default();
        instant.to_zoned_datetime(zone).strftime(pattern).to_string()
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
        f.write_str(&self.format("%Y-%m-%dT%H:%M:%SZ", TimeZone::UTC))
    }
}
