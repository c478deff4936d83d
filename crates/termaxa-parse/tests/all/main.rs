//! The reader, through its public API.

mod context;
