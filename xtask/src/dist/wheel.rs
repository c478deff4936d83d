//! The wheel. The binary is one of its scripts, so an installer puts it on `PATH` with no Python before it.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sha2::{Digest, Sha256};

use super::binary::Binary;
use super::bundle::Bundle;
use super::extras::Extras;
use super::names::{DESCRIPTION, LICENSE, PACKAGE, SUMMARY, VERSION};
use super::platform::{Processor, System};
use crate::Result;

pub(super) fn file(binary: &Binary) -> String {
    format!("{}-py3-none-{}.whl", stem(), platform_tags(binary).join("."))
}

pub(super) fn pack(binary: &Binary, extras: &Extras) -> Result<Vec<u8>> {
    let data = format!("{}.data", stem());
    let info = format!("{}.dist-info", stem());
    let mut bundle = Bundle::default();
    bundle.add_program(format!("{data}/scripts/{}", binary.platform.program()), &*binary.bytes);
    bundle.add_all(&format!("{data}/data/share/man/man1/"), &extras.man_pages);
    bundle.add_all(&format!("{info}/licenses/"), &extras.licenses);
    bundle.add(format!("{info}/METADATA"), metadata(extras));

    let mut wheel = "Wheel-Version: 1.0\nGenerator: xtask\nRoot-Is-Purelib: false\n".to_owned();
    for tag in platform_tags(binary) {
        wheel += &format!("Tag: py3-none-{tag}\n");
    }
    bundle.add(format!("{info}/WHEEL"), wheel);

    let mut record = String::new();
    for (path, bytes) in bundle.files() {
        let digest = URL_SAFE_NO_PAD.encode(Sha256::digest(bytes));
        record += &format!("{path},sha256={digest},{}\n", bytes.len());
    }
    record += &format!("{info}/RECORD,,\n");
    bundle.add(format!("{info}/RECORD"), record);
    bundle.to_zip()
}

fn metadata(extras: &Extras) -> String {
    let version = python_version(VERSION);
    let mut text = format!(
        "Metadata-Version: 2.4\nName: {PACKAGE}\nVersion: {version}\nSummary: {SUMMARY}\n\
         License-Expression: {LICENSE}\nDescription-Content-Type: text/markdown\n"
    );
    for (name, _) in extras.licenses.files() {
        text += &format!("License-File: {name}\n");
    }
    format!("{text}\n{DESCRIPTION}")
}

fn stem() -> String {
    format!("{}-{}", PACKAGE.replace('-', "_"), python_version(VERSION))
}

/// Cargo's `1.0.0-rc.1` is Python's `1.0.0rc1`.
fn python_version(version: &str) -> String {
    let Some((release, early)) = version.split_once('-') else { return version.to_owned() };
    format!("{release}{}", early.replace('.', "").replace("alpha", "a").replace("beta", "b"))
}

fn platform_tags(binary: &Binary) -> Vec<String> {
    let machine = match binary.platform.processor {
        Processor::X64 => "x86_64",
        Processor::Arm64 => "aarch64",
    };
    let manylinux = format!("manylinux_2_{}_{machine}", binary.glibc);
    // The versions of macOS are the oldest that Rust builds for.
    match (binary.platform.system, binary.platform.processor) {
        (System::Glibc, _) => vec![manylinux],
        (System::Musl, _) => vec![manylinux, format!("musllinux_1_1_{machine}")],
        (System::Mac, Processor::X64) => vec!["macosx_10_12_x86_64".into()],
        (System::Mac, Processor::Arm64) => vec!["macosx_11_0_arm64".into()],
        (System::Windows, Processor::X64) => vec!["win_amd64".into()],
        (System::Windows, Processor::Arm64) => vec!["win_arm64".into()],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_early_release_is_spelt_as_python_spells_it() {
        let versions = ["1.2.0", "1.2.0-rc.1", "1.2.0-beta.3"].map(python_version);
        assert_eq!(versions, ["1.2.0", "1.2.0rc1", "1.2.0b3"]);
    }
}
