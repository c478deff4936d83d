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
        let forced = !manner.is_disjoint(Manner::Forced | Manner::Leased);
        let request = Request::new(repository, push, forced)?;
        if !request.may_lose() {
            return Ok(());
        }
        if request.refspecs == [MIRROR] && !repository.refs_under(PINS)?.is_empty() {
            let pins = format!("the backups of uncommitted work under {PINS}");
            self.uninsurable("git", "publish", &pins, "a mirror push sends every ref");
        }
        let live = matches!(self.access, Access::Live(_));
        for remote in request.destinations() {
            let git = repository.git(self.budget.deadline.min(Instant::now() + PATIENCE));
            let answer = live.then(|| git.remote_refs(&remote).ok()).flatten();
            let asked = answer.is_some();
            let theirs = answer.unwrap_or_else(|| request.as_last_fetched());
            let mut refs = Vec::new();
            for (name, update) in request.updates(&theirs)? {
                let Some(tip) = theirs.get(&name).cloned() else { continue };
                let deleted = matches!(update, Update::Delete);
                let others = theirs.iter().filter(|(other, _)| **other != name);
                let kept: Vec<_> = match update {
                    Update::Delete => others.map(|(_, id)| id.clone()).collect(),
                    Update::Force(id) => id.into_iter().collect(),
                };
                let count = || repository.commits_only_in(&tip, &kept, self.counting_deadline());
                let commits = repository.has_object(&tip).then(count).transpose()?;
                refs.push(LostRef { name, tip, deleted, commits });
            }
            let recoverability = match (asked, refs.is_empty()) {
                _ if request.guessed => Recoverability::Unknown,
                (true, true) => continue,
                (false, nothing_known) if live || nothing_known => Recoverability::Unknown,
                _ => Recoverability::Insurable,
            };
            self.add_loss(repository, GitLoss::Remote { remote, refs, asked }, recoverability);
        }
        Ok(())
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
    fn new(repository: &'a Repository, push: &Push, forced: bool) -> Result<Self> {
        let branch = repository.branch()?;
        let of_branch = |key: &str| {
            let name = branch.as_ref()?.strip_prefix("refs/heads/")?;
            repository.setting(&format!("branch.{name}.{key}"))
        };
        let remote = (push.remote.as_ref().and_then(Word::known).map(str::to_owned))
            .or_else(|| of_branch("pushRemote"))
            .or_else(|| repository.setting("remote.pushDefault"))
            .or_else(|| of_branch("remote"))
            .unwrap_or_else(|| "origin".to_owned());
        let mirror = push.all && push.prune
            || repository.setting(&format!("remote.{remote}.mirror")).as_deref() == Some("true");

        let spelt = |word: &Word| match word.known() {
            Some(refspec) => refspec.to_owned(),
            None => {
                let prefix: String =
                    word.written().chars().take_while(|c| "+:".contains(*c)).collect();
                format!("{prefix}HEAD")
            }
        };
        let mut refspecs: Vec<_> = push.refspecs.iter().map(spelt).collect();
        if mirror {
            refspecs = vec![MIRROR.to_owned()];
        } else if push.all {
            refspecs = vec![":".to_owned()];
        } else if refspecs.is_empty() {
            refspecs = repository.settings(&format!("remote.{remote}.push"));
        }
        if refspecs.is_empty() {
            refspecs.push(
                match (repository.setting("push.default").as_deref(), of_branch("merge")) {
                    (Some("matching"), _) => ":".to_owned(),
                    (Some("upstream" | "tracking"), Some(upstream)) => format!("HEAD:{upstream}"),
                    _ => "HEAD".to_owned(),
                },
            );
        }
        Ok(Self {
            repository,
            ours: repository.refs()?,
            branch,
            remote,
            refspecs,
            forced,
            prune: push.prune || mirror,
            guessed: push.remote.iter().chain(&push.refspecs).any(|word| word.known().is_none()),
        })
    }

    fn may_lose(&self) -> bool {
        let overrides = |refspec: &String| refspec != ":" && refspec.starts_with(['+', ':']);
        self.forced || self.prune || self.refspecs.iter().any(overrides)
    }

    /// The remote's name, or its URLs where a push goes elsewhere than a fetch.
    fn destinations(&self) -> Vec<String> {
        let urls = |key| self.repository.settings(&format!("remote.{}.{key}", self.remote));
        match (urls("pushurl"), urls("url")) {
            (push_urls, _) if !push_urls.is_empty() => push_urls,
            (_, urls) if urls.len() > 1 => urls,
            _ => vec![self.remote.clone()],
        }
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
            if let Some((before, after)) = destination.split_once('*') {
                for name in theirs.keys() {
                    let middle =
                        name.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
                    let Some(middle) = middle else { continue };
                    let update = match self.ours.get(&source.replacen('*', middle, 1)) {
                        Some(id) if forced && *id != theirs[name] => {
                            Update::Force(Some(id.clone()))
                        }
                        None if self.prune => Update::Delete,
                        _ => continue,
                    };
                    updates.insert(name.clone(), update);
                }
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
