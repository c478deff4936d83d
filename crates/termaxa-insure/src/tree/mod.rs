//! Reads files into snapshots.
//!
//! A [`Scan`] has four passes. It surveys the paths into drafts, admits the files that fit the
//! budget, reads those, and then stores each directory that changed.

mod admit;
mod draft;
mod growing_log;
mod just_read;
mod read;
mod scan;
mod secret;
mod shortlists;
mod survey;
mod targets;

pub(crate) use admit::{Allowance, MANY_LEFT_OUT};
pub(crate) use just_read::JustRead;
pub use read::Progress;
pub(crate) use read::hash_of;
pub(crate) use scan::{Request, Scan, store_directory};
pub(crate) use secret::{is_secret, may_be_shown};
pub(crate) use survey::{MAX_PATH, is_absence, is_too_deep};
pub(crate) use targets::Targets;
