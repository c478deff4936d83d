//! The gate as a plugin of Claude Code's, which brings its own hooks and its own binary.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::document::settings;
use super::files::same_file;
use super::finding::Finding;
use super::probe;
use super::site::Site;
use crate::Agent;

/// Where the binary is in the plugin's folder.
const PROGRAM: &str = "bin/termaxa";

impl Site {
    /// Checks the plugin's hook by running it. Empty unless the plugin is enabled here.
    pub(super) fn examine_plugin(&self, agent: Agent) -> Vec<Finding> {
        if agent != Agent::ClaudeCode {
            return Vec::new();
        }
        let Some((name, folder)) = self.enabled_plugin() else { return Vec::new() };
        let mut hook = Command::new(folder.join(format!("{PROGRAM}{EXE_SUFFIX}")));
        hook.arg("hook");
        let its_hook = format!("{agent}'s hook in the plugin {name}");
        match probe::fire(agent, hook, &self.project) {
            Ok(()) => vec![Finding::ok(format!("{its_hook} is live"))],
            Err(failure) => {
                vec![Finding::problem(format!("{its_hook} {failure}"), "install the plugin again")]
            }
        }
    }

    /// The name and the folder of the plugin that starts the gate.
    fn enabled_plugin(&self) -> Option<(String, PathBuf)> {
        let list = self.user_folder(Agent::ClaudeCode).join("plugins/installed_plugins.json");
        let installed = settings(&list);
        for (name, installs) in installed["plugins"].as_object()? {
            for install in installs.as_array().into_iter().flatten() {
                let Some(folder) = install["installPath"].as_str().map(Path::new) else { continue };
                let only_in = install["projectPath"].as_str().map(Path::new);
                let applies_here = only_in.is_none_or(|project| same_file(project, &self.project));
                if applies_here && starts_the_gate(folder) && self.is_enabled(name) {
                    return Some((name.clone(), folder.to_owned()));
                }
            }
        }
        None
    }

    /// The first file that speaks of the plugin decides.
    fn is_enabled(&self, plugin: &str) -> bool {
        let files = self.claude_settings_in(&self.directory);
        let mut choices =
            files.iter().filter_map(|file| settings(file)["enabledPlugins"][plugin].as_bool());
        choices.next().unwrap_or(false)
    }
}

fn starts_the_gate(plugin: &Path) -> bool {
    let hooks = settings(&plugin.join("hooks/hooks.json"));
    hooks["hooks"]["PreToolUse"].to_string().contains(PROGRAM)
}
