//! The TypeScript file through which an agent with in-process plugins calls the gate.
//!
//! An installed bridge is compared with this text line for line. So a change under `bridges/` must
//! add the digest of the released text to `earlier`, or `doctor` takes that for a tampered bridge.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::error::Malformed;
use super::files::sha256;
use super::reach::Reach;
use crate::Agent;

const HEADER: &str =
    "// Termaxa's bridge. `termaxa init` writes this file, and `termaxa uninstall` removes it.";
/// The part that every bridge shares, and the line by which a bridge's source imports it.
const SHARED: &str = include_str!("../../../bridges/gate.ts");
const IMPORT_OF_SHARED: &str = r#"import { type Answer, consult } from "./gate.ts";"#;
/// The start of the line that names the gate's binary.
const PROGRAM_LINE: &str = "const PROGRAM: string = ";
/// The start of the line that says where the bridge has work to do.
const REACH_LINE: &str = "const WIRED: string = ";

/// One agent's bridge.
pub(super) struct Bridge {
    agent: Agent,
    source: &'static str,
    /// The [`digest`] of each text that a release wrote, and that still works.
    earlier: &'static [&'static str],
}

/// Which release wrote an installed bridge.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Edition {
    Current,
    Earlier,
}

pub(super) const PI: Bridge = Bridge {
    agent: Agent::Pi,
    source: include_str!("../../../bridges/pi.ts"),
    earlier: &["2d2c99a4d671040b26d77add6f072d5150fb81a85962db988d0175e0cab8b2da"],
};
pub(super) const OPENCODE: Bridge = Bridge {
    agent: Agent::OpenCode,
    source: include_str!("../../../bridges/opencode.ts"),
    earlier: &["9b96637ae01a7621cdfa80d16645a3ef08e6fc7ca4626c0dcba5f5a515c05455"],
};

impl Bridge {
    /// The text to put in place of `before`, unless that is someone else's.
    pub(super) fn replace(
        &self,
        before: &str,
        reach: Reach,
        program: Option<&Path>,
    ) -> Result<String, Malformed> {
        if !is_ours(before) && !before.trim().is_empty() {
            return Err(Malformed::NotOurBridge);
        }
        let text = self.text(reach, program.unwrap_or(Path::new("termaxa")));
        // Git may have changed the lines' endings, which is no reason to touch a shared file.
        Ok(if before.lines().eq(text.lines()) { before.into() } else { text })
    }

    /// The program that `text` starts, if it is this bridge and has not been changed.
    pub(super) fn recognise(&self, text: &str) -> Option<(PathBuf, Edition)> {
        let literal =
            text.lines().find_map(|line| line.strip_prefix(PROGRAM_LINE)?.strip_suffix(';'))?;
        let program: PathBuf = serde_json::from_str(literal).ok()?;
        let found = digest(text, literal);
        let reaches = [Reach::ProjectsOf(self.agent), Reach::Everywhere];
        if reaches.iter().any(|&reach| found == digest(&self.text(reach, &program), literal)) {
            Some((program, Edition::Current))
        } else if self.earlier.contains(&found.as_str()) {
            Some((program, Edition::Earlier))
        } else {
            None
        }
    }

    /// The shared part is pasted in without its exports, because an agent loads every file in the
    /// folder as a plugin, and OpenCode every export.
    fn text(&self, reach: Reach, program: &Path) -> String {
        let literal = Value::from(program.to_string_lossy());
        let shared = SHARED
            .replace("\nexport ", "\n")
            .replace(&reach_line(Reach::Everywhere), &reach_line(reach))
            .replace(&format!("{PROGRAM_LINE}\"termaxa\""), &format!("{PROGRAM_LINE}{literal}"));
        format!("{HEADER}\n{}", self.source.replace(IMPORT_OF_SHARED, shared.trim_end()))
    }
}

/// Leaves out the line that names the program, and the lines' endings, which git may have changed.
fn digest(text: &str, program_literal: &str) -> String {
    let program_line = format!("{PROGRAM_LINE}{program_literal};");
    sha256(text.lines().filter(|line| *line != program_line).collect::<String>())
}

pub(super) fn reach_line(reach: Reach) -> String {
    format!("{REACH_LINE}\"{reach}\";")
}

pub(super) fn is_ours(text: &str) -> bool {
    text.contains(HEADER)
}
