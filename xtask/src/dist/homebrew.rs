//! The Homebrew formula, for a tap. It installs from the archives, and builds nothing.

use super::names::{LICENSE, PACKAGE, PROGRAM, SUMMARY, VERSION};
use super::platform::{Platform, Processor};
use super::{Output, archive};

pub(super) fn file() -> String {
    format!("{PACKAGE}.rb")
}

/// `None` if Homebrew runs on none of the platforms. The archives must be in `output` already.
pub(super) fn formula(
    platforms: &[Platform],
    output: &Output,
    repository: Option<&str>,
) -> Option<String> {
    let downloads = match repository {
        Some(repository) => format!("{repository}/releases/download/v{VERSION}"),
        None => format!("file://{}", output.folder.display()).replace(' ', "%20"),
    };
    let mut sources = String::new();
    for system in ["macos", "linux"] {
        let mut blocks = String::new();
        for &platform in platforms.iter().filter(|platform| platform.system.name() == system) {
            let file = archive::file(platform);
            let url = quoted(&format!("{downloads}/{file}"));
            blocks += &source_block(platform.processor, &url, output.checksums.get(&file)?);
        }
        if !blocks.is_empty() {
            sources += &format!("  on_{system} do\n{blocks}  end\n\n");
        }
    }
    if sources.is_empty() {
        return None;
    }

    let class = class_name();
    let homepage = quoted(repository.unwrap_or(&downloads));
    let licenses = Vec::from_iter(LICENSE.split(" OR ").map(quoted)).join(", ");
    Some(format!(
        r##"class {class} < Formula
  desc "{SUMMARY}"
  homepage {homepage}
  version "{VERSION}"
  license any_of: [{licenses}]

{sources}  def install
    bin.install "{PROGRAM}"
    man1.install Dir["man/*.1"]
    bash_completion.install "completions/{PROGRAM}.bash" => "{PROGRAM}"
    zsh_completion.install "completions/_{PROGRAM}"
    fish_completion.install "completions/{PROGRAM}.fish"
  end

  test do
    assert_match "deny", shell_output("#{{bin}}/{PROGRAM} check 'rm -rf /'", 4)
  end
end
"##
    ))
}

fn source_block(processor: Processor, url: &str, checksum: &str) -> String {
    let processor = match processor {
        Processor::X64 => "intel",
        Processor::Arm64 => "arm",
    };
    format!("    on_{processor} do\n      url {url}\n      sha256 \"{checksum}\"\n    end\n")
}

/// Homebrew looks for `TwoWords` in `two-words.rb`.
fn class_name() -> String {
    let mut name = String::new();
    for word in PACKAGE.split('-') {
        let (first, rest) = word.split_at(1);
        name += &first.to_uppercase();
        name += rest;
    }
    name
}

/// A string for Ruby, in which `#` could otherwise start code.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('#', r"\#"))
}
