//! One event that reaches the gate through several hook entries is worked on once.
//!
//! The first hook to arrive holds a lock while it works, and leaves its answer. The others wait for
//! that and take it over. If the first one dies, the next finds no answer and does the work itself.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::At;
use crate::{Home, Result, Timestamp, disk};

/// An agent starts the hooks of one event together, or each as the one before it ends.
const VALID_FOR: Duration = Duration::from_millis(1500);

/// The right to answer one event. Other hooks of that event wait until it is dropped.
pub struct AnswerSlot {
    file: File,
    event: String,
}

#[derive(Serialize, Deserialize)]
struct StoredAnswer<T> {
    event: String,
    at: Timestamp,
    answer: T,
}

impl Home {
    /// Waits until no other hook is working on the event that `key` names.
    pub fn answer_slot(&self, key: &[u8]) -> Result<AnswerSlot> {
        let event = blake3::hash(key).to_hex().to_string();
        // Events share 256 files, which therefore never need clearing away.
        let path = self.path().join("answers").join(&event[..2]);
        let file = disk::create(&path, File::options().read(true).write(true))?;
        file.lock().at(&path)?;
        Ok(AnswerSlot { file, event })
    }
}

impl AnswerSlot {
    /// What another hook has just answered to this event.
    pub fn first_answer<T: DeserializeOwned>(&mut self) -> Option<T> {
        let mut text = String::new();
        self.file.read_to_string(&mut text).ok()?;
        let stored: StoredAnswer<T> = serde_json::from_str(text.lines().next()?).ok()?;
        let is_fresh = stored.event == self.event && stored.at.is_near(Timestamp::now(), VALID_FOR);
        if is_fresh { Some(stored.answer) } else { None }
    }

    /// Leaves `answer` for the event's other hooks.
    pub fn leave<T: Serialize>(mut self, answer: &T) -> io::Result<()> {
        let stored = StoredAnswer { event: self.event, at: Timestamp::now(), answer };
        let mut line = serde_json::to_vec(&stored)?;
        line.push(b'\n');
        // Only the first line is read. Emptying the file first would make ext4 flush it on closing.
        self.file.rewind()?;
        self.file.write_all(&line)
    }
}
