//! Keeps a huge data folder that is past the budget from costing time on every hook.
//!
//! A snapshot names each file that it left out, so that its loss shows. But such a file cannot go
//! without its directory's times changing. So while those stay the same, the survey checks only the
//! directory's shortlist: its entries, less the small left-out files that git does not track.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Request;
use super::admit::{Allowance, LARGE, MANY_LEFT_OUT};
use crate::Store;
use crate::committed::Committed;
use crate::disk::{self, Durability};
use crate::error::{Result, if_sound};
use crate::objects::{Blob, Objects};
use crate::stored::{Entries, FileType, Node, Omission, Reach, format};

const LABEL: &[u8] = b"shortlists";

/// For each listing with a gap below it, its shortlist, or `None` if that would be all of it.
type ByListing = HashMap<Blob, Option<Entries>>;

#[derive(Default)]
pub(super) struct Shortlists(ByListing);

/// Works out the shortlists of a snapshot, from those of an earlier one where it can.
struct Builder<'a> {
    objects: &'a Objects<'a>,
    is_in_git: &'a dyn Fn(&Path, &Node) -> bool,
    cached: ByListing,
    lists: ByListing,
    has_news: bool,
}

impl Shortlists {
    /// There are none unless the previous checkpoint left out many files, and has no room for them now.
    pub(super) fn of(
        request: &Request,
        allowance: &Allowance,
        store: &Store,
        objects: &Objects<'_>,
    ) -> Result<Self> {
        let Some(previous) = &request.previous else { return Ok(Self::default()) };
        let totals = previous.totals();
        if request.reach != Reach::Checkpoint
            || totals.missed <= MANY_LEFT_OUT
            || !allowance.is_nearly_filled_by(totals)
        {
            return Ok(Self::default());
        }
        let cache = store.shortlists().join(disk::name_for(&request.path.to_string_lossy()));
        let git = LazyCell::new(|| Committed::open(&request.path));
        let mut builder = Builder {
            objects,
            is_in_git: &|path, node| git.as_ref().is_some_and(|git| git.is_clean(path, &node.stat)),
            cached: load(&cache, store).unwrap_or_default(),
            lists: ByListing::new(),
            has_news: false,
        };
        builder.add(&request.path, previous)?;
        if builder.has_news {
            // Without the cache the next hook is slower, and nothing worse.
            _ = save(&cache, &builder.lists, store);
        }
        Ok(Self(builder.lists))
    }

    pub(super) fn get(&self, listing: Blob) -> Option<&Entries> {
        self.0.get(&listing)?.as_ref()
    }

    /// Whether a file that has not changed is left out again without a second thought.
    pub(super) fn passes_over(&self, node: &Node) -> bool {
        !self.0.is_empty() && is_small_and_left_out(node)
    }
}

impl Builder<'_> {
    fn add(&mut self, path: &Path, directory: &Node) -> Result<()> {
        let Some(listing) = directory.listing() else { return Ok(()) };
        if listing.totals.missed == 0 {
            return Ok(());
        }
        let cached = self.cached.remove(&listing.entries);
        if let Some(Some(shortlist)) = cached {
            self.add_all(path, &shortlist)?;
            self.lists.insert(listing.entries, Some(shortlist));
            return Ok(());
        }
        let Some(mut entries) = if_sound(directory.entries(self.objects))? else { return Ok(()) };
        let count = entries.len();
        if cached.is_none() {
            // A tracked file is likely to be edited in place, and must then be saved.
            entries.retain(|(name, node)| {
                !is_small_and_left_out(node) || (self.is_in_git)(&path.join(name), node)
            });
            entries.shrink_to_fit();
            self.has_news |= entries.len() < count || count as u64 > MANY_LEFT_OUT;
        }
        self.add_all(path, &entries)?;
        let shortlist = if entries.len() < count { Some(entries) } else { None };
        self.lists.insert(listing.entries, shortlist);
        Ok(())
    }

    fn add_all(&mut self, path: &Path, entries: &Entries) -> Result<()> {
        for (name, node) in entries {
            if node.is_directory() {
                self.add(&path.join(name), node)?;
            }
        }
        Ok(())
    }
}

impl Store {
    pub(crate) fn shortlists(&self) -> PathBuf {
        self.folder.join("shortlists")
    }
}

fn is_small_and_left_out(node: &Node) -> bool {
    matches!(node.omission(), Some(Omission::OverBudget | Omission::NoSpace))
        && node.stat.file_type == FileType::File
        && node.stat.size < LARGE
}

/// The cache names files, so it is encrypted like the listings that it comes from.
fn save(path: &Path, lists: &ByListing, store: &Store) -> Result<()> {
    let mut sealed = format::header();
    store.key.seal(&format::encode(lists)?, LABEL, &mut sealed)?;
    disk::replace(path, &sealed, Durability::Cached)
}

fn load(path: &Path, store: &Store) -> Result<ByListing> {
    let bytes = disk::read(path)?.unwrap_or_default();
    let (_, sealed) = format::split_header(&bytes, path)?;
    format::decode(&store.key.open(sealed, LABEL)?)
}
