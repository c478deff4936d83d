//! The types that every other part, and every other crate, speaks in.

pub(crate) mod action;
pub(crate) mod call;
pub(crate) mod effect;
pub mod limits;
pub(crate) mod memory;
pub(crate) mod plan;
pub(crate) mod target;
pub(crate) mod word;
pub(crate) mod world;
