//! Links the Linux binary at a fixed address.
//!
//! The hook starts afresh for every tool call, and applying relocations is most of what a start
//! costs. This is here and not in `.cargo/config.toml`, which `cargo install --git` does not read.
//! SECURITY.md has the trade-off.

use std::env;

fn main() {
    println!("cargo::rerun-if-env-changed=TERMAXA_PIE");
    let is = |key: &str, value: &str| env::var(key).is_ok_and(|actual| actual == value);
    let is_static =
        env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if is("CARGO_CFG_TARGET_OS", "linux")
        && is("CARGO_CFG_TARGET_ENV", "gnu")
        && !is_static
        && !is("TERMAXA_PIE", "1")
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
