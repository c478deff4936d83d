//! How the record ends, kept aside so that an append need not read it and a cut tail shows.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::VerdictCounts;
use crate::call::Arrival;
use crate::error::{At, Error, Result};
use crate::{Decision, Record, Source, Timestamp, disk};

/// The head is overwritten in place, padded to this size, in one write within one page.
const SIZE: usize = 4096;
/// How many calls can come between the two arrivals of one.
const RECENT_LIMIT: usize = 16;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Head {
    /// The record's length in bytes.
    pub(super) length: u64,
    /// The hash of its last line.
    pub(super) hash: Option<String>,
    /// When a lost head was rebuilt from the record, which may have been cut by then.
    pub(super) rebuilt: Option<Timestamp>,
    /// The digest of the session of the latest verdict that had one.
    pub(super) session: Option<u64>,
    /// The tally of the latest day.
    pub(super) today: VerdictCounts,
    /// The latest events from agents, oldest first, for recognising one that arrives twice.
    recent: Vec<(Source, Decision, Arrival)>,
}

impl Head {
    /// `None` if it is empty or damaged.
    pub(super) fn read(mut file: &File, path: &Path) -> Result<Option<Self>> {
        let mut bytes = [0; SIZE];
        let length = file.read(&mut bytes).at(path)?;
        match disk::decode(path, bytes[..length].trim_ascii_end()) {
            Ok(head) => Ok(Some(head)),
            Err(Error::Damaged { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub(super) fn write(&self, mut file: &File) -> io::Result<()> {
        let mut bytes = disk::encode(self)?;
        bytes.resize(SIZE, b' ');
        file.rewind()?;
        file.write_all(&bytes)
    }

    /// Whether this event has just arrived through another of the agent's configuration files.
    pub(super) fn is_duplicate(&self, record: &Record, arrival: &Arrival) -> bool {
        // Only the command's latest event counts: once it has run, the same command is a new call.
        let latest = self.recent.iter().rfind(|(_, _, earlier)| arrival.may_be_same_call(earlier));
        let Some((source, decision, earlier)) = latest else {
            return false;
        };
        *source == record.source && *decision == record.decision && arrival.is_duplicate_of(earlier)
    }

    /// Remembers an event that came through a hook. No other can arrive twice.
    pub(super) fn note_arrival(&mut self, record: &Record, arrival: Arrival) {
        if matches!(record.source, Source::Hook | Source::Post | Source::Session) {
            let event = (record.source, record.decision, arrival);
            disk::push_bounded(&mut self.recent, event, RECENT_LIMIT);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_head_fits_its_page() {
        let most = u64::MAX;
        let arrival = Arrival {
            session: most,
            command: most,
            id: Some(most),
            delivery: Some(most),
            at: Timestamp(most),
        };
        let head = Head {
            length: most,
            hash: Some("f".repeat(64)),
            rebuilt: Some(arrival.at),
            session: Some(most),
            today: VerdictCounts {
                day: most,
                allow: most,
                ask: most,
                deny: most,
                backups: most,
                trips: most,
            },
            recent: vec![(Source::Session, Decision::Unrecognised, arrival); RECENT_LIMIT],
        };
        assert!(disk::encode(&head).unwrap().len() <= SIZE);
    }
}
