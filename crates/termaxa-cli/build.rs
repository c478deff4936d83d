//! Two choices for the linker on Linux with glibc. The hook starts afresh for every tool call, and
//! each of them spares the loader some work.
//!
//! They are here and not in `.cargo/config.toml`, which `cargo install --git` does not read.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs, io};

/// With the unwinder linked in, `libgcc_s` need not be loaded. Not every toolchain has this library.
const UNWINDER: &str = "static:+whole-archive,-bundle=gcc_eh";
/// This shrinks the list of addresses that each start has to patch. It needs glibc 2.36.
const PACKED_RELOCATIONS: &str = "-Wl,-z,pack-relative-relocs";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_glibc =
        variable("CARGO_CFG_TARGET_OS") == "linux" && variable("CARGO_CFG_TARGET_ENV") == "gnu";
    // A program for another kind of machine cannot be tried here.
    if !is_glibc || variable("HOST") != variable("TARGET") {
        return;
    }
    if works_with(&format!("-l{UNWINDER}")).unwrap_or(false) {
        println!("cargo::rustc-link-lib={UNWINDER}");
    }
    if works_with(&format!("-Clink-arg={PACKED_RELOCATIONS}")).unwrap_or(false) {
        println!("cargo::rustc-link-arg-bins={PACKED_RELOCATIONS}");
    }
}

/// Whether an empty program links and runs with `option`, under this build's compiler and linker.
fn works_with(option: &str) -> io::Result<bool> {
    let program = Path::new(&variable("OUT_DIR")).join("probe");
    let source = program.with_extension("rs");
    fs::write(&source, "fn main() {}")?;

    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(&source).arg("-o").arg(&program).arg(option);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    Ok(succeeds(&mut rustc)? && succeeds(&mut Command::new(&program))?)
}

fn succeeds(command: &mut Command) -> io::Result<bool> {
    Ok(command.stderr(Stdio::null()).status()?.success())
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
