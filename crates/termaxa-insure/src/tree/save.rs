//! A scan: survey the paths, read what is new within the budget, and seal the directories.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::{Instant, SystemTime};

use termaxa_preview::Budget;

use super::secret::is_secret;
use super::survey::{Draft, Survey, Unread, is_absence};
use crate::committed::Committed;
use crate::error::Result;
use crate::objects::{Secrecy, Writer};
use crate::stored::{
    Body, Entries, FileType, Listing, Node, Omission, Reach, Root, Stat, StoredPath,
};
use crate::sys;
use crate::{Store, parallel};

/// Room that a backup leaves on the disk.
pub(crate) const RESERVE: u64 = 32 << 20;
/// A file this large waits until the smaller ones are safe.
const LARGE: u64 = 8 << 20;
/// A file this small that has long been still is read before it could change.
const ONE_READ: u64 = 16 << 10;
/// How often a file that changes under the read is read again.
const ATTEMPTS: usize = 3;

/// How far the reading of files has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Bytes read.
    pub done: u64,
    /// Bytes to read in all.
    pub total: u64,
}

/// One path to save.
pub(crate) struct Request {
    pub(crate) path: PathBuf,
    pub(crate) reach: Reach,
    /// What an earlier snapshot had there. Whatever has the same stat is not read again.
    pub(crate) previous: Option<Node>,
    /// Whether the repository's index and exclusions are as they were for `previous`.
    pub(crate) same_rules: bool,
}

impl Request {
    /// A request for the entry at `path` alone.
    pub(crate) fn entry(path: PathBuf, previous: Option<Node>) -> Self {
        Self { path, reach: Reach::Entry, previous, same_rules: false }
    }
}

/// The terms of a scan.
pub(crate) struct Scan<'a> {
    pub(crate) store: &'a Store,
    pub(crate) writer: &'a Writer<'a>,
    /// Without one, only the disk is a limit.
    pub(crate) budget: Option<&'a Budget>,
    /// Paths that the command names. They are saved before anything else.
    pub(crate) targets: HashSet<&'a Path>,
    pub(crate) progress: &'a (dyn Fn(Progress) + Sync),
}

impl<'a> Scan<'a> {
    pub(crate) fn new(
        store: &'a Store,
        writer: &'a Writer<'a>,
        budget: Option<&'a Budget>,
    ) -> Self {
        Self { store, writer, budget, targets: HashSet::new(), progress: &|_| {} }
    }

    /// Runs `work` with threads to spare, if these requests could use them.
    pub(crate) fn pooled<T: Send>(requests: &[Request], work: impl FnOnce() -> T + Send) -> T {
        let is_tree = |request: &Request| request.reach != Reach::Entry && request.path.is_dir();
        parallel::pooled(requests.len() > 256 || requests.iter().any(is_tree), work)
    }

    pub(crate) fn run(&self, requests: &[Request]) -> Result<Vec<Root>> {
        if let Some(remote) = &self.store.remote {
            return remote.scan(self, requests);
        }
        let layout = self.store.layout();
        let survey = Survey {
            objects: self.writer.objects(),
            layout: &layout,
            state_root: &self.store.state_root,
            started: SystemTime::now().into(),
            deadline: self.budget.map(|budget| budget.deadline),
        };
        let mut drafts: Vec<_> = requests.iter().map(|request| (request, Draft::Absent)).collect();
        parallel::each(&mut drafts, 16, &|(request, draft)| {
            survey.run(request).map(|surveyed| *draft = surveyed)
        })?;
        let (mut unread, mut covered) = (Vec::new(), 0);
        for (_, draft) in &mut drafts {
            gather(draft, &mut unread, &mut covered);
        }
        self.admit(&mut unread, covered);
        self.read_all(&survey, unread)?;
        let root = |(request, draft): (&Request, _)| {
            let spot = StoredPath::new(&request.path, &self.store.project);
            Ok(Root { spot, reach: request.reach, node: self.seal(draft)? })
        };
        drafts.into_iter().map(root).collect()
    }

