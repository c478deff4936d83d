//! The expansions in which zsh differs from bash.

mod files;
mod modifiers;
mod parameter;
mod patterns;
mod qualifiers;

pub(super) use modifiers::is_modifier;
pub(super) use patterns::translate;

/// Whether a word is like `=rm`, which stands for the path of that program.
pub(super) fn names_program(text: &str) -> bool {
    text.strip_prefix('=').is_some_and(|name| name.starts_with(|c: char| c.is_ascii_alphanumeric()))
}
