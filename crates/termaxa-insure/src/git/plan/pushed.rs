//! Noticing that a restore takes commits off a branch after they were pushed.

use termaxa_preview::repo::Repository;

use crate::git::subject::{BRANCHES, TRACKING};
use crate::git::wording;
use crate::stored::git::{GitChanges, Refs, Subject};

/// A remark for each such branch among `steps`. `repository` must have the commits that they name.
pub(super) fn remarks(
    steps: &GitChanges,
    refs: &Refs,
    repository: &Repository,
) -> Vec<(Option<Subject>, String)> {
    let mut remarks = Vec::new();
    for (subject, change) in steps {
        let Subject::Ref(name) = subject else { continue };
        let Some(branch) = name.strip_prefix(BRANCHES) else { continue };
        let Some(from) = change.from.target() else { continue };
        let Some(to) = change.to.target() else { continue };
        if is_pushed_back(name, steps) {
            continue;
        }
        let ending = format!("/{branch}");
        for (tracking, tip) in refs {
            let is_twin = tracking.starts_with(TRACKING) && tracking.ends_with(&ending);
            if is_twin && is_left_behind(tip, from, to, repository) {
                let tracking = wording::ref_name(tracking);
                let remark = format!("this moves {branch} behind what was pushed to {tracking}");
                remarks.push((Some(subject.clone()), remark));
            }
        }
    }
    remarks
}

fn is_pushed_back(branch: &str, steps: &GitChanges) -> bool {
    steps.keys().any(|subject| matches!(subject, Subject::Remote { name, .. } if name == branch))
}

/// Whether a branch that moves from `from` to `to` loses commits that `pushed` has.
fn is_left_behind(pushed: &str, from: &str, to: &str, repository: &Repository) -> bool {
    if pushed == to || repository.reaches(to, pushed) || repository.reaches(to, from) {
        return false;
    }
    pushed == from || repository.reaches(from, pushed) || repository.reaches(pushed, from)
}
