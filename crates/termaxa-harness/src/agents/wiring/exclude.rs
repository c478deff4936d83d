//! Keeps a personal file out of git, by the repository's own `info/exclude`.
//!
//! `.gitignore` is the team's, and is never edited.

use std::fs;
use std::path::{Path, PathBuf};

use super::error::WiringError;
use super::site::Site;
use super::{files, layout};
use crate::Agent;

const COMMENT: &str = "# Added by `termaxa init`, and taken out by `termaxa uninstall`.";

impl Site {
    pub(super) fn exclude_from_git(&self, file: &Path) -> Result<(), WiringError> {
        let Some((list, pattern)) = self.exclusion_of(file) else { return Ok(()) };
        let mut text = files::read(&list)?.unwrap_or_default();
        if text.lines().any(|line| line == pattern) {
            return Ok(());
        }
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        files::write(&list, &format!("{text}{COMMENT}\n{pattern}\n"))
    }

    /// A line that the user wrote themselves stays. So does ours, as theirs from now on, if the file
    /// has gained settings of their own: those may hold a key, which `git add -A` would take.
    pub(super) fn stop_excluding(
        &self,
        agent: Agent,
        file: &Path,
        has_gained_settings: bool,
    ) -> Result<(), WiringError> {
        if self.is_wired_in_another_worktree(agent, file) {
            return Ok(());
        }
        let Some((list, pattern)) = self.exclusion_of(file) else { return Ok(()) };
        let Some(text) = files::read(&list)? else { return Ok(()) };
        let kept = if has_gained_settings { format!("{pattern}\n") } else { String::new() };
        let rest = text.replace(&format!("{COMMENT}\n{pattern}\n"), &kept);
        if rest == text {
            return Ok(());
        }
        if !rest.is_empty() {
            return files::write(&list, &rest);
        }
        files::remove(&list)?;
        // This fails for a folder that holds something else, which is what we want.
        _ = list.parent().map(fs::remove_dir);
        Ok(())
    }

    /// All worktrees share one list.
    fn is_wired_in_another_worktree(&self, agent: Agent, file: &Path) -> bool {
        let Some(checkout) = &self.checkout else { return false };
        let Ok(inside) = file.strip_prefix(&checkout.top) else { return false };
        let tops = checkout.other_worktrees();
        tops.iter().any(|top| layout::text_with_hook(agent, &top.join(inside)).is_some())
    }

    /// The repository's list, and the pattern in it that matches `file` alone.
    fn exclusion_of(&self, file: &Path) -> Option<(PathBuf, String)> {
        let checkout = self.checkout.as_ref()?;
        let mut pattern = String::new();
        for name in file.strip_prefix(&checkout.top).ok()? {
            pattern.push('/');
            for c in name.to_str()?.chars() {
                if matches!(c, '*' | '?' | '[' | '\\') {
                    pattern.push('\\');
                }
                pattern.push(c);
            }
        }
        Some((checkout.repository.join("info/exclude"), pattern))
    }
}
