//! `HEAD`, refs, revisions and the stash list.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use gix::bstr::ByteSlice;
use gix::refs::TargetRef;

use super::{RepoError, Repository, Result, read_file, unreadable};

/// Where the first release kept what it had insured. Nothing is written there any more.
pub const PINS: &str = "refs/termaxa/backup/";

/// How long `git` gets to read a reftable.
const PATIENCE: Duration = Duration::from_secs(3);

/// Full ref names, and the objects that they point at.
pub type Refs = BTreeMap<String, String>;

/// Every ref but the stash and those under [`PINS`]. Broken ones are left out.
#[derive(Debug, Default)]
pub struct AllRefs {
    /// Those that point at an object.
    pub direct: Refs,
    /// Those that point at another ref, with its name.
    pub symbolic: Refs,
}

/// What is checked out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Head {
    /// The branch's full name, or `None` if `HEAD` is detached.
    pub branch: Option<String>,
    /// The commit, or `None` if the branch has none yet.
    pub commit: Option<String>,
}

/// An entry of the stash list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stash {
    /// Its commit.
    pub id: String,
    /// What `git stash list` shows.
    pub message: String,
    /// Who made it.
    pub name: String,
    /// Their address.
    pub email: String,
    /// When, as seconds and a zone.
    pub date: String,
}

impl Repository {
    /// What is checked out.
    pub fn head(&self) -> Result<Head> {
        Ok(Head { branch: self.branch()?, commit: self.resolve("HEAD")? })
    }

    /// The full name of the branch that is checked out.
    pub fn branch(&self) -> Result<Option<String>> {
        if self.has_reftable() {
            return self.ask_if_any(&["symbolic-ref", "--quiet", "HEAD"]);
        }
        let head = read_file(&self.git_dir.join("HEAD")).ok_or_else(|| unreadable("no HEAD"))?;
        Ok(head.strip_prefix(b"ref:").map(|name| name.trim().to_str_lossy().into_owned()))
    }

    /// Every ref but the symbolic ones, the stash and those under [`PINS`].
    pub fn refs(&self) -> Result<Refs> {
        Ok(self.all_refs()?.direct)
    }

    /// The same, with the symbolic ones.
    pub fn all_refs(&self) -> Result<AllRefs> {
        let mut refs = self.list_refs("refs/")?;
        refs.direct.retain(|name, _| name != "refs/stash" && !name.starts_with(PINS));
        Ok(refs)
    }

    /// The direct refs in a folder of refs, such as `refs/tags/`.
    pub fn refs_under(&self, folder: &str) -> Result<Refs> {
        Ok(self.list_refs(folder)?.direct)
    }

    pub(super) fn list_refs(&self, folder: &str) -> Result<AllRefs> {
        if self.has_reftable() {
            return self.refs_from_git(folder);
        }
        let mut refs = AllRefs::default();
        let store = self.gix()?.references().map_err(unreadable)?;
        for found in store.prefixed(folder).map_err(unreadable)?.flatten() {
            let Ok(name) = found.name().as_bstr().to_str() else { continue };
            match found.target() {
                TargetRef::Object(id) => refs.direct.insert(name.to_owned(), id.to_string()),
                TargetRef::Symbolic(other) => {
                    refs.symbolic.insert(name.to_owned(), other.as_bstr().to_string())
                }
            };
        }
        Ok(refs)
    }

    fn refs_from_git(&self, folder: &str) -> Result<AllRefs> {
        let format = "--format=%(refname) %(objectname) %(symref)";
        let mut refs = AllRefs::default();
        for line in self.ask(&["for-each-ref", format, folder])?.lines() {
            match line.split(' ').collect::<Vec<_>>()[..] {
                [name, id, ""] => refs.direct.insert(name.to_owned(), id.to_owned()),
                [name, _, other] => refs.symbolic.insert(name.to_owned(), other.to_owned()),
                _ => None,
            };
        }
        Ok(refs)
    }

    /// The stash list, newest first.
    pub fn stashes(&self) -> Result<Vec<Stash>> {
        if self.has_reftable() {
            return self.stashes_from_git();
        }
        let log = read_file(&self.common_dir.join("logs/refs/stash")).unwrap_or_default();
        let lines = gix::refs::file::log::iter::forward(&log).flatten();
        let mut stashes: Vec<_> = lines
            .map(|line| Stash {
                id: line.new_oid.to_string(),
                message: line.message.to_string(),
                name: line.signature.name.to_string(),
                email: line.signature.email.to_string(),
                date: line.signature.time.to_string(),
            })
            .collect();
        stashes.reverse();
        Ok(stashes)
    }

    fn stashes_from_git(&self) -> Result<Vec<Stash>> {
        let format = "--format=%H%x00%gs%x00%gn%x00%ge%x00%gd";
        let listing = self.ask(&["stash", "list", "--date=raw", format])?;
        Ok(listing.lines().filter_map(parse_stash).collect())
    }

    /// The object that a revision names, if it names one.
    pub fn resolve(&self, revision: &str) -> Result<Option<String>> {
        if self.has_reftable() {
            let arguments = ["rev-parse", "--quiet", "--verify", "--end-of-options", revision];
            return self.ask_if_any(&arguments);
        }
        Ok(self.gix()?.rev_parse_single(revision).ok().map(|id| id.to_string()))
    }

    /// Whether its refs are kept in tables, and not in files.
    pub fn has_reftable(&self) -> bool {
        self.common_dir.join("reftable").is_dir()
    }

    fn ask(&self, arguments: &[&str]) -> Result<String> {
        self.git(Instant::now() + PATIENCE).text(arguments, b"")
    }

    /// For a `--quiet` question, where failing in silence means "there is none".
    fn ask_if_any(&self, arguments: &[&str]) -> Result<Option<String>> {
        match self.ask(arguments) {
            Err(RepoError::Git { message, .. }) if message.is_empty() => Ok(None),
            answer => answer.map(Some),
        }
    }
}

fn parse_stash(line: &str) -> Option<Stash> {
    let mut fields = line.split('\0').map(str::to_owned);
    Some(Stash {
        id: fields.next()?,
        message: fields.next()?,
        name: fields.next()?,
        email: fields.next()?,
        // The last field reads `stash@{DATE}`.
        date: fields.next()?.split(['{', '}']).nth(1)?.to_owned(),
    })
}
