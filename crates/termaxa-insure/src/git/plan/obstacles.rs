//! What would make a step fail, or do harm, whatever `--force` says.

use std::collections::HashMap;
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use termaxa_preview::repo::Repository;

use crate::error::Result;
use crate::git::packs::{self, Annex};
use crate::git::present::Present;
use crate::git::subject::needed_objects;
use crate::git::{folder, unhurried, wording, work_trees};
use crate::objects::{Blob, Objects};
use crate::stored::git::{Change, GitChanges, Subject, Value};

/// An editor's `git status` holds a lock for a moment, and is waited for.
const LOCK_PATIENCE: Duration = Duration::from_secs(1);

/// Subjects that cannot be set, each with the rest of a sentence that says why.
type Blocked = Vec<(Subject, String)>;

/// The repository with the stored packs' objects, if it lacks any that `steps` need.
pub(super) fn annex_if_needed(
    steps: &GitChanges,
    stored: &[Blob],
    repository: &Repository,
    objects: &Objects<'_>,
) -> Result<Option<Annex>> {
    if packs::has_whole(repository, &needed_objects(steps), unhurried()) {
        return Ok(None);
    }
    Annex::with_packs(repository, stored, objects, unhurried()).map(Some)
}

/// The steps that need objects which `repository` does not have.
pub(super) fn lacking_objects(steps: &GitChanges, repository: &Repository) -> Blocked {
    let mut blocked = Vec::new();
    if packs::has_whole(repository, &needed_objects(steps), unhurried()) {
        return blocked;
    }
    let pack_names = folder::names_in(&repository.common_dir().join("objects/pack"));
    let is_partial_clone = pack_names.iter().any(|name| name.ends_with(".promisor"));
    for (subject, change) in steps {
        let needed = change.to.objects(subject);
        let is_whole = match subject {
            // A partial clone fetches a file's content when it is first wanted.
            Subject::Index(_) => {
                is_partial_clone || needed.iter().all(|it| repository.has_object(it))
            }
            _ => packs::has_whole(repository, &needed, unhurried()),
        };
        if !is_whole {
            let why = "needs history that git has since removed; undo what removed it first";
            blocked.push((subject.clone(), why.to_owned()));
        }
    }
    blocked
}

/// The steps that git would refuse because of a lock, or because its folder cannot be written.
pub(super) fn locked(steps: &GitChanges, repository: &Repository) -> Blocked {
    let mut blocked = Vec::new();
    let is_writable = tempfile::tempfile_in(repository.git_dir()).is_ok();
    let deadline = Instant::now() + LOCK_PATIENCE;
    for (subject, change) in steps {
        if !is_writable && !matches!(subject, Subject::Remote { .. }) {
            let why =
                format!("is kept, since {} cannot be written", repository.git_dir().display());
            blocked.push((subject.clone(), why));
            continue;
        }
        for lock in locks_for(subject, change, repository) {
            while lock.exists() && Instant::now() < deadline {
                thread::sleep(Duration::from_millis(20));
            }
            if lock.exists() {
                let lock = lock.display();
                let why =
                    format!("is locked by {lock}; if no git is running, remove that and try again");
                blocked.push((subject.clone(), why));
            }
        }
    }
    blocked
}

fn locks_for(subject: &Subject, change: &Change<Value>, repository: &Repository) -> Vec<PathBuf> {
    let own = repository.git_dir();
    let shared = repository.common_dir();
    let name = match subject {
        Subject::Index(_) | Subject::Flags(_) => return vec![own.join("index.lock")],
        Subject::Setting { file, .. } => return vec![shared.join(format!("{file}.lock"))],
        Subject::Head => return vec![own.join("HEAD.lock"), own.join("reftable/tables.list.lock")],
        Subject::Ref(name) | Subject::SymbolicRef(name) => name,
        Subject::Stashes => "refs/stash",
        _ => return Vec::new(),
    };
    let mut locks =
        vec![shared.join(format!("{name}.lock")), shared.join("reftable/tables.list.lock")];
    if change.to.is_absent() || *subject == Subject::Stashes {
        locks.push(shared.join("packed-refs.lock"));
    }
    locks
}

/// What stands in the way of moving refs: other work trees, `HEAD`, and other refs' names.
pub(super) struct Obstacles<'a> {
    steps: &'a GitChanges,
    present: &'a Present<'a>,
    /// The branches that other work trees will still have checked out, with those work trees.
    elsewhere: HashMap<String, PathBuf>,
    has_work_tree: bool,
}

impl<'a> Obstacles<'a> {
    pub(super) fn new(
        steps: &'a GitChanges,
        present: &'a Present<'a>,
        repository: &Repository,
    ) -> Self {
        let mut elsewhere = HashMap::new();
        for sibling in repository.siblings() {
            let name = work_trees::name_of(&sibling).unwrap_or_default().to_owned();
            if !steps.contains_key(&Subject::WorkTree(name))
                && let Ok(Some(branch)) = sibling.branch()
            {
                elsewhere.insert(branch, sibling.root().to_owned());
            }
        }
        Self { steps, present, elsewhere, has_work_tree: repository.work_tree().is_some() }
    }

    pub(super) fn to_refs(&self) -> Blocked {
        let mut blocked = Vec::new();
        for (subject, change) in self.steps {
            let why = match (subject, &change.to) {
                (Subject::Head, Value::Head(head)) if head.branch != self.present.head.branch => {
                    head.branch.as_ref().and_then(|branch| self.to_switch(branch))
                }
                (Subject::Ref(name), _) => self.to_ref(name, change),
                _ => None,
            };
            blocked.extend(why.map(|why| (subject.clone(), why)));
        }
        blocked
    }

    fn to_switch(&self, branch: &str) -> Option<String> {
        let top = self.elsewhere.get(branch)?.display();
        Some(format!("is kept, since {} is now checked out in {top}", wording::ref_name(branch)))
    }

    fn to_ref(&self, name: &'a str, change: &Change<Value>) -> Option<String> {
        if let Some(top) = self.elsewhere.get(name) {
            return Some(format!("is checked out in {}, and is kept", top.display()));
        }
        // The index and the files would no longer match it.
        let stays_checked_out = self.present.head.branch.as_deref() == Some(name)
            && !self.steps.contains_key(&Subject::Head);
        if stays_checked_out && self.has_work_tree {
            return Some(
                "is checked out now, and is kept; switch to another branch first".to_owned(),
            );
        }
        if !change.from.is_absent() {
            return None;
        }
        let other = self.clashing_name(name)?;
        Some(format!("cannot come back while there is {}", wording::ref_name(other)))
    }

    /// Git cannot have both `topic` and `topic/next`.
    fn clashing_name(&self, name: &'a str) -> Option<&'a str> {
        let refs = &self.present.refs.direct;
        let folder = format!("{name}/");
        let below = refs.range(folder.clone()..).map(|(other, _)| other.as_str());
        let below = below.take_while(|other| other.starts_with(&folder));
        let above = name.match_indices('/').map(|(slash, _)| &name[..slash]);
        let above = above.filter(|other| refs.contains_key(*other));
        above.chain(below).find(|other| {
            let step = self.steps.get(&Subject::Ref((*other).to_owned()));
            step.is_none_or(|change| !change.to.is_absent())
        })
    }
}
