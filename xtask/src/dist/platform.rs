//! The targets that can be packed.

use std::env;

use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Platform {
    pub(super) target: &'static str,
    pub(super) system: System,
    pub(super) processor: Processor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum System {
    /// Linux, with the machine's glibc.
    Glibc,
    /// Any Linux, since the binary is static.
    Musl,
    Mac,
    Windows,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Processor {
    X64,
    Arm64,
}

const TARGETS: &[(&str, System, Processor)] = &[
    ("x86_64-unknown-linux-gnu", System::Glibc, Processor::X64),
    ("aarch64-unknown-linux-gnu", System::Glibc, Processor::Arm64),
    ("x86_64-unknown-linux-musl", System::Musl, Processor::X64),
    ("aarch64-unknown-linux-musl", System::Musl, Processor::Arm64),
    ("x86_64-apple-darwin", System::Mac, Processor::X64),
    ("aarch64-apple-darwin", System::Mac, Processor::Arm64),
    ("x86_64-pc-windows-msvc", System::Windows, Processor::X64),
    ("aarch64-pc-windows-msvc", System::Windows, Processor::Arm64),
    ("x86_64-pc-windows-gnu", System::Windows, Processor::X64),
];

impl Platform {
    /// The platforms of `targets`, or this machine's if there are none.
    pub(super) fn all_of(targets: &[String]) -> Result<Vec<Self>> {
        if targets.is_empty() {
            return Ok(vec![Self::host()?]);
        }
        let mut platforms: Vec<Self> = Vec::new();
        for target in targets {
            let platform = Self::named(target)?;
            if let Some(twin) = platforms.iter().find(|other| other.serves_the_same_as(platform)) {
                let twin = twin.target;
                return Err(format!("{twin} and {target} would share a package. Drop one.").into());
            }
            platforms.push(platform);
        }
        Ok(platforms)
    }

    pub(super) fn host() -> Result<Self> {
        Self::named(&crate::cross::ask_rustc(&["--print", "host-tuple"])?)
    }

    fn named(name: &str) -> Result<Self> {
        let Some(&(target, system, processor)) = TARGETS.iter().find(|row| row.0 == name) else {
            let known: Vec<_> = TARGETS.iter().map(|row| row.0).collect();
            let known = known.join(", ");
            return Err(format!("there are no packages for `{name}`. Choose from {known}.").into());
        };
        Ok(Self { target, system, processor })
    }

    fn serves_the_same_as(self, other: Self) -> bool {
        self.processor == other.processor && self.system.name() == other.system.name()
    }

    pub(super) fn runs_here(self) -> bool {
        self.target.starts_with(env::consts::ARCH) && self.system.name() == env::consts::OS
    }

    /// The binary's file name.
    pub(super) fn program(self) -> String {
        let suffix = if self.system == System::Windows { ".exe" } else { "" };
        format!("{}{suffix}", super::names::PROGRAM)
    }
}

impl System {
    pub(super) fn is_linux(self) -> bool {
        matches!(self, Self::Glibc | Self::Musl)
    }

    /// As Rust and Homebrew spell it.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Glibc | Self::Musl => "linux",
            Self::Mac => "macos",
            Self::Windows => "windows",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn targets_that_cannot_be_packed_together_are_refused() {
        for (targets, message) in [
            (["x86_64-unknown-linux-gnu", "x86_64-unknown-linux-musl"], "would share a package"),
            (["aarch64-apple-darwin", "macos"], "no packages for `macos`"),
        ] {
            let error = Platform::all_of(&targets.map(String::from)).unwrap_err();
            assert!(error.to_string().contains(message), "{error}");
        }
    }
}
