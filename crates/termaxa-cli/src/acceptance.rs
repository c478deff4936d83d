//! Accepting a policy. Its text goes into the project's state, and its webhook's URL into the vault.

use std::path::Path;
use std::time::{Duration, Instant};

use termaxa_insure::Vault;
use termaxa_policy::{AcceptedPolicy, POLICY_PATH, PolicyFile, Waiting};
use termaxa_preview::repo::Repository;

use crate::context::Context;
use crate::failure::Failure;

const GIT_TIME: Duration = Duration::from_secs(30);

impl Context {
    /// Makes `file` the policy of the project in `folder`, whatever its work tree holds later.
    pub fn accept_policy(&self, folder: &Path, file: &PolicyFile) -> Result<(), Failure> {
        let text = self.seal_webhook(file)?;
        let state = self.home()?.open(Some(folder))?;
        // The user's own choice of mode is dropped once the policy says the same, so that they follow
        // its next change. One that was made before there was any policy is dropped too.
        let is_first = state.accepted().ok().flatten().is_none();
        if is_first || state.mode_choice().get().as_deref() == Some(file.mode.as_str()) {
            state.mode_choice().clear()?;
        }
        Ok(state.accept(file.fingerprint(), &text)?)
    }

    /// Keeps the URL that `file` spells out as a secret, and returns the text that refers to that.
    fn seal_webhook(&self, file: &PolicyFile) -> Result<String, Failure> {
        if let Some(notify) = &file.notify
            && let Some(name) = notify.name_for_url()
        {
            Vault::open(self.home()?.path()).set(&name, &notify.webhook)?;
        }
        Ok(file.text_without_webhook())
    }

    /// Lets go of the accepted policy, whose file the user has removed.
    pub fn accept_removal_of_policy(&self) -> Result<(), Failure> {
        match &self.trusted {
            Some(trusted) => Ok(trusted.acceptance.state.accept_removal()?),
            None => Ok(()),
        }
    }

    /// Makes sure that the accepted policy outlives its file. The first release kept only its
    /// fingerprint, and an inherited acceptance lasts only while the file is unchanged.
    pub(crate) fn secure_accepted_policy(&self) -> Result<(), Failure> {
        let Some(trusted) = &self.trusted else { return Ok(()) };
        let AcceptedPolicy { accepted, state, .. } = &trusted.acceptance;
        let file = self.policy.settings();
        if file.fingerprint() != accepted.fingerprint {
            return Ok(());
        }
        if accepted.text.is_none() || accepted.is_inherited {
            let mut complete = accepted.clone();
            complete.text = Some(self.seal_webhook(file)?);
            self.home()?.open(state.root())?.adopt(&complete)?;
        }
        Ok(())
    }

    /// Fails if a change to the accepted policy waits. A sandbox or a supervisor reads the policy
    /// only at its start, so the user would otherwise learn too late that their edit does not apply.
    pub fn require_accepted_policy(&self) -> Result<(), Failure> {
        self.valid_policy()?;
        if self.changed_policy().is_none() || self.is_policy_put_aside() {
            return Ok(());
        }
        let path = self.root().unwrap_or(&self.cwd).join(POLICY_PATH);
        Err(Failure::usage(
            format!("{} has changed or gone since you accepted it", path.display()),
            "Read it and run `termaxa policy accept`. If it has gone, `termaxa init` puts it back.",
        ))
    }

    /// Whether the accepted policy rules here though git has put its file aside, as an older branch,
    /// a stash and a sparse checkout do. A file that the user has deleted does not count.
    pub fn is_policy_put_aside(&self) -> bool {
        let (Some(project), Some(checkout)) = (self.project_to_wire(), self.checkout()) else {
            return false;
        };
        let policy = project.join(POLICY_PATH);
        self.stored_copy_for(&policy).is_some()
            && policy.symlink_metadata().is_err()
            && is_held_aside(&checkout.top, &policy).unwrap_or(false)
    }

    /// The text that the user accepted for the policy file at `path`, as they wrote it.
    pub fn accepted_text_for(&self, path: &Path) -> Option<String> {
        let stored = self.stored_copy_for(path)?;
        Some(self.with_webhook_unsealed(stored, path).unwrap_or_else(|| stored.to_owned()))
    }

    /// The stored copy of the policy at `path`. A linked worktree follows its main worktree's.
    fn stored_copy_for(&self, path: &Path) -> Option<&str> {
        let trusted = self.trusted.as_ref()?;
        let main_worktree = self.checkout().and_then(|checkout| checkout.main_worktree);
        let is_mains = main_worktree.is_some_and(|main| trusted.path == main.join(POLICY_PATH));
        if trusted.path != path && !is_mains {
            return None;
        }
        trusted.acceptance.accepted.text.as_deref()
    }

    /// Reverses [`Self::seal_webhook`]. `None` if the accepted file spelt out no URL.
    fn with_webhook_unsealed(&self, stored: &str, path: &Path) -> Option<String> {
        let notify = PolicyFile::parse(stored.as_bytes(), path).ok()?.notify?;
        let url = Vault::open(self.home().ok()?.path()).get(notify.secret()?).ok()??;
        let text = stored.replace(&notify.webhook, &url);
        // A secret that the user named in the file must stay out of it.
        let file = PolicyFile::parse(text.as_bytes(), path).ok()?;
        let accepted = &self.trusted.as_ref()?.acceptance.accepted;
        if file.fingerprint() == accepted.fingerprint { Some(text) } else { None }
    }

    /// How the trusted file differs from what the user accepted, if it does.
    pub(crate) fn changed_policy(&self) -> Option<&Waiting> {
        let trusted = self.trusted.as_ref()?;
        self.waiting.iter().find(|waiting| waiting.path == trusted.path)
    }
}

/// Whether git holds `file`, which is missing from the work tree at `top`, for another checkout.
fn is_held_aside(top: &Path, file: &Path) -> Result<bool, Failure> {
    let Some(repository) = Repository::at(top) else { return Ok(false) };
    let git = repository.git(Instant::now() + GIT_TIME);
    let path = file.strip_prefix(top)?.to_string_lossy().replace('\\', "/");

    // `S` marks a file that a sparse checkout leaves out. Any other mark means that it was deleted.
    if let Some(&mark) = git.run(&["ls-files", "-t", "--", &path], b"")?.first() {
        return Ok(mark == b'S');
    }
    let branches = git.text(&["rev-parse", "--branches", "--remotes"], b"")?;
    // With no stash there is no such ref.
    let stashes = git.text(&["rev-list", "--walk-reflogs", "refs/stash"], b"").unwrap_or_default();
    let mut questions = String::new();
    for commit in branches.lines().chain(stashes.lines()) {
        // A stash keeps its untracked files in its third parent.
        questions.push_str(&format!("{commit}:{path}\n{commit}^3:{path}\n"));
    }
    let answers = git.text(&["cat-file", "--batch-check=%(objecttype)"], questions.as_bytes())?;
    Ok(answers.lines().any(|answer| answer == "blob"))
}
