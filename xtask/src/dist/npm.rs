//! The npm packages: one for each platform with its binary, and a launcher that depends on them all.
//!
//! npm installs only the optional dependency that fits the machine, so no install script is needed.

use serde_json::{Value, json};

use super::binary::Binary;
use super::bundle::Bundle;
use super::extras::Extras;
use super::names::{DESCRIPTION, LICENSE, PACKAGE, PROGRAM, SUMMARY, VERSION};
use super::platform::{Platform, Processor, System};
use crate::Result;

pub(super) fn launcher_file() -> String {
    format!("{PACKAGE}-{VERSION}.tgz")
}

pub(super) fn file(platform: Platform) -> String {
    format!("{}-{VERSION}.tgz", name(platform))
}

pub(super) fn launcher(platforms: &[Platform], extras: &Extras) -> Result<Vec<u8>> {
    let mut manifest = manifest(PACKAGE);
    manifest["bin"] = json!({ PROGRAM: "launcher.cjs" });
    manifest["engines"] = json!({ "node": ">=18" });
    for &platform in platforms {
        manifest["optionalDependencies"][name(platform)] = json!(VERSION);
    }
    let mut bundle = package(&manifest, extras);
    bundle.add_program("package/launcher.cjs", include_str!("launcher.cjs"));
    bundle.to_tar_gz()
}

pub(super) fn pack(binary: &Binary, extras: &Extras) -> Result<Vec<u8>> {
    let platform = binary.platform;
    let mut manifest = manifest(&name(platform));
    manifest["os"] = json!([os(platform)]);
    manifest["cpu"] = json!([cpu(platform)]);
    if platform.system == System::Glibc {
        manifest["libc"] = json!(["glibc"]);
    }
    // Yarn would otherwise leave the binary inside a zip file, where it cannot be started.
    manifest["preferUnplugged"] = json!(true);
    let mut bundle = package(&manifest, extras);
    bundle.add_program(format!("package/bin/{}", platform.program()), &*binary.bytes);
    bundle.to_tar_gz()
}

fn manifest(name: &str) -> Value {
    json!({ "name": name, "version": VERSION, "description": SUMMARY, "license": LICENSE })
}

fn package(manifest: &Value, extras: &Extras) -> Bundle {
    let mut bundle = Bundle::default();
    bundle.add_json("package/package.json", manifest);
    bundle.add("package/README.md", DESCRIPTION);
    bundle.add_all("package/", &extras.licenses);
    bundle
}

/// The launcher works out the same name, from Node's own words for the machine.
fn name(platform: Platform) -> String {
    format!("{PACKAGE}-{}-{}", os(platform), cpu(platform))
}

fn os(platform: Platform) -> &'static str {
    match platform.system {
        System::Glibc | System::Musl => "linux",
        System::Mac => "darwin",
        System::Windows => "win32",
    }
}

fn cpu(platform: Platform) -> &'static str {
    match platform.processor {
        Processor::X64 => "x64",
        Processor::Arm64 => "arm64",
    }
}
