//! Links the Linux binary for a quick start, because the hook starts afresh for every tool call.
//!
//! This is here and not in `.cargo/config.toml`, which `cargo install --git` does not read.
//! `docs/performance.md` says what each option saves, and SECURITY.md has the trade-off.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-env-changed=TERMAXA_PIE");
    println!("cargo::rerun-if-changed=hot.ld");
    if variable("CARGO_CFG_TARGET_OS") != "linux" || variable("CARGO_CFG_TARGET_ENV") != "gnu" {
        return;
    }
    let mut options = Vec::new();
    if !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static") {
        // No relocations to apply.
        options.extend((variable("TERMAXA_PIE") != "1").then(|| "-no-pie".to_owned()));
    }
    // Only LLD knows this option. GNU ld takes the script too, but is very slow to apply it.
    if variable("PROFILE") == "release" && links_with("-Clink-arg=-Wl,--no-warn-symbol-ordering") {
        // The code that a hook runs lies together, and so takes few page faults.
        options.push(format!("-T{}/hot.ld", variable("CARGO_MANIFEST_DIR")));
    }
    for option in options.iter().filter(|option| links_with(&format!("-Clink-arg={option}"))) {
        println!("cargo::rustc-link-arg-bins={option}");
    }
    // One shared library fewer to load.
    let unwinder = "static:+whole-archive,-bundle=gcc_eh";
    if links_with(&format!("-l{unwinder}")) {
        println!("cargo::rustc-link-lib={unwinder}");
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// Whether an empty program links with this argument. Not every linker takes them all.
fn links_with(argument: &str) -> bool {
    let (flags, folder) = (variable("CARGO_ENCODED_RUSTFLAGS"), variable("OUT_DIR"));
    let source = Path::new(&folder).join("probe.rs");
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(&source).args(["--out-dir", &folder, "--target", &variable("TARGET"), argument]);
    rustc.args(flags.split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    fs::write(&source, "fn main() {}").is_ok()
        && rustc.stderr(Stdio::null()).status().is_ok_and(|status| status.success())
}
