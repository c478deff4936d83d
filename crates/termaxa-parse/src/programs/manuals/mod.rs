//! Every option of the programs for which a partial list is not enough.
//!
//! `cargo xtask options` holds these lists against the `--help` of the programs that are installed.

mod git;
pub(super) mod inspectors;
pub(super) mod positional;

use super::args::Syntax;

/// The options of a program. Each list is names with spaces between.
#[derive(Debug)]
#[non_exhaustive]
pub struct Manual {
    commands: &'static str,
    /// The options that take the next word as their value.
    pub valued: &'static str,
    /// The options that take no value, or take one only when it is attached.
    pub flags: &'static str,
}

/// Every manual that the reader has.
pub fn manuals() -> impl Iterator<Item = &'static Manual> {
    [inspectors::ALL, git::ALL, positional::ALL].into_iter().flatten().copied()
}

/// The manual of a command such as `ls` or `git log`.
pub(super) fn find(command: &str) -> Option<&'static Manual> {
    manuals().find(|manual| manual.commands().any(|name| name == command))
}

/// Whether a program is one of those that only look at files.
pub(super) fn is_inspector(program: &str) -> bool {
    inspectors::ALL.iter().any(|manual| manual.commands == program)
}

impl Manual {
    /// The commands that have these options, such as `ls` or `git log`.
    pub fn commands(&self) -> impl Iterator<Item = &'static str> {
        self.commands.split(", ")
    }

    /// The GNU style, in which a long option may be cut short.
    pub(super) fn syntax(&self) -> Syntax<'static> {
        Syntax { valued: self.valued, flags: self.flags, abbreviates: true, ..Syntax::default() }
    }
}
