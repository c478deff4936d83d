//! Development tasks for this repository.

fn main() {}
