//! The reader, through its public API.

mod context;
//! The integration tests of the reader, in one binary.

mod hostile_input;
#[cfg(unix)]
mod real_bash;
mod shell_grammar;
