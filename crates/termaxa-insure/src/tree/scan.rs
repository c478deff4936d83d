//! A scan, from the paths that are asked for to the roots of a snapshot.

use std::path::PathBuf;
use std::time::SystemTime;

use termaxa_preview::Budget;

use super::admit::Allowance;
use super::draft::{Directory, Draft};
use super::read::{Progress, Reader};
use super::shortlists::Shortlists;
use super::survey::Survey;
use super::targets::Targets;
use crate::error::Result;
use crate::objects::Writer;
use crate::stored::{Body, Entries, Listing, Node, Reach, Root, StoredPath, Totals};
use crate::{Store, parallel};

/// One path to save.
pub(crate) struct Request {
    pub(crate) path: PathBuf,
    pub(crate) reach: Reach,
    /// What an earlier snapshot had there. Whatever has the same stat is not read again.
    pub(crate) previous: Option<Node>,
    /// Whether the repository's index and exclusions are as they were for `previous`.
    pub(crate) same_rules: bool,
}

/// The terms of a scan.
pub(crate) struct Scan<'a> {
    pub(crate) store: &'a Store,
    pub(crate) writer: &'a Writer<'a>,
    /// Without one, only the disk is a limit.
    pub(crate) budget: Option<&'a Budget>,
    pub(crate) targets: Targets<'a>,
    /// Whether the backup of the turn's first call follows at once.
    pub(crate) opens_a_turn: bool,
    pub(crate) progress: &'a (dyn Fn(Progress) + Sync),
}

impl Request {
    /// A request for the entry at `path` alone.
    pub(crate) fn entry(path: PathBuf, previous: Option<Node>) -> Self {
        Self { previous, ..Self::new(path, Reach::Entry) }
    }

    /// A request to read everything at `path`.
    pub(crate) fn new(path: PathBuf, reach: Reach) -> Self {
        Self { path, reach, previous: None, same_rules: false }
    }
}

impl<'a> Scan<'a> {
    pub(crate) fn new(
        store: &'a Store,
        writer: &'a Writer<'a>,
        budget: Option<&'a Budget>,
    ) -> Self {
        Self {
            store,
            writer,
            budget,
            targets: Targets::default(),
            opens_a_turn: false,
            progress: &|_| {},
        }
    }

    /// Runs `work` with threads to spare, if these requests could use them.
    pub(crate) fn pooled<T: Send>(requests: &[Request], work: impl FnOnce() -> T + Send) -> T {
        let is_worthwhile = requests.len() > 256
            || requests
                .iter()
                .any(|request| request.reach != Reach::Entry && request.path.is_dir());
        parallel::pooled(is_worthwhile, work)
    }

    /// A root for each request, and then one for each target that those would pass over.
    pub(crate) fn run(&self, requests: &[Request]) -> Result<Vec<Root>> {
        if let Some(remote) = &self.store.remote {
            let extra = self.targets.passed_over(requests, |path| remote.is_rebuildable(path));
            return remote.scan(self, requests.iter().chain(&extra));
        }
        let layout = self.store.layout();
        let survey = Survey {
            objects: self.writer.objects(),
            layout: &layout,
            state_root: &self.store.state_root,
            excluded: &self.store.excluded,
            targets: &self.targets,
            just_read: self.store.just_read.get(),
            started: SystemTime::now().into(),
            deadline: self.budget.map(|budget| budget.deadline),
        };
        let allowance = Allowance::new(self.store, self.budget);
        let extra = self.targets.passed_over(requests, |path| {
            (survey.is_excluded(path) || survey.is_rebuildable(path)) && path.is_dir()
        });
        let mut drafts: Vec<_> =
            requests.iter().chain(&extra).map(|request| (request, Draft::Absent)).collect();
        parallel::each(&mut drafts, 16, &|(request, draft)| {
            let shortlists = Shortlists::of(request, &allowance, self.store, survey.objects)?;
            *draft = survey.run(request, &shortlists)?;
            Result::<()>::Ok(())
        })?;

        let mut files = Vec::new();
        let mut saved = Totals::default();
        for (_, draft) in &mut drafts {
            draft.gather(&mut files, &mut saved);
        }
        allowance.admit(&mut files, saved, self.store);
        let mut reader = Reader::new(&survey, self.writer, self.progress, &files);
        if requests.iter().any(|request| request.reach == Reach::Checkpoint) {
            reader.beware_of_maps(&files);
        }
        let inodes = reader.read_all(files)?;
        if self.opens_a_turn {
            self.store.just_read.set(inodes);
        }

        let mut roots = Vec::new();
        for (request, draft) in drafts {
            let spot = StoredPath::new(&request.path, &self.store.project);
            roots.push(Root { spot, reach: request.reach, node: self.finish(draft)? });
        }
        Ok(roots)
    }

    /// The last pass: stores the directories that changed, from the bottom up.
    fn finish(&self, draft: Draft) -> Result<Option<Node>> {
        match draft {
            Draft::Absent | Draft::Unlisted(_) => Ok(None),
            Draft::Kept(node) | Draft::Done(node) => Ok(Some(node)),
            Draft::Unread(file) => Ok(file.node),
            Draft::Changed(directory) => self.finish_directory(*directory).map(Some),
        }
    }

    fn finish_directory(&self, Directory { node, slots, shortlisted }: Directory) -> Result<Node> {
        let mut entries = Entries::with_capacity(slots.len());
        for slot in slots {
            if let Some(child) = self.finish(slot.draft)? {
                entries.push((slot.name, child));
            }
        }
        let Some((shortlist, listing)) = shortlisted else {
            return store_directory(node, &entries, self.writer);
        };
        if entries == shortlist {
            return Ok(Node { body: Body::Directory(Some(listing)), ..node });
        }
        let mut all: Entries = self.writer.objects().value(listing.entries)?;
        all.retain(|(name, _)| shortlist.binary_search_by(|(listed, _)| listed.cmp(name)).is_err());
        all.append(&mut entries);
        all.sort_by(|(first, _), (second, _)| first.cmp(second));
        store_directory(node, &all, self.writer)
    }
}

/// Stores a directory's entries, and returns its node with the listing of them.
pub(crate) fn store_directory(node: Node, entries: &Entries, writer: &Writer<'_>) -> Result<Node> {
    let totals = entries.iter().map(|(_, child)| child.totals()).sum();
    let listing = Listing { entries: writer.value(entries)?, totals };
    Ok(Node { body: Body::Directory(Some(listing)), ..node })
}
