//! What `terraform apply` and `tofu apply` would do, by their own plan.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::Value;
use termaxa_parse::{Apply, FileOp};

use super::{Previewer, resolved};
use crate::{Access, ApplyImpact, InfraPlan, PathImpact, spawn};

/// The variables of the line that a plan is given. Others, such as `PATH`, could make it run anything.
const PASSED_PREFIXES: &[&str] =
    &["TF_VAR_", "TF_WORKSPACE", "TF_DATA_DIR", "AWS_", "GOOGLE_", "CLOUDSDK_", "ARM_", "KUBE_"];

const NOT_KNOWN_YET: &str = "its directory or an option is not known until the command runs";

impl Previewer<'_> {
    pub(super) fn apply(&mut self, apply: &Apply) {
        let plan = self.plan(apply);
        let state = apply.directory.path().and_then(|directory| state_file(apply, directory));
        if let Some(state) = &state {
            self.add_path(PathImpact::new(state.clone(), FileOp::Edit, apply.directory.place));
        }
        self.impact.applies.push(ApplyImpact {
            program: apply.program.clone(),
            directory: apply.directory.to_string(),
            unplanned: plan.as_ref().err().cloned(),
            plan: plan.ok(),
            state: state.map(|state| state.display().to_string()),
        });
    }

    /// Asks Terraform for its plan. The error says why there is none.
    fn plan(&self, apply: &Apply) -> Result<InfraPlan, String> {
        if !matches!(self.access, Access::Live(_)) {
            let reason =
                "a plan runs providers, so it is made only for a command that is about to run";
            return Err(reason.to_owned());
        }
        let directory = apply.directory.path().ok_or(NOT_KNOWN_YET)?;
        for name in ["TF_CLI_ARGS", "TF_CLI_ARGS_apply"] {
            if variable(apply, name).is_some() {
                return Err(format!("{name} adds options that a plan would not get"));
            }
        }
        let arguments = plan_arguments(apply).ok_or(NOT_KNOWN_YET)?;
        let variables = passed_variables(apply).ok_or(NOT_KNOWN_YET)?;
        let output = spawn(&apply.program, b"", self.budget.deadline, |command| {
            command.args(arguments).envs(variables).current_dir(directory);
            command.env_remove("TF_CLI_ARGS_plan").env_remove("TF_CLI_ARGS_show");
            // Terraform would otherwise ask its makers' server whether it is up to date.
            command.env("CHECKPOINT_DISABLE", "1");
        });
        let output = output.map_err(|error| error.to_string())?;
        let lines = output.stdout.split(|&byte| byte == b'\n');
        let messages: Vec<Value> =
            lines.filter_map(|line| serde_json::from_slice(line).ok()).collect();
        if !output.status.success() {
            return Err(format!("the plan failed: {}", failure(&messages, &output.stderr)));
        }
        Ok(changes(&messages))
    }
}

/// The arguments that print the plan as JSON, if all of the command's own are known.
fn plan_arguments(apply: &Apply) -> Option<Vec<String>> {
    if let Some(file) = &apply.saved_plan {
        return Some(vec!["show".to_owned(), "-json".to_owned(), resolved(file)?]);
    }
    let mut arguments = ["plan", "-json", "-input=false", "-lock=false"].map(String::from).to_vec();
    for option in &apply.options {
        arguments.push(resolved(option)?);
    }
    Some(arguments)
}

/// The variables of the line that the plan is given, if all of them are known.
fn passed_variables(apply: &Apply) -> Option<Vec<(&str, String)>> {
    let mut passed = Vec::new();
    for (name, value) in &apply.environment {
        if PASSED_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
            passed.push((name.as_str(), resolved(value)?));
        }
    }
    Some(passed)
}

