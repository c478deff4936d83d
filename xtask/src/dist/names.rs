//! What the packages are called. None of these names is registered anywhere.

/// The package's name for pip, npm, dpkg, Homebrew and Claude Code. It is not the program's, which
/// another project has taken in some registries. Use only lower-case letters and dashes.
pub(super) const PACKAGE: &str = "termaxa-gate";
/// The command, whatever the package is called.
pub(super) const PROGRAM: &str = "termaxa";

pub(super) const AUTHORS: &str = "The Termaxa developers";
/// dpkg wants an address. This one is reserved never to exist.
pub(super) const EMAIL: &str = "developers@termaxa.invalid";

pub(super) const SUMMARY: &str = "Gate between an AI coding agent and the shell";
/// Its lines are short, for dpkg.
pub(super) const DESCRIPTION: &str = "\
For each command, Termaxa decides by a policy that you can read, previews what
would be destroyed, takes a backup that it can restore, and records it.
To begin, run `termaxa demo`, and then `termaxa init` in a project.
";

pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");
pub(super) const LICENSE: &str = env!("CARGO_PKG_LICENSE");
pub(super) const CHECKSUMS: &str = "SHA256SUMS";
