//! Tests of the whole store. They live in the crate so that they can interrupt its writes.

pub(crate) mod faults;