/// The first error among a failed plan's messages, or else on its stderr.
fn failure(messages: &[Value], stderr: &[u8]) -> String {
    let stderr = String::from_utf8_lossy(stderr);
    let first_error = messages.iter().find(|message| message["@level"] == "error");
    let reported = first_error.and_then(|error| error["@message"].as_str());
    let Some(line) = reported.or_else(|| stderr.lines().find(|line| line.contains("Error"))) else {
        return "it gave no reason".to_owned();
    };
    match line.rsplit_once("Error: ") {
        Some((_, reason)) => reason.to_owned(),
        None => line.to_owned(),
    }
}

/// `plan -json` prints a message for each change, and `show -json` one document with them all.
fn changes(messages: &[Value]) -> InfraPlan {
    let mut plan = InfraPlan::default();
    for message in messages {
        if message["type"] == "planned_change" {
            let change = &message["change"];
            add_change(&mut plan, &change["resource"]["addr"], change["action"].as_str());
        }
        for resource in message["resource_changes"].as_array().into_iter().flatten() {
            // A replacement is listed as two actions, a delete and a create.
            let actions = &resource["change"]["actions"];
            let action = if actions[1].is_null() { actions[0].as_str() } else { Some("replace") };
            add_change(&mut plan, &resource["address"], action);
        }
    }
    for list in [&mut plan.created, &mut plan.updated, &mut plan.replaced, &mut plan.destroyed] {
        list.sort();
    }
    plan
}

fn add_change(plan: &mut InfraPlan, address: &Value, action: Option<&str>) {
    let Some(address) = address.as_str() else { return };
    let list = match action {
        Some("create") => &mut plan.created,
        Some("update") => &mut plan.updated,
        Some("replace") => &mut plan.replaced,
        Some("delete") => &mut plan.destroyed,
        _ => return,
    };
    list.push(address.to_owned());
}

/// A variable as the command would get it. One whose value is not known yet is empty.
fn variable(apply: &Apply, name: &str) -> Option<String> {
    match apply.environment.iter().find(|(other, _)| other == name) {
        Some((_, value)) => Some(resolved(value).unwrap_or_default()),
        None => env::var(name).ok(),
    }
}

/// The state file, if the backend is local and there is a state already.
fn state_file(apply: &Apply, directory: &Path) -> Option<PathBuf> {
    let data_folder =
        directory.join(variable(apply, "TF_DATA_DIR").unwrap_or_else(|| ".terraform".into()));
    // Despite its name, this file holds only the backend's settings, as `init` noted them.
    let settings = fs::read(data_folder.join("terraform.tfstate")).unwrap_or_default();
    let settings: Value = serde_json::from_slice(&settings).unwrap_or_default();
    let backend = &settings["backend"];
    if backend["type"].as_str().is_some_and(|kind| kind != "local") {
        return None;
    }
    let config = &backend["config"];
    let path = if let Some(given) = state_option(apply) {
        directory.join(given)
    } else if let Some(workspace) = named_workspace(apply, &data_folder) {
        let workspaces = config["workspace_dir"].as_str().unwrap_or("terraform.tfstate.d");
        directory.join(workspaces).join(workspace).join("terraform.tfstate")
    } else {
        directory.join(config["path"].as_str().unwrap_or("terraform.tfstate"))
    };
    dunce::canonicalize(path).ok()
}

/// The value of `-state=FILE`.
fn state_option(apply: &Apply) -> Option<String> {
    for option in apply.options.iter().filter_map(resolved) {
        if let Some(file) = option.trim_start_matches('-').strip_prefix("state=") {
            return Some(file.to_owned());
        }
    }
    None
}

/// The selected workspace, unless it is the default one.
fn named_workspace(apply: &Apply, data_folder: &Path) -> Option<String> {
    let selected = variable(apply, "TF_WORKSPACE")
        .or_else(|| fs::read_to_string(data_folder.join("environment")).ok())?;
    match selected.trim() {
        "" | "default" => None,
        name => Some(name.to_owned()),
    }
}
