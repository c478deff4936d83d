//! The types that go into a reading and come out of it. Nothing here knows a shell or a program.
//!
//! A [`call`] and a [`world`] go in. A [`plan`] comes out, whose steps hold [`word`]s and
//! [`effect`]s, and an effect on a file holds a [`target`].

/// Implements `Display` for a fieldless enum with the spelling that policies and JSON use.
macro_rules! display_as_serialized {
    ($($name:ty),+) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }
    )+};
}

pub(crate) mod action;
pub(crate) mod anchors;
pub(crate) mod call;
pub(crate) mod effect;
pub(crate) mod limits;
pub(crate) mod memory;
pub(crate) mod overlay;
pub(crate) mod patch;
pub(crate) mod plan;
pub(crate) mod questions;
pub(crate) mod remotes;
pub(crate) mod target;
pub(crate) mod tool;
pub(crate) mod word;
pub(crate) mod world;
