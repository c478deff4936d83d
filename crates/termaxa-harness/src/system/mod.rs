//! The boundaries that the operating system can hold against an agent: another account, a kernel
//! sandbox, and the user's own desktop.

pub mod desktop;
pub mod detached;
pub(crate) mod locate;
#[cfg(unix)]
pub mod sandbox;
pub mod supervisor;