    /// Puts the files in the order of their worth, and drops those for which there is no room.
    ///
    /// The budget bounds what one backup reads. A file that was left out before is taken up only
    /// while the whole snapshot fits in it too, so that a huge data folder is not copied bit by bit.
    fn admit(&self, unread: &mut Vec<&mut Unread>, mut covered: u64) {
        let (mut files, limit) = self.budget.map_or((u64::MAX, u64::MAX), |b| (b.files, b.bytes));
        let wanted: u64 = unread.iter().map(|file| cost(file)).sum();
        let free = if wanted > 0 { sys::free_space(&self.store.folder) } else { None };
        let mut room = free.map_or(u64::MAX, |free| free.saturating_sub(RESERVE.min(free / 2)));
        let is_tight = unread.len() as u64 > files || wanted > limit.min(room);
        let is_fresh = |file: &&mut Unread| !file.left_out_before;
        let committed = (is_tight && unread.iter().any(is_fresh))
            .then(|| Committed::open(&self.store.project))
            .flatten();
        unread.sort_by_cached_key(|file| {
            let stat = file.node.as_ref().map(|node| node.stat);
            let is_target = !self.targets.is_empty()
                && file.path.ancestors().any(|path| self.targets.contains(path));
            let in_git = committed
                .as_ref()
                .zip(stat)
                .is_some_and(|(git, stat)| git.is_clean(&file.path, &stat));
            let newest = Reverse(stat.map(|stat| stat.modified.0));
            (!is_target, file.left_out_before, in_git, cost(file) > LARGE, newest)
        });
        let mut bytes = limit;
        unread.retain_mut(|file| {
            let cost = cost(file);
            let is_bulk = file.left_out_before && covered.saturating_add(cost) > limit;
            let is_target = || file.path.ancestors().any(|path| self.targets.contains(path));
            if files == 0 || cost > bytes || (is_bulk && !is_target()) {
                return false;
            }
            if cost > room {
                omit(file, Omission::NoSpace);
                return false;
            }
            (files, bytes, room, covered) = (files - 1, bytes - cost, room - cost, covered + cost);
            true
        });
    }

    /// Threads take files from one queue, so that the deadline cuts off the least precious.
    fn read_all(&self, survey: &Survey<'_>, mut unread: Vec<&mut Unread>) -> Result<()> {
        let total = unread.iter().map(|file| cost(file)).sum();
        let (next, done) = (AtomicUsize::new(0), AtomicU64::new(0));
        let advance = |bytes| {
            (self.progress)(Progress {
                done: (done.fetch_add(bytes, Relaxed) + bytes).min(total),
                total,
            });
        };
        let lanes = 0..unread.len().min(parallel::MAX_THREADS);
        let mut lanes: Vec<_> = lanes.map(|_| Vec::new()).collect();
        // Secrets go first, so that a copy of one is known for what it is.
        let secrecy: Vec<_> = unread.iter().map(|file| secrecy_of(&file.path)).collect();
        for pass in [Secrecy::Secret, Secrecy::Plain] {
            next.store(0, Relaxed);
            parallel::each(&mut lanes, 1, &|lane| {
                loop {
                    let at = next.fetch_add(1, Relaxed);
                    let Some(file) = unread.get(at) else { return Result::<()>::Ok(()) };
                    if secrecy[at] == pass {
                        lane.push((at, self.read(survey, &file.path, pass, &advance)?));
                    }
                }
            })?;
        }
        for (at, outcome) in lanes.into_iter().flatten() {
            match outcome.map_err(|error| (is_absence(&error), error.kind())) {
                Ok(node) => unread[at].node = Some(node),
                Err((true, _)) => unread[at].node = None,
                Err((_, io::ErrorKind::TimedOut)) => omit(unread[at], Omission::Deadline),
                Err(_) => omit(unread[at], Omission::Unreadable),
            }
        }
        Ok(())
    }

    /// The outer error is the store's, and the inner one the file's.
    fn read(
        &self,
        survey: &Survey<'_>,
        path: &Path,
        secrecy: Secrecy,
        advance: &dyn Fn(u64),
    ) -> Result<io::Result<Node>> {
        let mut attempt = 1;
        loop {
            let mut source = match Source::open(path, survey.deadline, advance) {
                Ok(source) => source,
                Err(error) => return Ok(Err(error)),
            };
            let content = match self.writer.stream(&mut source, secrecy)? {
                Ok(content) => content,
                Err(error) => return Ok(Err(error)),
            };
            let Source { file, mut stat, extents, position, .. } = source;
            let is_settled = survey.is_settled(&stat);
            let is_steady = (is_settled && stat.size <= ONE_READ)
                || sys::stat_file(&file).is_ok_and(|now| now == stat);
            if is_steady || attempt == ATTEMPTS || stat.size > LARGE {
                if extents.is_none() {
                    stat.size = position;
                }
                let settled = is_settled && is_steady;
                let (xattrs, body) = (sys::xattrs(&file), Body::File { content, extents });
                return Ok(Ok(Node { stat, settled, xattrs, body }));
            }
            attempt += 1;
        }
    }

