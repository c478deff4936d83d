//! `cargo xtask cross`: cargo for another system, from Linux.
//!
//! A target's standard library is rustup's where that is installed, and is otherwise built from
//! source. Windows is linked by MinGW, and every other target by zig. What is missing is fetched once,
//! into `~/.cache/termaxa-cross`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::{Result, execute, write_file};

pub(crate) const WINDOWS: &str = "x86_64-pc-windows-gnu";
pub(crate) const MINGW: &str = "x86_64-w64-mingw32-gcc";

const ZIG_VERSION: &str = "0.17.1";
const ZIGBUILD_VERSION: &str = "0.24.1";
/// Where the standard library's source is, in a sysroot.
const LIBRARY: &str = "lib/rustlib/src/rust/library";
/// Our dependencies link these and use nothing of them, so empty ones stand in for Apple's SDK.
const FRAMEWORKS: [&str; 2] = ["CoreFoundation", "SystemConfiguration"];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Such as aarch64-apple-darwin or x86_64-pc-windows-gnu
    target: String,
    /// build, clippy, rustc or test
    subcommand: String,
    /// Passed on to cargo
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

pub(crate) fn run(options: &Options) -> Result {
    execute(cargo(&options.target, &options.subcommand)?.args(&options.arguments))
}

/// Where cross builds go, each under its target's name. They are kept apart from the host's, whose
/// build scripts would otherwise run again after each of them.
pub(crate) fn output() -> PathBuf {
    crate::target().join("cross")
}

/// `cargo SUBCOMMAND --target TARGET`, ready for more arguments.
pub(crate) fn cargo(target: &str, subcommand: &str) -> Result<Command> {
    let mut command =
        if target == WINDOWS { with_mingw(subcommand)? } else { with_zig(subcommand)? };
    command.args(["--locked", "--target", target]).env("CARGO_TARGET_DIR", output());
    forget_own_package(&mut command);

    let mut flags = Vec::new();
    if !has_standard_library(target)? {
        let source = standard_library_source()?;
        command.arg("-Zbuild-std=std,panic_abort");
        command.env("RUSTC_BOOTSTRAP", "1").env("__CARGO_TESTS_ONLY_SRC_ROOT", &source);
        if target == WINDOWS {
            flags.push(format!("-L {}", startup_objects(&source)?.display()));
        }
    }
    if target.ends_with("apple-darwin") {
        flags.push(format!("-L framework={}", empty_frameworks()?.display()));
    }
    command.env(setting(target, "RUSTFLAGS"), flags.join(" "));
    Ok(command)
}

/// The variable that holds one of cargo's settings for a target.
pub(crate) fn setting(target: &str, name: &str) -> String {
    format!("CARGO_TARGET_{}_{name}", target.to_uppercase().replace('-', "_"))
}

/// A tool's folder in the cache. If it is missing, `make` fills a draft, which then takes its place.
pub(crate) fn cached(name: &str, make: impl FnOnce(&Path) -> Result) -> Result<PathBuf> {
    let cache = match env::var_os("XDG_CACHE_HOME") {
        Some(cache) => PathBuf::from(cache),
        None => env::home_dir().ok_or("there is no home folder to keep tools in")?.join(".cache"),
    };
    let tools = cache.join("termaxa-cross");
    let folder = tools.join(name);
    if !folder.exists() {
        fs::create_dir_all(&tools)?;
        let scratch = tempfile::tempdir_in(&tools)?;
        let draft = scratch.path().join(name);
        make(&draft)?;
        fs::rename(draft, &folder)?;
    }
    Ok(folder)
}

fn with_mingw(subcommand: &str) -> Result<Command> {
    if which::which(MINGW).is_err() {
        return Err("MinGW is missing. Install gcc-mingw-w64-x86-64-win32.".into());
    }
    let mut command = crate::cargo();
    command.arg(subcommand);
    Ok(command)
}

fn with_zig(subcommand: &str) -> Result<Command> {
    let tools = cached(&format!("zig-{ZIG_VERSION}-{ZIGBUILD_VERSION}"), |folder| {
        let mut pip = Command::new("python3");
        pip.args(["-m", "pip", "install", "--quiet", "--target"]).arg(folder);
        pip.arg(format!("ziglang=={ZIG_VERSION}"));
        execute(pip.arg(format!("cargo-zigbuild=={ZIGBUILD_VERSION}")))
    })?;
    let mut command = Command::new(tools.join("bin/cargo-zigbuild"));
    command.arg(if subcommand == "build" { "zigbuild" } else { subcommand });
    command.current_dir(crate::root()).env("CARGO_ZIGBUILD_ZIG_PATH", tools.join("ziglang/zig"));
    Ok(command)
}

/// Cargo describes xtask to itself in these variables, and some build scripts run again when they change.
fn forget_own_package(command: &mut Command) {
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&name);
        }
    }
}

pub(crate) fn has_standard_library(target: &str) -> Result<bool> {
    Ok(Path::new(&ask_rustc(&["--print", "target-libdir", "--target", target])?).is_dir())
}

fn standard_library_source() -> Result<PathBuf> {
    let installed = Path::new(&ask_rustc(&["--print", "sysroot"])?).join(LIBRARY);
    if installed.is_dir() {
        return Ok(installed);
    }
    let version = rust_version()?;
    let folder = cached(&format!("rust-src-{version}"), |folder| {
        let mut micromamba = Command::new("micromamba");
        micromamba.args(["create", "-q", "-y", "-c", "conda-forge", "--no-deps", "-p"]).arg(folder);
        execute(micromamba.arg(format!("rust-src={version}")))
    })?;
    Ok(folder.join(LIBRARY))
}

/// MinGW's programs begin and end with two objects that cargo does not build with the library.
fn startup_objects(source: &Path) -> Result<PathBuf> {
    cached(&format!("startup-{}", rust_version()?), |folder| {
        fs::create_dir(folder)?;
        for name in ["rsbegin", "rsend"] {
            let mut rustc = Command::new("rustc");
            rustc.env("RUSTC_BOOTSTRAP", "1").args(["--target", WINDOWS, "--emit=obj", "-o"]);
            rustc.arg(folder.join(format!("{name}.o")));
            execute(rustc.arg(source.join(format!("rtstartup/{name}.rs"))))?;
        }
        Ok(())
    })
}

fn empty_frameworks() -> Result<PathBuf> {
    cached("frameworks", |folder| {
        for name in FRAMEWORKS {
            let stub = format!(
                "--- !tapi-tbd\ntbd-version: 4\ntargets: [ arm64-macos, x86_64-macos ]\n\
                 install-name: '/System/Library/Frameworks/{name}.framework/Versions/A/{name}'\n...\n"
            );
            write_file(&folder.join(format!("{name}.framework/{name}.tbd")), &stub)?;
        }
        Ok(())
    })
}

fn rust_version() -> Result<String> {
    let line = ask_rustc(&["--version"])?;
    Ok(line.split(' ').nth(1).ok_or("rustc gave no version")?.to_owned())
}

pub(crate) fn ask_rustc(arguments: &[&str]) -> Result<String> {
    let output = Command::new("rustc").args(arguments).output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}
