//! The projects in which the user wants the gate, and for which agents.
//!
//! The hooks in a user's own settings fire in every folder, and ask here whether they have work to
//! do. So the whole roster is one small file, which git cannot reach.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::identity::FolderIdentity;
use crate::{Home, Result, disk};

/// The roster, as it was when it was read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Roster {
    projects: Vec<Member>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Member {
    root: Folder,
    /// Git's own folder, by which the repository's other worktrees are known.
    repository: Option<Folder>,
    agents: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Folder {
    path: String,
    identity: FolderIdentity,
}

impl Folder {
    fn at(path: &Path) -> Self {
        let identity = FolderIdentity::of(path).unwrap_or_default();
        Self { path: path.to_string_lossy().into(), identity }
    }

    fn is(&self, earlier: &Self) -> bool {
        self.identity.is_certainly(&earlier.identity)
            || (self.path == earlier.path && self.identity.is_probably(&earlier.identity))
    }

    /// Where it is now, if one of the names in its path has changed.
    fn after_a_rename(&self) -> Option<PathBuf> {
        let path = Path::new(&self.path);
        let missing = path.ancestors().take_while(|folder| !folder.exists()).last()?;
        let below = path.strip_prefix(missing).ok()?;
        for entry in fs::read_dir(missing.parent()?).ok()?.flatten() {
            let mut candidate = entry.path();
            candidate.extend(below);
            if Self::at(&candidate).identity.is_certainly(&self.identity) {
                return dunce::canonicalize(candidate).ok();
            }
        }
        None
    }

    /// A new folder at the old path counts too, so that a fresh clone there is not ungated.
    fn stands_for(&self, earlier: &Self) -> bool {
        self.path == earlier.path || self.is(earlier)
    }
}

impl Roster {
    /// Whether `agent` is gated in `folder`, which is a project's root or its repository.
    pub fn lists(&self, folder: &Path, agent: &str) -> bool {
        let folder = Folder::at(folder);
        for member in self.projects.iter().filter(|member| member.agents.contains(agent)) {
            let mut known = std::iter::once(&member.root).chain(&member.repository);
            if known.any(|earlier| folder.stands_for(earlier)) {
                return true;
            }
        }
        false
    }

    /// Whether `agent` is listed for `root` under that very path.
    pub fn is_up_to_date(&self, root: &Path, agent: &str) -> bool {
        let root = Folder::at(root);
        self.projects.iter().any(|member| member.root == root && member.agents.contains(agent))
    }

    /// Whether `agent` is gated in any project.
    pub fn has_agent(&self, agent: &str) -> bool {
        self.projects.iter().any(|member| member.agents.contains(agent))
    }

    /// Where each project is, or else where it was last seen.
    pub fn roots(&self) -> Vec<PathBuf> {
        let mut roots = Vec::new();
        for Member { root, .. } in &self.projects {
            roots.push(root.after_a_rename().unwrap_or_else(|| root.path.clone().into()));
        }
        roots
    }
}

impl Home {
    /// Reads the roster.
    pub fn roster(&self) -> Result<Roster> {
        Ok(disk::load(&self.roster_file())?.unwrap_or_default())
    }

    /// Lists `agent` for the project at `root`, and for every worktree of `repository`.
    pub fn enrol(&self, root: &Path, repository: Option<&Path>, agent: &str) -> Result<()> {
        let root = Folder::at(root);
        let repository = repository.map(Folder::at);
        disk::update(&self.roster_file(), |roster: &mut Roster| {
            let known = roster.projects.iter_mut().find(|member| root.is(&member.root));
            let Some(member) = known else {
                let agents = BTreeSet::from([agent.to_owned()]);
                let member = Member { root: root.clone(), repository: repository.clone(), agents };
                roster.projects.push(member);
                return;
            };
            member.root = root.clone();
            member.agents.insert(agent.to_owned());
            if repository.is_some() {
                member.repository = repository.clone();
            }
        })
    }

    /// Stops listing `agent` for the project at `root`.
    pub fn withdraw(&self, root: &Path, agent: &str) -> Result<()> {
        let root = Folder::at(root);
        self.withdraw_where(agent, |member| root.stands_for(&member.root))
    }

    /// Stops listing `agent` for any project.
    pub fn withdraw_everywhere(&self, agent: &str) -> Result<()> {
        self.withdraw_where(agent, |_| true)
    }

    fn withdraw_where(&self, agent: &str, is_meant: impl Fn(&Member) -> bool) -> Result<()> {
        disk::update(&self.roster_file(), |roster: &mut Roster| {
            for member in roster.projects.iter_mut().filter(|member| is_meant(member)) {
                member.agents.remove(agent);
            }
            roster.projects.retain(|member| !member.agents.is_empty());
        })
    }

    /// The hook's script and the bridges read this file too, once the binary has gone.
    fn roster_file(&self) -> PathBuf {
        self.path().join("roster.json")
    }
}
