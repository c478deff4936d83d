//! The TypeScript file through which an agent with in-process plugins calls the gate.

use std::path::{Path, PathBuf};

use serde_json::Value;

const HEADER: &str =
    "// Termaxa's bridge. `termaxa init` writes this file, and `termaxa uninstall` removes it.";
const GATE: &str = include_str!("../../../bridges/gate.ts");
const IMPORT: &str = r#"import { type Answer, consult } from "./gate.ts";"#;
const PROGRAM: &str = "const PROGRAM: string = ";

/// The part of a bridge that is the agent's own.
pub(super) struct Bridge(&'static str);

pub(super) const PI: Bridge = Bridge(include_str!("../../../bridges/pi.ts"));
pub(super) const OPENCODE: Bridge = Bridge(include_str!("../../../bridges/opencode.ts"));

impl Bridge {
    /// The file's new text, unless someone else's is in the way.
    pub(super) fn write(&self, before: Option<&str>, program: &Path) -> Result<String, String> {
        match before {
            Some(text) if !is_ours(text) && !text.trim().is_empty() => {
                Err("it is not a file that Termaxa wrote".into())
            }
            _ => Ok(self.text(program)),
        }
    }

    /// The program that `text` starts, if it is this bridge and has not been changed.
    pub(super) fn program(&self, text: &str) -> Option<PathBuf> {
        let literal =
            text.lines().find_map(|line| line.strip_prefix(PROGRAM)?.strip_suffix(';'))?;
        let program: PathBuf = serde_json::from_str(literal).ok()?;
        self.text(&program).lines().eq(text.lines()).then_some(program)
    }

    /// One file, since an agent loads each file, and OpenCode each export, as a plugin.
    fn text(&self, program: &Path) -> String {
        let program = Value::from(program.to_string_lossy());
        let gate = GATE
            .replace("\nexport ", "\n")
            .replace(&format!("{PROGRAM}\"termaxa\""), &format!("{PROGRAM}{program}"));
        format!("{HEADER}\n{}", self.0.replace(IMPORT, gate.trim_end()))
    }
}

pub(super) fn is_ours(text: &str) -> bool {
    text.contains(HEADER)
}
