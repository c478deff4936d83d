//! The Claude Code plugin. It holds one platform's binary, so that its hooks need no launcher.
//!
//! Its folder is also a marketplace that lists only itself, which `claude plugin install` requires.

use serde_json::{Value, json};

use super::binary::Binary;
use super::bundle::Bundle;
use super::extras::Extras;
use super::names::{AUTHORS, LICENSE, PACKAGE, SUMMARY, VERSION};
use super::platform::{Platform, System};
use crate::Result;

const README: &str = "\
# Termaxa

For each command that Claude Code runs, Termaxa decides by a policy that you can read, previews what
would be destroyed, takes a backup that it can restore, and records it. It needs no setup.

To take back the last prompt's changes, type `! termaxa undo --turn --yes` in Claude Code.
";

pub(super) fn file(platform: Platform) -> String {
    format!("{PACKAGE}-claude-plugin-{VERSION}-{}.zip", platform.target)
}

pub(super) fn pack(binary: &Binary, extras: &Extras) -> Result<Vec<u8>> {
    let program = format!("bin/{}", binary.platform.program());
    let mut hooks = extras.claude_hooks.clone();
    let path = format!("${{CLAUDE_PLUGIN_ROOT}}/{program}");
    // With `--wired`, a call that also arrives through a hook of `init`'s is judged once.
    let arguments = ["hook", "--wired", "everywhere"];
    // With no Git Bash, the shell would be PowerShell, which takes a path in quotes for a text. Given
    // `args`, Claude Code starts the program with no shell.
    let start = if binary.platform.system == System::Windows {
        vec![("command", json!(path)), ("args", json!(arguments))]
    } else {
        vec![("command", json!(format!("\"{path}\" {}", arguments.join(" "))))]
    };
    set_commands(&mut hooks, &start);

    let plugin = json!({
        "name": PACKAGE,
        "version": VERSION,
        "description": SUMMARY,
        "author": { "name": AUTHORS },
        "license": LICENSE,
    });
    let marketplace = json!({
        "name": PACKAGE,
        "description": SUMMARY,
        "owner": { "name": AUTHORS },
        "plugins": [{ "name": PACKAGE, "source": "./", "description": SUMMARY }],
    });

    let mut bundle = Bundle::default();
    bundle.add_json(".claude-plugin/plugin.json", &plugin);
    bundle.add_json(".claude-plugin/marketplace.json", &marketplace);
    bundle.add_json("hooks/hooks.json", &json!({ "hooks": hooks }));
    bundle.add("README.md", README);
    bundle.add_program(program, &*binary.bytes);
    bundle.add_all("", &extras.licenses);
    bundle.to_zip()
}

/// Gives every entry these fields. The events and their timeouts stay as `init` has them.
fn set_commands(hooks: &mut Value, start: &[(&str, Value)]) {
    match hooks {
        Value::Object(entry) if entry.contains_key("command") => {
            for (key, value) in start {
                entry.insert((*key).to_owned(), value.clone());
            }
        }
        Value::Object(events) => {
            for value in events.values_mut() {
                set_commands(value, start);
            }
        }
        Value::Array(entries) => {
            for value in entries {
                set_commands(value, start);
            }
        }
        _ => {}
    }
}