    fn seal(&self, draft: Draft) -> Result<Option<Node>> {
        let (node, slots) = match draft {
            Draft::Absent => return Ok(None),
            Draft::Kept(node) | Draft::Done(node) => return Ok(Some(node)),
            Draft::Unread(file) => return Ok(file.node),
            Draft::Open(node, slots) => (node, slots),
        };
        let mut entries = Entries::with_capacity(slots.len());
        for slot in slots {
            entries.extend(self.seal(slot.draft)?.map(|node| (slot.name, node)));
        }
        let totals = entries.iter().map(|(_, node)| node.totals()).sum();
        let listing = Listing { entries: self.writer.value(&entries)?, totals };
        Ok(Some(Node { body: Body::Directory(Some(listing)), ..node }))
    }
}

fn gather<'a>(draft: &'a mut Draft, unread: &mut Vec<&'a mut Unread>, covered: &mut u64) {
    match draft {
        Draft::Absent => {}
        Draft::Kept(node) | Draft::Done(node) => *covered += node.totals().bytes,
        Draft::Unread(file) => unread.push(file),
        Draft::Open(_, slots) => {
            slots.iter_mut().for_each(|slot| gather(&mut slot.draft, unread, covered));
        }
    }
}

fn secrecy_of(path: &Path) -> Secrecy {
    if is_secret(path) { Secrecy::Secret } else { Secrecy::Plain }
}

/// The bytes that reading a file would take: not its holes.
fn cost(file: &Unread) -> u64 {
    let Some(Node { stat, .. }) = &file.node else { return 0 };
    let extents = || sys::extents(&sys::open_file(&file.path).ok()?, stat.size);
    let filled = stat.sparse.then(extents).flatten();
    filled.map_or(stat.size, |extents| extents.iter().map(|it| it.end - it.start).sum())
}

fn omit(file: &mut Unread, why: Omission) {
    if let Some(node) = &mut file.node {
        node.body = Body::Omitted(why);
    }
}

/// The blake3 hash of a file's bytes, holes and all.
pub(crate) fn address_of(path: &Path) -> io::Result<[u8; 32]> {
    Ok(blake3::Hasher::new().update_reader(sys::open_file(path)?)?.finalize().into())
}

/// A file's bytes, without its holes and no further than its size when it was opened.
struct Source<'a> {
    file: File,
    stat: Stat,
    extents: Option<Vec<Range<u64>>>,
    extent: usize,
    position: u64,
    deadline: Option<Instant>,
    advance: &'a dyn Fn(u64),
}

impl<'a> Source<'a> {
    fn open(path: &Path, deadline: Option<Instant>, advance: &'a dyn Fn(u64)) -> io::Result<Self> {
        on_time(deadline)?;
        let file = match deadline {
            Some(_) => sys::open_file(path),
            // Only a restore has none, and what it reads may be written back into the project.
            None => sys::held::beside(path, sys::open_file),
        }?;
        let stat = sys::stat_file(&file)?;
        if stat.file_type != FileType::File {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        let extents = stat.sparse.then(|| sys::extents(&file, stat.size)).flatten();
        let extents = extents.filter(|extents| extents.first() != Some(&(0..stat.size)));
        Ok(Self { file, stat, extents, extent: 0, position: 0, deadline, advance })
    }
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut end = self.stat.size;
        if let Some(extents) = &self.extents {
            while extents.get(self.extent).is_some_and(|extent| extent.end <= self.position) {
                self.extent += 1;
            }
            let Some(extent) = extents.get(self.extent) else { return Ok(0) };
            (self.position, end) = (self.position.max(extent.start), extent.end);
        }
        let wanted = end.saturating_sub(self.position).min(buffer.len() as u64) as usize;
        if wanted == 0 {
            return Ok(0);
        }
        on_time(self.deadline)?;
        let count = sys::read_at(&self.file, &mut buffer[..wanted], self.position)?;
        self.position += count as u64;
        (self.advance)(count as u64);
        Ok(count)
    }
}

fn on_time(deadline: Option<Instant>) -> io::Result<()> {
    let is_late = deadline.is_some_and(|deadline| Instant::now() >= deadline);
    if is_late { Err(io::ErrorKind::TimedOut.into()) } else { Ok(()) }
}
