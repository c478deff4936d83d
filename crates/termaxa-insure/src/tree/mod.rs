//! Reads files into snapshots.

mod save;
mod secret;
mod survey;

pub use save::Progress;
pub(crate) use save::{RESERVE, Request, Scan, address_of};
pub(crate) use secret::{is_secret, may_be_shown};
pub(crate) use survey::{MAX_DEPTH, MAX_PATH, is_absence};
