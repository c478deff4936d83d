//! Finds the few rules of a long file that could match a text, so that checking every rule does not
//! mean comparing it with every other.

use std::collections::{BTreeSet, HashMap};

use crate::PolicyFile;
use crate::pattern::{self, Case};

/// The positions of one file's rules.
pub(super) struct RuleIndex {
    /// Those that match only a text which starts with the key.
    by_start: HashMap<String, Vec<usize>>,
    /// The lengths of those keys.
    lengths: BTreeSet<usize>,
    others: Vec<usize>,
}

impl RuleIndex {
    pub(super) fn of(file: &PolicyFile) -> Self {
        let mut index =
            Self { by_start: HashMap::new(), lengths: BTreeSet::new(), others: Vec::new() };
        for (position, rule) in file.rules().enumerate() {
            // A rule that also has a `match_path` can match whatever the text is.
            let (Some(pattern), None) = (&rule.text, &rule.path) else {
                index.others.push(position);
                continue;
            };
            let mut start = pattern::normalise(pattern, Case::Ignored);
            // The texts that are looked up have had their options left out.
            for end in ["*", " -"] {
                start.truncate(start.find(end).unwrap_or(start.len()));
            }
            index.lengths.insert(start.len());
            index.by_start.entry(start).or_default().push(position);
        }
        index
    }

    /// The positions, in order, of the rules that may match one of `texts` or look at no text.
    pub(super) fn rules_for<'a>(&self, texts: impl IntoIterator<Item = &'a String>) -> Vec<usize> {
        let mut positions = self.others.clone();
        for text in texts {
            let text = pattern::normalise(text, Case::Ignored);
            for start in self.lengths.iter().filter_map(|length| text.get(..*length)) {
                positions.extend(self.by_start.get(start).into_iter().flatten());
            }
        }
        positions.sort_unstable();
        positions.dedup();
        positions
    }
}
