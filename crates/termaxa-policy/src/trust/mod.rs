//! Whose policy counts.
//!
//! A policy file can come with a stranger's repository, so being there is not enough for it to
//! rule. The nearest file that the user has accepted rules, or else the starter does. Any nearer
//! file can only add asks and denies. The user's own policy lies beneath them all.

use std::path::{Path, PathBuf};

use crate::{POLICY_PATH, Policy, PolicyError, PolicyFile, Surroundings};

/// The user's acceptance of one project's policy. It is stored outside the project.
pub trait Acceptance {
    /// The fingerprint of the text that was accepted.
    fn fingerprint(&self) -> &str;

    /// Whether the acceptance extends to a file in that project with this fingerprint.
    fn covers(&self, fingerprint: &str) -> bool;
}

/// The policy in force in a directory, and the files that it came from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PolicyChoice<A> {
    /// If any of the files is invalid, this is [`Policy::invalid`].
    pub policy: Policy,
    /// The project: the folder of the trusted file, if the directory lies inside that.
    pub project: Option<PathBuf>,
    /// The file that rules. Without one, the starter does.
    pub trusted: Option<TrustedFile<A>>,
    /// The files that can only tighten, nearest first.
    pub untrusted: Vec<PathBuf>,
}

/// A project's policy file that the user has accepted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrustedFile<A> {
    /// The file.
    pub path: PathBuf,
    /// What makes it trusted.
    pub acceptance: A,
}

/// Chooses the policy in force among the files in `surroundings`.
///
/// `user_policy` is where the user's own policy is, or would be. `acceptance_of` looks up what the
/// user has accepted for the project in a folder.
pub fn choose_policy<A: Acceptance>(
    surroundings: &Surroundings,
    user_policy: Option<&Path>,
    acceptance_of: impl Fn(&Path) -> Option<A>,
) -> PolicyChoice<A> {
    let mut project = surroundings.project().map(Path::to_owned);
    let mut trusted = None;
    let mut untrusted = Vec::new();
    for folder in &surroundings.policies {
        let candidate = Candidate::load(folder);
        if let Some(acceptance) = candidate.accepted_by(acceptance_of(folder)) {
            project = Some(folder.clone());
            trusted = Some((candidate, acceptance));
            break;
        }
        let is_invalid = candidate.file.is_err();
        untrusted.push(candidate);
        if is_invalid {
            // Only reads will be allowed, whatever lies further up.
            return combine(project, None, untrusted, user_policy);
        }
    }
    // A linked worktree follows its main worktree's policy, and stays a project of its own.
    if trusted.is_none()
        && let Some(folder) = surroundings.main_worktree()
    {
        let candidate = Candidate::load(&folder);
        if let Some(acceptance) = candidate.accepted_by(acceptance_of(&folder)) {
            trusted = Some((candidate, acceptance));
        }
    }
    combine(project, trusted, untrusted, user_policy)
}

/// A project's policy file, read once so that the text that is trusted is the text that is used.
struct Candidate {
    path: PathBuf,
    file: Result<PolicyFile, PolicyError>,
}

impl Candidate {
    fn load(folder: &Path) -> Self {
        let path = folder.join(POLICY_PATH);
        let file = PolicyFile::load(&path);
        Self { path, file }
    }

    /// `acceptance`, if it covers this file. An invalid file has no fingerprint.
    fn accepted_by<A: Acceptance>(&self, acceptance: Option<A>) -> Option<A> {
        let fingerprint = self.file.as_ref().map_or("", PolicyFile::fingerprint);
        acceptance.filter(|acceptance| acceptance.covers(fingerprint))
    }
}

/// Builds the choice. The files are named even if one is invalid, so that the user can find it.
fn combine<A: Acceptance>(
    project: Option<PathBuf>,
    trusted: Option<(Candidate, A)>,
    untrusted: Vec<Candidate>,
    user_policy: Option<&Path>,
) -> PolicyChoice<A> {
    let (ruling_policy, trusted) = match trusted {
        Some((Candidate { path, file }, acceptance)) => {
            let policy = file.map(|file| accepted_policy(file, &acceptance));
            (policy, Some(TrustedFile { path, acceptance }))
        }
        None => (Policy::starter(), None),
    };
    let untrusted_paths = untrusted.iter().map(|candidate| candidate.path.clone()).collect();
    let policy = ruling_policy
        .and_then(|policy| add_other_files(policy, untrusted, user_policy))
        .unwrap_or_else(|error| Policy::invalid(&error));
    PolicyChoice { policy, project, trusted, untrusted: untrusted_paths }
}

/// An edited file still rules, but only the very text that was accepted gives explicit allows.
fn accepted_policy(file: PolicyFile, acceptance: &impl Acceptance) -> Policy {
    if file.fingerprint() == acceptance.fingerprint() {
        Policy::new(file).accepted()
    } else {
        Policy::new(file)
    }
}

fn add_other_files(
    mut policy: Policy,
    untrusted: Vec<Candidate>,
    user_policy: Option<&Path>,
) -> Result<Policy, PolicyError> {
    for candidate in untrusted {
        let file = candidate.file?;
        // A copy of the ruling file, as in a fresh clone or a worktree, has nothing to add.
        if file.fingerprint() != policy.settings().fingerprint() {
            policy = policy.tightened_by(file);
        }
    }
    if let Some(path) = user_policy
        && path.exists()
    {
        policy = policy.with_user_policy(PolicyFile::load(path)?);
    }
    Ok(policy)
}

#[cfg(test)]
mod tests;
