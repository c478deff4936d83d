//! The TypeScript file through which an agent with in-process plugins calls the gate.
//!
//! An installed bridge is compared with this text line for line. So any change under `bridges/`
//! makes `doctor` tell every user of that agent to run `init` again.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::error::Malformed;

const HEADER: &str =
    "// Termaxa's bridge. `termaxa init` writes this file, and `termaxa uninstall` removes it.";
/// The part that every bridge shares, and the line by which a bridge's source imports it.
const SHARED: &str = include_str!("../../../bridges/gate.ts");
const IMPORT_OF_SHARED: &str = r#"import { type Answer, consult } from "./gate.ts";"#;
/// The start of the line that names the gate's binary.
const PROGRAM_LINE: &str = "const PROGRAM: string = ";

/// One agent's bridge.
pub(super) struct Bridge {
    source: &'static str,
}

pub(super) const PI: Bridge = Bridge { source: include_str!("../../../bridges/pi.ts") };
pub(super) const OPENCODE: Bridge = Bridge { source: include_str!("../../../bridges/opencode.ts") };

impl Bridge {
    /// The text to put in place of `before`, unless that is someone else's.
    pub(super) fn replace(&self, before: &str, program: &Path) -> Result<String, Malformed> {
        if !is_ours(before) && !before.trim().is_empty() {
            return Err(Malformed::NotOurBridge);
        }
        Ok(self.text(program))
    }

    /// The program that `text` starts, if it is this bridge and has not been changed.
    pub(super) fn program(&self, text: &str) -> Option<PathBuf> {
        let literal =
            text.lines().find_map(|line| line.strip_prefix(PROGRAM_LINE)?.strip_suffix(';'))?;
        let program: PathBuf = serde_json::from_str(literal).ok()?;
        // We compare lines, since git may have changed their endings.
        let is_unchanged = self.text(&program).lines().eq(text.lines());
        if is_unchanged { Some(program) } else { None }
    }

    /// The shared part is pasted in without its exports, because an agent loads every file in the
    /// folder as a plugin, and OpenCode every export.
    fn text(&self, program: &Path) -> String {
        let literal = Value::from(program.to_string_lossy());
        let shared = SHARED
            .replace("\nexport ", "\n")
            .replace(&format!("{PROGRAM_LINE}\"termaxa\""), &format!("{PROGRAM_LINE}{literal}"));
        format!("{HEADER}\n{}", self.source.replace(IMPORT_OF_SHARED, shared.trim_end()))
    }
}

pub(super) fn is_ours(text: &str) -> bool {
    text.contains(HEADER)
}
