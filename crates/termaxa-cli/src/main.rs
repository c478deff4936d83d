//! A gate between an AI coding agent and the shell.

fn main() {}
