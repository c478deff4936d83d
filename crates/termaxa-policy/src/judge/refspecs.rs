//! Keeps a wildcard in an allow from carrying a push to a branch that the rule's author did not mean.

use termaxa_parse::{Act, Effect, GitChange, GitOp, Word, is_main_line, without_heads};

use crate::pattern::{self, Case};

/// Whether `effect` pushes somewhere that only the wildcard in `pattern` lets through.
///
/// `git push origin feature/*` is about the branches that it spells, so it covers no other
/// destination. `git push*` is about any push, but not about `topic:main`.
pub(super) fn overreaches(pattern: &str, effect: &Effect) -> bool {
    let Act::Git(GitChange { op: GitOp::Push(push), .. }) = &effect.act else { return false };
    let branches = branches_in(pattern);
    if branches.is_empty() {
        return push.refspecs.iter().any(is_aimed_at_a_main_line);
    }
    push.all || !push.refspecs.iter().all(|refspec| is_among(refspec, &branches))
}

/// The destinations that a pattern spells after the remote.
fn branches_in(pattern: &str) -> Vec<&str> {
    let words = pattern.split_whitespace().skip_while(|word| !word.contains("push"));
    let operands = words.skip(1).filter(|word| !word.starts_with('-'));
    operands.skip(1).filter(|word| *word != "*").map(destination_of).collect()
}

fn is_aimed_at_a_main_line(refspec: &Word) -> bool {
    let Some(text) = refspec.known() else { return refspec.written().contains(':') };
    let source = text.split(':').next().unwrap_or_default();
    let destination = destination_of(text);
    let is_every_branch = destination.contains('*') && !destination.starts_with("refs/tags/");
    is_every_branch || (is_main_line(destination) && destination_of(source) != destination)
}

fn is_among(refspec: &Word, branches: &[&str]) -> bool {
    let Some(destination) = refspec.known().map(destination_of) else { return false };
    branches.iter().any(|branch| {
        // `m*` matches `main`, and is no way to name it.
        let is_spelt_out = branch.trim_end_matches('*') == destination || branch.contains('/');
        pattern::matches_text(branch, destination, Case::Ignored)
            && (is_spelt_out || !is_main_line(destination))
    })
}

fn destination_of(refspec: &str) -> &str {
    let name = refspec.rsplit(':').next().unwrap_or(refspec).trim_start_matches('+');
    without_heads(name)
}
