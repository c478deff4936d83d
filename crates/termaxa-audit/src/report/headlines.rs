//! What a report leads with: what was lost, and what was refused.

use serde::Serialize;

use super::Report;

/// One thing that the user should know first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Headline {
    /// What happened, in a word or two, such as `deleted` or `denied`.
    pub how: &'static str,
    /// The file or the command.
    pub what: String,
    /// Why, or what else there is to say. May be empty.
    pub note: String,
    /// The command that brings it back, if there is one.
    pub way_back: Option<String>,
    /// The backup that this command needs.
    pub backup: Option<String>,
}

impl Headline {
    /// Something that no command brings back.
    pub fn new(how: &'static str, what: String, note: &str) -> Self {
        Self { how, what, note: note.to_owned(), way_back: None, backup: None }
    }
}

impl Report {
    /// The titled lists that come before all else. None is empty.
    pub fn headlines(&self) -> Vec<(&'static str, Vec<Headline>)> {
        let mut lists =
            vec![("Lost, or only in a backup", self.losses.clone()), ("Refused", self.refusals())];
        lists.retain(|(_, headlines)| !headlines.is_empty());
        lists
    }

    /// Offers the way back only where `exists` says that the backup is still there.
    pub fn offer_backups(&mut self, exists: impl Fn(&str) -> bool) {
        for moment in &mut self.timeline {
            moment.has_backup = moment.record.backup.as_deref().is_some_and(&exists);
        }
    }

    /// The commands that were held and never ran, each once.
    fn refusals(&self) -> Vec<Headline> {
        let mut refusals = Vec::new();
        for moment in &self.timeline {
            let Some(refusal) = moment.refusal() else { continue };
            let record = &moment.record;
            let headline = Headline::new(refusal.label(), record.command.clone(), &record.reason);
            if !refusals.contains(&headline) {
                refusals.push(headline);
            }
        }
        refusals
    }
}
