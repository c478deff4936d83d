//! The languages in which a command can be written, one folder each.
//!
//! A front end parses its language and follows it without running anything. It reports what it
//! finds to the [`Reader`](crate::reader::Reader), and hands each program that the text starts to
//! [`programs`](crate::programs), which may in turn find more text: `bash -c "psql -c '…'"` passes
//! through here three times.
//!
//! | Folder | Reads |
//! |---|---|
//! | [`bash`] | bash and zsh, and the shells that read like them |
//! | [`powershell`], [`cmd`] | the Windows shells, which share [`windows`] |
//! | [`code`] | Python and JavaScript, and more loosely Ruby, Perl, PHP and others |
//! | [`sql`] | SQL, and the commands of database clients |

pub(crate) mod bash;
pub(crate) mod candidates;
pub(crate) mod cmd;
pub(crate) mod code;
mod download;
mod grammar;
mod optional;
pub(crate) mod powershell;
mod quotes;
mod second_reading;
pub(crate) mod sql;
pub(crate) mod windows;

pub(crate) use download::run_download;
