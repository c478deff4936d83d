//! The third pass of a scan: reading files into the store.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::admit::{LARGE, cost};
use super::draft::{Need, Unread};
use super::growing_log;
use super::survey::{Survey, is_absence};
use crate::error::{Result, if_sound};
use crate::objects::{Blob, Writer};
use crate::stored::{Body, FileType, Node, Omission, Stat, Time};
use crate::{parallel, sys};

/// A file this small that has long been still is read before it could change.
const ONE_READ: u64 = 16 << 10;
/// How often a file that changes under the read is read again.
const ATTEMPTS: usize = 3;

/// A write through a memory map moves a file's times only if the page was clean. So a file can
/// change unseen until the kernel writes it back, which Linux does within this time.
const WRITEBACK: Duration = Duration::from_secs(60);
/// So many of the files that changed within that time, the latest first, are treated as mapped.
/// Doubting all of them would slow every hook after a checkout or a build.
const MAYBE_MAPPED: usize = 32;
/// Such a file is read again next time, up to this size. A larger one is written back now.
const CHEAP_TO_READ_AGAIN: u64 = 256 << 10;

/// How far the reading of files has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Bytes read.
    pub done: u64,
    /// Bytes to read in all.
    pub total: u64,
}

/// Reads the admitted files of one scan.
pub(super) struct Reader<'a> {
    survey: &'a Survey<'a>,
    writer: &'a Writer<'a>,
    progress: &'a (dyn Fn(Progress) + Sync),
    total: u64,
    done: AtomicU64,
    /// The change times and inodes of the files that may be mapped into some program's memory.
    maybe_mapped: Vec<(Time, u64)>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(
        survey: &'a Survey<'a>,
        writer: &'a Writer<'a>,
        progress: &'a (dyn Fn(Progress) + Sync),
        files: &[&mut Unread],
    ) -> Self {
        let total = files.iter().map(|file| cost(file)).sum();
        Self { survey, writer, progress, total, done: AtomicU64::new(0), maybe_mapped: Vec::new() }
    }

    /// For a scan whose stats later ones will trust.
    pub(super) fn beware_of_maps(&mut self, files: &[&mut Unread]) {
        for file in files {
            let is_recent = self.survey.started.since(file.stat.changed) < WRITEBACK;
            if is_recent && file.stat.size > 0 && !matches!(file.need, Need::Grown { .. }) {
                self.maybe_mapped.push((file.stat.changed, file.stat.inode));
            }
        }
        self.maybe_mapped.sort_unstable_by_key(|file| Reverse(*file));
        self.maybe_mapped.truncate(MAYBE_MAPPED);
    }

    /// Threads take files from one queue, so that the deadline cuts off the least precious.
    /// Returns the inodes of those that were read.
    pub(super) fn read_all(&self, files: Vec<&mut Unread>) -> Result<HashSet<u64>> {
        let mut threads = vec![Vec::new(); files.len().min(parallel::MAX_THREADS)];
        let queue = Mutex::new(files.into_iter());
        parallel::each(&mut threads, 1, &|inodes| {
            loop {
                let next = queue.lock().unwrap_or_else(PoisonError::into_inner).next();
                let Some(file) = next else { return Result::<()>::Ok(()) };
                inodes.extend(self.read_into(file)?);
            }
        })?;
        Ok(threads.into_iter().flatten().collect())
    }

    /// Returns the file's inode, if it could be read.
    fn read_into(&self, file: &mut Unread) -> Result<Option<u64>> {
        match self.read(file)? {
            Ok(node) => return Ok(Some(file.node.insert(node).stat.inode)),
            Err(error) if is_absence(&error) => file.node = None,
            Err(_) if file.need == Need::Doubted => {}
            Err(error) if error.kind() == ErrorKind::TimedOut => file.omit(Omission::Deadline),
            Err(_) => file.omit(Omission::Unreadable),
        }
        Ok(None)
    }

    /// The outer error is the store's, and the inner one the file's.
    fn read(&self, file: &Unread) -> Result<io::Result<Node>> {
        let may_be_mapped = self.maybe_mapped.contains(&(file.stat.changed, file.stat.inode));
        let is_cheap = file.stat.size <= CHEAP_TO_READ_AGAIN;
        let mut attempt = 1;
        loop {
            let mut source = match Source::open(&file.path, self) {
                Ok(source) => source,
                Err(error) => return Ok(Err(error)),
            };
            if may_be_mapped && !is_cheap {
                sys::clean_mapped_pages(&source.file);
            }
            let content = match self.store(&mut source, file)? {
                Ok(content) => content,
                Err(error) => return Ok(Err(error)),
            };
            let is_settled = source.stat.is_settled_at(self.survey.started);
            let is_steady = (is_settled && source.stat.size <= ONE_READ) || source.is_unchanged();
            if is_steady || attempt == ATTEMPTS || source.stat.size > LARGE {
                let mut node = source.into_node(content);
                node.settled = is_settled && is_steady && !(may_be_mapped && is_cheap);
                return Ok(Ok(node));
            }
            attempt += 1;
        }
    }

    fn store(&self, source: &mut Source<'_>, file: &Unread) -> Result<io::Result<Blob>> {
        if let Need::Grown { content, size } = file.need
            && source.extents.is_none()
            && source.stat.size >= size
        {
            let start =
                growing_log::known_start(&source.file, content, size, self.writer.objects());
            if let Some(start) = if_sound(start)?.flatten() {
                source.position = start.length;
                return self.writer.rest_of_file(start.chunks, source, &file.path);
            }
        }
        self.writer.file(source, &file.path)
    }

    fn advance(&self, bytes: u64) {
        let done = self.done.fetch_add(bytes, Ordering::Relaxed) + bytes;
        (self.progress)(Progress { done: done.min(self.total), total: self.total });
    }

    fn check_deadline(&self) -> io::Result<()> {
        if self.survey.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(ErrorKind::TimedOut.into());
        }
        Ok(())
    }
}

