//! Whose policy counts.
//!
//! A policy file can come with a stranger's repository or branch, so being there is not enough for
//! it to rule. The nearest policy that the user has accepted rules, as they accepted it, or else the
//! starter does. Whatever else the work tree holds can only tighten that. The user's own policy lies
//! beneath them all.

mod overlay;
mod stored;
mod waiting;

use std::path::{Path, PathBuf};

pub use stored::{AcceptedPolicy, policy_in_force, user_policy_in};
use waiting::Difference;
pub use waiting::Waiting;

use crate::project::is_there;
use crate::{POLICY_PATH, Policy, PolicyError, PolicyFile, Surroundings};

/// The user's acceptance of one project's policy. It is stored outside the project.
pub trait Acceptance {
    /// The fingerprint of the text that was accepted.
    fn fingerprint(&self) -> &str;

    /// That text, if a copy is kept. This is asked only when the file no longer holds it.
    fn text(&self) -> Option<String>;

    /// Whether it was given for an earlier folder at the same path. It then counts only for that
    /// very text, because the new folder may be a stranger's.
    fn is_inherited(&self) -> bool;
}

/// The policy in force in a directory, and the files that it came from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PolicyChoice<A> {
    /// If any of the files is invalid, this is [`Policy::invalid`].
    pub policy: Policy,
    /// The project: the folder of the trusted file, if the directory lies inside that.
    pub project: Option<PathBuf>,
    /// The file whose accepted text rules. Without one, the starter does.
    pub trusted: Option<TrustedFile<A>>,
    /// The files in folders where nothing was ever accepted, nearest first.
    pub untrusted: Vec<PathBuf>,
    /// What would mean something else if the user accepted it, nearest first.
    pub waiting: Vec<Waiting>,
    /// The overlays' files.
    pub overlays: Vec<PathBuf>,
}

/// A project's policy file that the user has accepted. It may have changed or gone since.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrustedFile<A> {
    /// The file.
    pub path: PathBuf,
    /// What makes it trusted.
    pub acceptance: A,
}

/// Chooses the policy in force in `surroundings`.
///
/// `user_policy` is where the user's own policy is, or would be. `acceptance_of` looks up what the
/// user has accepted for the project in a folder. It is also asked about folders with no policy
/// file, since the file may have gone.
pub fn choose_policy<A: Acceptance>(
    surroundings: &Surroundings,
    user_policy: Option<&Path>,
    acceptance_of: impl Fn(&Path) -> Option<A>,
) -> PolicyChoice<A> {
    let mut project = surroundings.project().map(Path::to_owned);
    let mut accepted = None;
    let mut untrusted = Vec::new();
    for folder in &surroundings.folders {
        let candidate = Candidate::load(folder);
        if let Some(acceptance) = candidate.accepted_by(acceptance_of(folder)) {
            project = Some(folder.clone());
            accepted = Some((candidate, acceptance));
            break;
        }
        if candidate.file.is_some() {
            untrusted.push(candidate);
        }
    }
    // A linked worktree follows its main worktree's policy, and stays a project of its own.
    if accepted.is_none()
        && let Some(folder) = surroundings.main_worktree()
    {
        let candidate = Candidate::load(&folder);
        if let Some(acceptance) = candidate.accepted_by(acceptance_of(&folder)) {
            accepted = Some((candidate, acceptance));
        }
    }
    combine(project, accepted, untrusted, user_policy)
}

/// A folder's policy file, read once so that the text that is trusted is the text that is used.
struct Candidate {
    path: PathBuf,
    /// `None` if there is no such file.
    file: Option<Result<PolicyFile, PolicyError>>,
}

impl Candidate {
    fn load(folder: &Path) -> Self {
        let path = folder.join(POLICY_PATH);
        let file = if is_there(&path) { Some(PolicyFile::load(&path)) } else { None };
        Self { path, file }
    }

    /// `acceptance`, if it counts for this folder.
    fn accepted_by<A: Acceptance>(&self, acceptance: Option<A>) -> Option<A> {
        let acceptance = acceptance?;
        if acceptance.is_inherited() && self.if_unchanged(&acceptance).is_none() {
            return None;
        }
        Some(acceptance)
    }

    /// The file, if it still holds the very text that was accepted.
    fn if_unchanged(&self, acceptance: &impl Acceptance) -> Option<&PolicyFile> {
        let file = self.file.as_ref()?.as_ref().ok()?;
        if file.fingerprint() == acceptance.fingerprint() { Some(file) } else { None }
    }

    /// The policy as it was accepted: from the file if that is unchanged, or else from the copy.
    fn as_accepted(&self, acceptance: &impl Acceptance) -> Option<PolicyFile> {
        if let Some(file) = self.if_unchanged(acceptance) {
            return Some(file.clone());
        }
        PolicyFile::parse(acceptance.text()?.as_bytes(), &self.path).ok()
    }
}

/// Builds the choice. The files are named even if one is invalid, so that the user can find it.
fn combine<A: Acceptance>(
    project: Option<PathBuf>,
    accepted: Option<(Candidate, A)>,
    untrusted: Vec<Candidate>,
    user_policy: Option<&Path>,
) -> PolicyChoice<A> {
    let untrusted_paths = untrusted.iter().map(|candidate| candidate.path.clone()).collect();
    let mut present: Vec<_> = untrusted.into_iter().map(|file| (file, Difference::New)).collect();
    let mut ruling = None;
    let mut trusted = None;
    if let Some((candidate, acceptance)) = accepted {
        ruling = candidate.as_accepted(&acceptance);
        let difference = match ruling {
            Some(_) => Difference::Changed,
            None => Difference::ChangedWithNoCopy,
        };
        trusted = Some(TrustedFile { path: candidate.path.clone(), acceptance });
        present.push((candidate, difference));
    }
    let (policy, waiting) = match layer(ruling, present, user_policy) {
        Ok(layered) => layered,
        Err(error) => (Policy::invalid(&error), Vec::new()),
    };
    PolicyChoice {
        policy,
        project,
        trusted,
        untrusted: untrusted_paths,
        waiting,
        overlays: Vec::new(),
    }
}

/// Lays the files that are `present` over the `ruling` one, and says which of them differ from it.
fn layer(
    ruling: Option<PolicyFile>,
    present: Vec<(Candidate, Difference)>,
    user_policy: Option<&Path>,
) -> Result<(Policy, Vec<Waiting>), PolicyError> {
    let mut policy = match ruling {
        Some(file) => Policy::new(file).accepted(),
        None => Policy::starter()?,
    };
    let mut waiting = Vec::new();
    for (Candidate { path, file }, difference) in present {
        let Some(file) = file.transpose()? else {
            waiting.push(Waiting { path, fingerprint: None, difference });
            continue;
        };
        if !file.means_the_same_as(policy.settings()) {
            let fingerprint = Some(file.fingerprint().to_owned());
            waiting.push(Waiting { path, fingerprint, difference });
            policy = policy.tightened_by(file);
        }
    }
    if let Some(path) = user_policy
        && path.exists()
    {
        policy = policy.with_user_policy(PolicyFile::load(path)?);
    }
    Ok((policy, waiting))
}

#[cfg(test)]
mod tests;
