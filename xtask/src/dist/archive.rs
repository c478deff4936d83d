//! The plain archive, which the Homebrew formula also installs from.

use super::binary::Binary;
use super::bundle::Bundle;
use super::extras::Extras;
use super::names::{DESCRIPTION, PROGRAM, VERSION};
use super::platform::{Platform, System};
use crate::Result;

/// The one folder in it.
pub(super) fn folder(platform: Platform) -> String {
    format!("{PROGRAM}-{VERSION}-{}", platform.target)
}

pub(super) fn file(platform: Platform) -> String {
    let extension = if platform.system == System::Windows { "zip" } else { "tar.gz" };
    format!("{}.{extension}", folder(platform))
}

pub(super) fn pack(binary: &Binary, extras: &Extras) -> Result<Vec<u8>> {
    let top = folder(binary.platform);
    let completions = &extras.completions;
    let mut bundle = Bundle::default();
    bundle.add_program(format!("{top}/{}", binary.platform.program()), &*binary.bytes);
    bundle.add(format!("{top}/README.md"), DESCRIPTION);
    bundle.add_all(&format!("{top}/"), &extras.licenses);
    bundle.add_all(&format!("{top}/man/"), &extras.man_pages);
    bundle.add(format!("{top}/completions/{PROGRAM}.bash"), &*completions.bash);
    bundle.add(format!("{top}/completions/_{PROGRAM}"), &*completions.zsh);
    bundle.add(format!("{top}/completions/{PROGRAM}.fish"), &*completions.fish);
    bundle.add(format!("{top}/completions/{PROGRAM}.ps1"), &*completions.powershell);
    if binary.platform.system == System::Windows { bundle.to_zip() } else { bundle.to_tar_gz() }
}
