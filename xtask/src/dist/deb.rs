//! The Debian package, as deb(5) and deb-control(5) describe it. It has no maintainer scripts.

use super::binary::Binary;
use super::bundle::{Bundle, FILE_TIME};
use super::extras::Extras;
use super::names::{AUTHORS, DESCRIPTION, EMAIL, LICENSE, PACKAGE, PROGRAM, SUMMARY, VERSION};
use super::platform::{Platform, Processor, System};
use crate::{Result, gzip};

pub(super) fn file(platform: Platform) -> String {
    format!("{PACKAGE}_{VERSION}_{}.deb", architecture(platform))
}

pub(super) fn pack(binary: &Binary, extras: &Extras) -> Result<Vec<u8>> {
    let data = installed_files(binary, extras)?;
    let mut control = Bundle::default();
    control.add("control", control_text(binary, &data));

    let mut deb = b"!<arch>\n".to_vec();
    add_member(&mut deb, "debian-binary", b"2.0\n");
    add_member(&mut deb, "control.tar.gz", &control.to_tar_gz()?);
    add_member(&mut deb, "data.tar.gz", &data.to_tar_gz()?);
    Ok(deb)
}

fn installed_files(binary: &Binary, extras: &Extras) -> Result<Bundle> {
    let completions = &extras.completions;
    let mut data = Bundle::default();
    data.add_program(format!("usr/bin/{PROGRAM}"), &*binary.bytes);
    data.add(format!("usr/share/bash-completion/completions/{PROGRAM}"), &*completions.bash);
    data.add(format!("usr/share/zsh/vendor-completions/_{PROGRAM}"), &*completions.zsh);
    data.add(format!("usr/share/fish/vendor_completions.d/{PROGRAM}.fish"), &*completions.fish);
    for (name, page) in extras.man_pages.files() {
        data.add(format!("usr/share/man/man1/{name}.gz"), gzip(page)?);
    }
    let documents = format!("usr/share/doc/{PACKAGE}/");
    data.add_all(&documents, &extras.licenses);
    let copyright =
        format!("Copyright {AUTHORS}.\nLicensed under {LICENSE}, both in this folder.\n");
    data.add(format!("{documents}copyright"), copyright);
    Ok(data)
}

fn control_text(binary: &Binary, data: &Bundle) -> String {
    // A tilde sorts before anything, as an early release must.
    let version = VERSION.replacen('-', "~", 1);
    let architecture = architecture(binary.platform);
    let kibibytes: usize = data.files().map(|(_, bytes)| bytes.len().div_ceil(1024)).sum();
    let mut text = format!(
        "Package: {PACKAGE}\nVersion: {version}\nArchitecture: {architecture}\n\
         Maintainer: {AUTHORS} <{EMAIL}>\nInstalled-Size: {kibibytes}\n\
         Section: devel\nPriority: optional\nRecommends: git\n"
    );
    if binary.platform.system == System::Glibc {
        text += &format!("Depends: libc6 (>= 2.{}), libgcc-s1\n", binary.glibc);
    }
    text += &format!("Description: {SUMMARY}\n");
    for line in DESCRIPTION.lines() {
        text += &format!(" {line}\n");
    }
    text
}

/// Appends a file to an `ar` archive, whose header is fields of fixed widths.
fn add_member(archive: &mut Vec<u8>, name: &str, bytes: &[u8]) {
    let owner = 0;
    let mode = "100644";
    let size = bytes.len();
    let header = format!("{name:<16}{FILE_TIME:<12}{owner:<6}{owner:<6}{mode:<8}{size:<10}`\n");
    archive.extend(header.as_bytes());
    archive.extend(bytes);
    if size % 2 == 1 {
        archive.push(b'\n');
    }
}

fn architecture(platform: Platform) -> &'static str {
    match platform.processor {
        Processor::X64 => "amd64",
        Processor::Arm64 => "arm64",
    }
}