/// The blake3 hash of a file's bytes, holes and all.
pub(crate) fn hash_of(path: &Path) -> io::Result<[u8; 32]> {
    Ok(blake3::Hasher::new().update_reader(sys::open_file(path)?)?.finalize().into())
}

/// A file's bytes, without its holes and no further than its size when it was opened.
struct Source<'a> {
    reader: &'a Reader<'a>,
    file: File,
    stat: Stat,
    extents: Option<Vec<Range<u64>>>,
    extent: usize,
    position: u64,
}

impl<'a> Source<'a> {
    fn open(path: &Path, reader: &'a Reader<'a>) -> io::Result<Self> {
        reader.check_deadline()?;
        let file = match reader.survey.deadline {
            Some(_) => sys::open_file(path)?,
            // Only a restore has none, and what it reads may be written back into the project.
            None => sys::held::beside(path, sys::open_file)?,
        };
        let stat = sys::stat_file(&file)?;
        if stat.file_type != FileType::File {
            return Err(ErrorKind::InvalidInput.into());
        }
        let mut extents = None;
        if stat.sparse {
            // A compressed file also takes less room than its size, and has no holes.
            let whole = 0..stat.size;
            extents = sys::extents(&file, stat.size).filter(|all| all.first() != Some(&whole));
        }
        Ok(Self { reader, file, stat, extents, extent: 0, position: 0 })
    }

    fn is_unchanged(&self) -> bool {
        sys::stat_file(&self.file).is_ok_and(|now| now == self.stat)
    }

    fn into_node(mut self, content: Blob) -> Node {
        if self.extents.is_none() {
            // The file may have been cut short while it was read.
            self.stat.size = self.position;
        }
        let body = Body::File { content, extents: self.extents };
        Node { xattrs: sys::xattrs(&self.file), ..Node::bare(self.stat, body) }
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
            self.position = self.position.max(extent.start);
            end = extent.end;
        }
        let wanted = end.saturating_sub(self.position).min(buffer.len() as u64) as usize;
        if wanted == 0 {
            return Ok(0);
        }
        self.reader.check_deadline()?;
        let count = sys::read_at(&self.file, &mut buffer[..wanted], self.position)?;
        self.position += count as u64;
        self.reader.advance(count as u64);
        Ok(count)
    }
}
