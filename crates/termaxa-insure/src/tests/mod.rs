//! Tests of the whole store. They live in the crate so that they can interrupt its writes.

#[cfg(unix)]
mod authorship;
#[cfg(unix)]
pub(crate) mod bench;
#[cfg(unix)]
mod damage;
#[cfg(unix)]
mod disk_use;
#[cfg(unix)]
mod encryption;
#[cfg_attr(not(unix), expect(dead_code, reason = "only the Unix tests inject a fault"))]
pub(crate) mod faults;
#[cfg(unix)]
mod formats;
#[cfg(unix)]
mod history;
#[cfg(unix)]
mod left_out;
#[cfg(unix)]
mod random;
#[cfg(unix)]
mod restoring;
#[cfg(unix)]
mod saving;
#[cfg(unix)]
mod sessions;
#[cfg(unix)]
mod supplying;
#[cfg(unix)]
mod units;
