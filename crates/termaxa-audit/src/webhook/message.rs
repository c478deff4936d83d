//! The words of an alert. Nothing in them can mention anybody, link or format.

use crate::text::{printable, shorten};
use crate::{Decision, Record};

/// The most that a message holds of any one text, and of the tripwires.
const TEXT_BYTES: usize = 400;
const TRIPWIRE_LIMIT: usize = 5;

/// A record, redacted and made inert, in the parts that chats mark up in their own ways.
pub(super) struct Message {
    pub(super) icon: &'static str,
    pub(super) verdict: String,
    /// Where it came from, and whether it was enforced.
    pub(super) source: String,
    pub(super) command: String,
    pub(super) reason: String,
    pub(super) directory: String,
    pub(super) tripwires: Vec<String>,
}

impl Message {
    pub(super) fn of(record: &Record) -> Self {
        let record = record.clone().redacted();
        let icon = match record.decision {
            Decision::Deny | Decision::Tripped => "🛑",
            Decision::Ask => "⚠️",
            _ => "✅",
        };
        let observed = if record.is_unenforced() { " (observed, not enforced)" } else { "" };
        let mut tripwires = Vec::new();
        for crossing in record.tripwires.iter().take(TRIPWIRE_LIMIT) {
            let subjects = crossing.subjects.join(", ");
            tripwires.push(inert_prose(&format!("tripwire {}: {subjects}", crossing.category)));
        }
        Self {
            icon,
            verdict: format!("termaxa {}", record.decision.name().to_uppercase()),
            source: format!("[{}]{observed}", record.source),
            command: inert_code(&record.command),
            reason: inert_prose(&record.reason),
            directory: inert_prose(&record.cwd),
            tripwires,
        }
    }
}

/// `text` for a code span. No two chats escape in the same way, so whatever one of them acts on is
/// swapped for a look-alike.
fn inert_code(text: &str) -> String {
    shorten(&printable(text), TEXT_BYTES)
        .replace('`', "ˋ")
        .replace('@', "＠")
        .replace('<', "‹")
        .replace('>', "›")
        // The zero-width space keeps a chat from linking a URL and fetching its preview.
        .replace("://", ":\u{200b}//")
}

/// Like [`inert_code`], for text outside a code span, where formatting is acted on too.
fn inert_prose(text: &str) -> String {
    inert_code(text)
        .replace('*', "∗")
        .replace('_', "ˍ")
        .replace('~', "∼")
        .replace('|', "¦")
        .replace('#', "＃")
        .replace('[', "［")
        .replace(']', "］")
}
