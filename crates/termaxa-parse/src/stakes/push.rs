//! Pushes that are everyday work: of a feature branch to the user's own remote, or to a temp folder.

use std::path::Path;

use super::earlier::{Change, Earlier};
use super::git_line::GitLine;
use crate::text::listed;
use crate::{Effect, GitChange, Manner, Outgoing, Push, Remotes, Step, Word, World, without_heads};

/// The options that change neither what a push sends nor what the remote does with it.
const PLAIN_OPTIONS: &str = "-u --set-upstream -q --quiet -v --verbose --progress --no-progress \
    --porcelain --atomic --verify --no-verify --no-tags --no-follow-tags -4 -6";

pub(super) fn is_routine(
    step: &Step,
    effect: &Effect,
    change: &GitChange,
    push: &Push,
    earlier: &Earlier,
    world: &dyn World,
) -> bool {
    let Some(git) = GitLine::of(step) else { return false };
    if git.subcommand() != "push" || earlier.has_any(Change::Routes) {
        return false;
    }
    let directory = change.directory.path();
    let remotes = directory.and_then(|directory| world.remotes(directory));
    let branch = directory.and_then(|directory| world.branch(directory));
    let request =
        Request { git, push, remotes: remotes.unwrap_or_default(), branch, earlier, world };
    if request.goes_to_temp() {
        return true;
    }
    let Some(directory) = directory else { return false };
    let is_plain = effect.manner.is_disjoint(Manner::Forced | Manner::Leased | Manner::Deleting)
        && request.git.args("").names().all(|name| listed(PLAIN_OPTIONS, name));
    is_plain && request.shares_feature_branches(directory)
}

struct Request<'a> {
    git: GitLine<'a>,
    push: &'a Push,
    remotes: Remotes,
    /// The branch that is checked out before the command starts.
    branch: Option<String>,
    earlier: &'a Earlier,
    world: &'a dyn World,
}

impl Request<'_> {
    fn remote(&self) -> Word {
        match &self.push.remote {
            Some(remote) => remote.clone(),
            None => Word::new(self.remotes.default_remote(self.branch.as_deref())),
        }
    }

    fn goes_to_temp(&self) -> bool {
        // Another branch may have another remote, unless there is only one.
        let is_remote_in_doubt = self.push.remote.is_none()
            && self.earlier.has_any(Change::Branch)
            && self.remotes.names().len() > 1;
        if is_remote_in_doubt || self.git.args("").has("--recurse-submodules") {
            return false;
        }
        let remote = self.remote();
        let repository = self.git.spelling_of(&Word::new("."), self.world);
        let was_there = self.remotes.names().contains(&remote.text());
        match self.earlier.is_temp_remote(&repository, remote.text()) {
            Some(false) => false,
            Some(true) if !was_there => true,
            _ => {
                let addresses = self.remotes.push_addresses(remote.text());
                addresses.iter().all(|address| self.git.is_in_temp(&Word::new(address), self.world))
            }
        }
    }

    fn shares_feature_branches(&self, directory: &Path) -> bool {
        let remote = self.remote();
        let Some(remote) = remote.known() else { return false };
        if self.earlier.has_any(Change::Remote | Change::Tags) || !self.is_users_own(remote) {
            return false;
        }
        let Some(refspecs) = self.refspecs(remote) else { return false };
        let mut outgoing = Vec::new();
        for refspec in &refspecs {
            let (source, destination) = match refspec.split_once(':') {
                Some((source, destination)) => (source, Some(destination)),
                None => (refspec.as_str(), self.implied_destination(refspec)),
            };
            if !destination.is_some_and(|name| self.is_feature_branch(name, directory))
                || self.is_tag(source, directory)
            {
                return false;
            }
            outgoing.push(Outgoing::Revision(source));
        }
        !self.may_publish_a_secret(outgoing, remote, directory)
    }

    fn is_users_own(&self, remote: &str) -> bool {
        let addresses = self.remotes.push_addresses(remote);
        !self.remotes.widens_pushes_to(remote)
            && addresses.iter().all(|address| self.world.is_users_remote(address))
    }

    /// `None` if one is decided at run time.
    fn refspecs(&self, remote: &str) -> Option<Vec<String>> {
        if !self.push.refspecs.is_empty() {
            return self.push.refspecs.iter().map(|word| word.known().map(str::to_owned)).collect();
        }
        if self.earlier.has_any(Change::Branch) {
            return None;
        }
        Some(self.remotes.default_refspecs(remote, self.branch.as_deref()))
    }

    /// The remote's branch for a refspec that has only a source, if that can be told.
    fn implied_destination<'s>(&'s self, source: &'s str) -> Option<&'s str> {
        let is_head = listed("HEAD @", source);
        let depends_on_checkout = is_head || self.remotes.pushes_to_upstreams();
        if depends_on_checkout && self.earlier.has_any(Change::Branch) {
            return None;
        }
        let name = if is_head { self.branch.as_deref()? } else { without_heads(source) };
        Some(self.remotes.upstream_pushed_to(Some(name)).unwrap_or(name))
    }

    fn is_feature_branch(&self, destination: &str, directory: &Path) -> bool {
        let name = without_heads(destination);
        let top_folder = name.split('/').next().unwrap_or_default();
        !name.is_empty()
            && !name.contains('*')
            && !listed("refs tags remotes HEAD @", top_folder)
            && !self.remotes.is_main_line(name)
            && !self.is_tag(name, directory)
    }

    /// A release script may make the tag after this reading, so a version's name counts as one.
    fn is_tag(&self, name: &str, directory: &Path) -> bool {
        let last_part = name.rsplit(['/', '@']).next().unwrap_or(name);
        let number = last_part.strip_prefix('v').unwrap_or(last_part);
        let major = number.split('.').next().unwrap_or_default();
        let is_version = major.parse::<u32>().is_ok() && major != last_part;
        is_version
            || name.starts_with("refs/tags/")
            || name.starts_with("tags/")
            || self.world.is_revision(directory, &format!("refs/tags/{name}")) == Some(true)
    }

    fn may_publish_a_secret(
        &self,
        mut outgoing: Vec<Outgoing<'_>>,
        remote: &str,
        directory: &Path,
    ) -> bool {
        if self.earlier.has_any(Change::Commit) {
            if self.earlier.has_any(Change::SecretFile) {
                return true;
            }
            outgoing.push(Outgoing::WorkTree);
        }
        if self.earlier.has_any(Change::History) {
            outgoing.push(Outgoing::AnyCommit);
        }
        // A branch that an earlier step starts has the commits of the one that is checked out now.
        if self.earlier.has_any(Change::Branch) {
            outgoing.push(Outgoing::Revision("HEAD"));
        }
        outgoing.into_iter().any(|what| self.world.has_unpushed_secret(directory, remote, what))
    }
}
