//! What packages hold besides the binary. The binary itself gives most of it, so none of it can go stale.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::bundle::Bundle;
use super::names::{PROGRAM, VERSION};
use super::scratch::{Scratch, output_of};
use crate::{Result, root};

pub(super) struct Extras {
    pub(super) licenses: Bundle,
    pub(super) man_pages: Bundle,
    pub(super) completions: Completions,
    /// The `hooks` that `init` writes for Claude Code.
    pub(super) claude_hooks: Value,
}

pub(super) struct Completions {
    pub(super) bash: String,
    pub(super) zsh: String,
    pub(super) fish: String,
    pub(super) powershell: String,
}

impl Extras {
    pub(super) fn of(program: &Path) -> Result<Self> {
        let scratch = Scratch::new()?;
        let ask = |arguments: &[&str]| output_of(scratch.command(program).args(arguments));
        if ask(&["--version"])?.trim() != format!("{PROGRAM} {VERSION}") {
            return Err(format!("{} is not of release {VERSION}", program.display()).into());
        }

        let mut licenses = Bundle::default();
        for name in ["LICENSE-APACHE", "LICENSE-MIT"] {
            licenses.add(name, fs::read(root().join(name))?);
        }

        ask(&["man", "pages"])?;
        let mut man_pages = Bundle::default();
        for page in fs::read_dir(scratch.home().join("pages"))? {
            let page = page?;
            man_pages.add(page.file_name().to_string_lossy(), fs::read(page.path())?);
        }

        let completions = Completions {
            bash: ask(&["completions", "bash"])?,
            zsh: ask(&["completions", "zsh"])?,
            fish: ask(&["completions", "fish"])?,
            powershell: ask(&["completions", "powershell"])?,
        };

        ask(&["init", "--global", "--claude-code"])?;
        let settings = fs::read(scratch.home().join(".claude/settings.json"))?;
        let claude_hooks = serde_json::from_slice::<Value>(&settings)?["hooks"].take();
        Ok(Self { licenses, man_pages, completions, claude_hooks })
    }
}
