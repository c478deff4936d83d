//! The integration tests of the reader, in one binary.

mod context;
mod hostile_files;
mod hostile_input;
mod local_programs;
mod option_lists;
#[cfg(unix)]
mod real_bash;
mod shell_grammar;
