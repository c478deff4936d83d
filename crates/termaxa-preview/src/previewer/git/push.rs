//! Pushes that force or remove a remote's refs.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use termaxa_parse::{EnumSet, Manner, Push, Word};

use crate::previewer::Previewer;
use crate::repo::{PINS, Refs, Repository, Result};
use crate::{Access, GitLoss, LostRef, Recoverability};

/// How long a remote gets to say where its refs are.
const PATIENCE: Duration = Duration::from_secs(5);
const MIRROR: &str = "+refs/*:refs/*";

impl Previewer<'_> {
    pub(super) fn push(
        &mut self,
        repository: &Repository,
        push: &Push,
        manner: EnumSet<Manner>,
    ) -> Result<()> {
        let request = Request::new(repository, push, manner)?;
        if !request.may_lose() {
            return Ok(());
        }
        // The first release kept backups under refs. Most have been moved away since, but not those
        // that a supervised agent made, or whose backups are gone.
        if request.refspecs == [MIRROR] && !repository.refs_under(PINS)?.is_empty() {
            let pins = format!("the backups of uncommitted work under {PINS}");
            self.uninsurable("git", "publish", &pins, "a mirror push sends every ref");
        }
        for remote in request.destinations() {
            self.push_to(remote, &request)?;
        }
        Ok(())
    }

    fn push_to(&mut self, remote: String, request: &Request<'_>) -> Result<()> {
        let repository = request.repository;
        let may_ask = matches!(self.access, Access::Live(_));
        let mut answer = None;
        if may_ask {
            let deadline = self.budget.deadline.min(Instant::now() + PATIENCE);
            answer = repository.git_if_trusted(deadline).remote_refs(&remote).ok();
        }
        let asked = answer.is_some();
        let theirs = answer.unwrap_or_else(|| request.as_last_fetched());
        let refs = self.lost_refs(request, &theirs)?;
        if asked && refs.is_empty() && !request.guessed {
            return Ok(());
        }
        let is_unanswered = !asked && (may_ask || refs.is_empty());
        let recoverability = if request.guessed || is_unanswered {
            Recoverability::Unknown
        } else {
            Recoverability::Insurable
        };
        self.add_loss(repository, GitLoss::Remote { remote, refs, asked }, recoverability);
        Ok(())
    }

    fn lost_refs(&self, request: &Request<'_>, theirs: &Refs) -> Result<Vec<LostRef>> {
        let repository = request.repository;
        let mut refs = Vec::new();
        for (name, update) in request.updates(theirs)? {
            let Some(tip) = theirs.get(&name).cloned() else { continue };
            let kept: Vec<_> = match &update {
                Update::Delete => {
                    theirs.iter().filter(|(other, _)| **other != name).map(|(_, id)| id).collect()
                }
                Update::Force(id) => id.iter().collect(),
            };
            let mut commits = None;
            if repository.has_object(&tip) {
                commits = Some(repository.commits_only_in(&tip, kept, self.counting_deadline())?);
            }
            refs.push(LostRef { name, tip, deleted: matches!(update, Update::Delete), commits });
        }
        Ok(refs)
    }
}

/// What a push does to one of the remote's refs, without checking that nothing is lost.
enum Update {
    Delete,
    /// It moves to this object, if that exists yet. Even a ref that would only move forward is
    /// noted, since an earlier step of the command can rewrite what is pushed.
    Force(Option<String>),
}

/// A push, with what it leaves to the configuration filled in.
struct Request<'a> {
    repository: &'a Repository,
    ours: Refs,
    branch: Option<String>,
    remote: String,
    refspecs: Vec<String>,
    forced: bool,
    prune: bool,
    /// Whether a word that is decided at run time was taken to mean the default.
    guessed: bool,
}

impl<'a> Request<'a> {
    fn new(repository: &'a Repository, push: &Push, manner: EnumSet<Manner>) -> Result<Self> {
        let mut request = Self {
            repository,
            ours: repository.refs()?,
            branch: repository.branch()?,
            remote: String::new(),
            refspecs: Vec::new(),
            forced: !manner.is_disjoint(Manner::Forced | Manner::Leased),
            prune: push.prune,
            guessed: push.remote.iter().chain(&push.refspecs).any(|word| word.known().is_none()),
        };
        let remotes = repository.remotes()?;
        let branch = request.branch.as_ref().and_then(|name| name.strip_prefix("refs/heads/"));
        request.remote = match push.remote.as_ref().and_then(Word::known) {
            Some(named) => named.to_owned(),
            None => remotes.default_remote(branch).to_owned(),
        };
        let is_mirror_remote = repository.is_on(&format!("remote.{}.mirror", request.remote));
        if is_mirror_remote || (push.all && push.prune) {
            request.refspecs = vec![MIRROR.to_owned()];
            request.prune = true;
        } else if push.all {
            request.refspecs = vec![":".to_owned()];
        } else if push.refspecs.is_empty() {
            request.refspecs = remotes.default_refspecs(&request.remote, branch);
        } else {
            request.refspecs = push.refspecs.iter().map(refspec_of).collect();
        }
        Ok(request)
    }

