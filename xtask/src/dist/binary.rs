//! Builds each target's binary, or takes one that was built elsewhere.

use std::fs;
use std::path::{self, PathBuf};

use super::platform::{Platform, Processor, System};
use crate::{Result, cargo, cross, execute, target};

/// The oldest glibc that Rust supports is 2.17.
const OLDEST_GLIBC: u32 = 17;

pub(super) struct Binary {
    pub(super) platform: Platform,
    pub(super) bytes: Vec<u8>,
    /// The 34 of glibc 2.34: the newest whose symbols it needs. A static binary has the oldest.
    pub(super) glibc: u32,
    path: PathBuf,
}

/// One binary for each platform. `given` is empty, or has a file for each.
pub(super) fn gather(platforms: &[Platform], given: &[PathBuf]) -> Result<Vec<Binary>> {
    if !given.is_empty() && given.len() != platforms.len() {
        return Err("give one --binary for each --target, or none".into());
    }
    let mut binaries = Vec::new();
    for (index, &platform) in platforms.iter().enumerate() {
        let path = match given.get(index) {
            Some(path) => path::absolute(path)?,
            None => build(platform)?,
        };
        binaries.push(Binary::read(platform, path)?);
    }
    Ok(binaries)
}

/// A binary that this machine can run, to ask for its man pages and the like.
pub(super) fn runnable(binaries: &[Binary]) -> Result<PathBuf> {
    if let Some(binary) = binaries.iter().find(|binary| binary.platform.runs_here()) {
        return Ok(binary.path.clone());
    }
    execute(cargo().args(["build", "--locked"]))?;
    Ok(target().join("debug").join(Platform::host()?.program()))
}

fn build(platform: Platform) -> Result<PathBuf> {
    if platform == Platform::host()? {
        execute(cargo().args(["build", "--release", "--locked"]))?;
        return Ok(target().join("release").join(platform.program()));
    }
    let mut build = cross::cargo(platform.target, "rustc")?;
    build.args(["--release", "--package", "termaxa-cli", "--bin", "termaxa"]);
    if platform.system == System::Musl {
        // zig brings the C library, which a standard library that is built from source lacks.
        build.args(["--", "-C", "link-self-contained=no"]);
    }
    execute(&mut build)?;
    Ok(cross::output().join(platform.target).join("release").join(platform.program()))
}

impl Binary {
    fn read(platform: Platform, path: PathBuf) -> Result<Self> {
        let shown = path.display();
        let bytes = fs::read(&path).map_err(|error| format!("cannot read {shown}: {error}"))?;
        if !is_built_for(platform, &bytes) {
            let target = platform.target;
            return Err(format!("{shown} is no program for {target}. Check the order.").into());
        }
        let glibc = newest_glibc(&bytes);
        if platform.system == System::Musl && glibc.is_some() {
            return Err(format!("{shown} needs glibc. Name a -gnu target for it.").into());
        }
        Ok(Self { platform, bytes, glibc: glibc.unwrap_or(0).max(OLDEST_GLIBC), path })
    }
}

/// Whether the header names this system's format, and this processor.
fn is_built_for(platform: Platform, bytes: &[u8]) -> bool {
    let has = |at: usize, wanted: &[u8]| bytes.get(at..at + wanted.len()) == Some(wanted);
    let is_x64 = platform.processor == Processor::X64;
    match platform.system {
        System::Glibc | System::Musl => {
            has(0, b"\x7fELF") && has(18, if is_x64 { b"\x3e\0" } else { b"\xb7\0" })
        }
        System::Mac => {
            has(0, b"\xcf\xfa\xed\xfe") && has(4, if is_x64 { b"\x07" } else { b"\x0c" })
        }
        System::Windows => {
            let Some(&[low, high]) = bytes.get(60..62) else { return false };
            let header = usize::from(u16::from_le_bytes([low, high]));
            has(header, if is_x64 { b"PE\0\0\x64\x86" } else { b"PE\0\0\x64\xaa" })
        }
    }
}

/// The versions of the symbols that a binary needs are among its strings, as `GLIBC_2.34`.
fn newest_glibc(bytes: &[u8]) -> Option<u32> {
    let prefix = b"\0GLIBC_2.";
    let mut newest = None;
    for start in memchr::memmem::find_iter(bytes, prefix) {
        let digits = bytes[start + prefix.len()..].split(|byte| !byte.is_ascii_digit()).next()?;
        newest = newest.max(String::from_utf8_lossy(digits).parse().ok());
    }
    // Packed relocations are asked for by this name, and came with 2.36.
    if memchr::memmem::find(bytes, b"\0GLIBC_ABI_DT_RELR\0").is_some() {
        newest = newest.max(Some(36));
    }
    newest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_glibc_is_found_by_number() {
        assert_eq!(newest_glibc(b"\0GLIBC_2.9\0GLIBC_2.34\0GLIBC_2.2.5\0"), Some(34));
        assert_eq!(newest_glibc(b"\0GLIBC_2.34\0GLIBC_ABI_DT_RELR\0"), Some(36));
        assert_eq!(newest_glibc(b"static"), None);
    }

    #[test]
    fn a_binary_fits_only_its_own_platform() {
        let bytes = fs::read(std::env::current_exe().unwrap()).unwrap();
        for system in [System::Glibc, System::Mac, System::Windows] {
            for processor in [Processor::X64, Processor::Arm64] {
                let host = Platform::host().unwrap();
                let platform = Platform { system, processor, ..host };
                let is_host = system.name() == host.system.name() && processor == host.processor;
                assert_eq!(is_built_for(platform, &bytes), is_host, "{platform:?}");
            }
        }
    }
}
