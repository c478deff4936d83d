//! A zsh command line.

#![no_main]

use termaxa_parse::Shell;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| termaxa_fuzz::judge_command(bytes, Shell::Zsh));
