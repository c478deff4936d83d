//! Backs up what a command would destroy, and restores it.

pub mod git;