    fn remote_settings(&self, key: &str) -> Vec<String> {
        self.repository.settings(&format!("remote.{}.{key}", self.remote))
    }

    fn may_lose(&self) -> bool {
        self.forced || self.prune || self.refspecs.iter().any(|it| forces_or_deletes(it))
    }

    /// The remote's name, or its URLs where a push goes elsewhere than a fetch.
    fn destinations(&self) -> Vec<String> {
        let push_urls = self.remote_settings("pushurl");
        if !push_urls.is_empty() {
            return push_urls;
        }
        let urls = self.remote_settings("url");
        if urls.len() > 1 { urls } else { vec![self.remote.clone()] }
    }

    fn as_last_fetched(&self) -> Refs {
        let folder = format!("refs/remotes/{}/", self.remote);
        let tracked =
            self.ours.iter().filter_map(|(name, id)| Some((name.strip_prefix(&folder)?, id)));
        tracked.map(|(branch, id)| (format!("refs/heads/{branch}"), id.clone())).collect()
    }

    fn updates(&self, theirs: &Refs) -> Result<BTreeMap<String, Update>> {
        let mut updates = BTreeMap::new();
        for refspec in &self.refspecs {
            let forced = self.forced || refspec.starts_with('+');
            let (source, destination) = match refspec.trim_start_matches('+') {
                ":" => ("refs/heads/*", "refs/heads/*"),
                refspec => refspec.rsplit_once(':').unwrap_or((refspec, refspec)),
            };
            if destination.contains('*') {
                updates.extend(self.updates_by_pattern(source, destination, forced, theirs));
            } else if let Some(name) = self.remote_name(destination, theirs) {
                if source.is_empty() {
                    updates.insert(name, Update::Delete);
                } else if forced {
                    updates.insert(name, Update::Force(self.repository.resolve(source)?));
                }
            }
        }
        Ok(updates)
    }

    /// What a refspec such as `refs/heads/*:refs/heads/*` does to each of `theirs` that it matches.
    fn updates_by_pattern(
        &self,
        source: &str,
        destination: &str,
        forced: bool,
        theirs: &Refs,
    ) -> Vec<(String, Update)> {
        let mut updates = Vec::new();
        for (name, their_id) in theirs {
            let Some(middle) = matched_by_star(destination, name) else { continue };
            let update = match self.ours.get(&source.replacen('*', middle, 1)) {
                Some(id) if forced && id != their_id => Update::Force(Some(id.clone())),
                None if self.prune => Update::Delete,
                _ => continue,
            };
            updates.push((name.clone(), update));
        }
        updates
    }

    /// The full name of the remote's ref that a refspec's right side means.
    fn remote_name(&self, destination: &str, theirs: &Refs) -> Option<String> {
        if matches!(destination, "HEAD" | "@") {
            return self.branch.clone();
        }
        let spellings = ["", "refs/", "refs/heads/", "refs/tags/"].into_iter();
        spellings
            .map(|folder| format!("{folder}{destination}"))
            .find(|name| theirs.contains_key(name))
    }
}

/// The part of `name` that the `*` of `pattern` stands for, if the pattern matches.
fn matched_by_star<'n>(pattern: &str, name: &'n str) -> Option<&'n str> {
    let (before, after) = pattern.split_once('*')?;
    name.strip_prefix(before)?.strip_suffix(after)
}

/// A refspec that is decided at run time is taken to mean the current branch.
fn refspec_of(word: &Word) -> String {
    if let Some(refspec) = word.known() {
        return refspec.to_owned();
    }
    let marks: String = word.written().chars().take_while(|mark| "+:".contains(*mark)).collect();
    format!("{marks}HEAD")
}

fn forces_or_deletes(refspec: &str) -> bool {
    refspec != ":" && refspec.starts_with(['+', ':'])
}
