//! `cargo xtask dist`: the binary in each format that people install from. Nothing is published.
//!
//! Every format is written here in Rust, so one machine packs for all systems with no other tool.

mod archive;
mod binary;
mod bundle;
mod deb;
mod extras;
mod homebrew;
mod names;
mod npm;
mod platform;
mod plugin;
mod scratch;
mod trial;
mod wheel;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use sha2::{Digest, Sha256};

use self::binary::Binary;
use self::extras::Extras;
use self::platform::Platform;
use crate::{Result, empty_folder, target};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// A target to pack for. Repeat it for several [default: this machine's]
    #[arg(long = "target", value_name = "TARGET")]
    targets: Vec<String>,
    /// Pack this binary, and build none. Give one for each target, in the same order
    #[arg(long = "binary", value_name = "FILE")]
    binaries: Vec<PathBuf>,
    /// The address of the GitHub repository whose release will hold the files [default: the formula names the files here]
    #[arg(long, value_name = "URL")]
    repository: Option<String>,
    /// Then install this machine's packages in a scratch folder, and gate a project with each (needs Linux, Python, npm, dpkg and Ruby)
    #[arg(long)]
    check: bool,
}

/// The folder that the packages go to.
struct Output {
    folder: PathBuf,
    /// Each file's SHA-256, by its name.
    checksums: BTreeMap<String, String>,
}

pub(crate) fn run(options: &Options) -> Result {
    let platforms = Platform::all_of(&options.targets)?;
    let binaries = binary::gather(&platforms, &options.binaries)?;
    let extras = Extras::of(&binary::runnable(&binaries)?)?;
    let repository = options.repository.as_deref().map(|address| address.trim_end_matches('/'));

    let mut output = Output::empty(target().join("dist"))?;
    for binary in &binaries {
        write_packages(&mut output, binary, &extras)?;
    }
    output.write(&npm::launcher_file(), &npm::launcher(&platforms, &extras)?)?;
    if let Some(formula) = homebrew::formula(&platforms, &output, repository) {
        output.write(&homebrew::file(), formula.as_bytes())?;
    }
    output.write_checksums()?;
    if options.check {
        trial::run(&output.folder, &platforms)?;
    }
    Ok(())
}

fn write_packages(output: &mut Output, binary: &Binary, extras: &Extras) -> Result {
    let platform = binary.platform;
    output.write(&archive::file(platform), &archive::pack(binary, extras)?)?;
    output.write(&wheel::file(binary), &wheel::pack(binary, extras)?)?;
    output.write(&npm::file(platform), &npm::pack(binary, extras)?)?;
    output.write(&plugin::file(platform), &plugin::pack(binary, extras)?)?;
    if platform.system.is_linux() {
        output.write(&deb::file(platform), &deb::pack(binary, extras)?)?;
    }
    Ok(())
}

impl Output {
    /// An earlier run's files go, so that a release never picks one up.
    fn empty(folder: PathBuf) -> Result<Self> {
        empty_folder(&folder)?;
        Ok(Self { folder, checksums: BTreeMap::new() })
    }

    fn write(&mut self, name: &str, bytes: &[u8]) -> Result {
        let path = self.folder.join(name);
        fs::write(&path, bytes)?;
        self.checksums.insert(name.to_owned(), format!("{:x}", Sha256::digest(bytes)));
        println!("{:>8} kB  {}", bytes.len().div_ceil(1000), path.display());
        Ok(())
    }

    fn write_checksums(&mut self) -> Result {
        let mut list = String::new();
        for (name, checksum) in &self.checksums {
            list += &format!("{checksum}  {name}\n");
        }
        self.write(names::CHECKSUMS, list.as_bytes())
    }
}
