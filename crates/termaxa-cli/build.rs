//! Links the unwinder statically on Linux with glibc. The hook starts afresh for every tool call,
//! and this spares each start the loading of `libgcc_s`.
//!
//! It is here and not in `.cargo/config.toml`, which `cargo install --git` does not read.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs, io};

const UNWINDER: &str = "static:+whole-archive,-bundle=gcc_eh";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if variable("CARGO_CFG_TARGET_OS") != "linux" || variable("CARGO_CFG_TARGET_ENV") != "gnu" {
        return;
    }
    // Not every toolchain has the static library.
    if can_link(UNWINDER).unwrap_or(false) {
        println!("cargo::rustc-link-lib={UNWINDER}");
    }
}

/// Whether an empty program links with `library`, under this build's compiler, flags and linker.
fn can_link(library: &str) -> io::Result<bool> {
    let folder = variable("OUT_DIR");
    let source = Path::new(&folder).join("probe.rs");
    fs::write(&source, "fn main() {}")?;

    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(&source).args(["--out-dir", &folder, "--target", &variable("TARGET"), "-l", library]);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    Ok(rustc.stderr(Stdio::null()).status()?.success())
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
