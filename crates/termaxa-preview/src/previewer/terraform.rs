//! What `terraform apply` and `tofu apply` would do, by their own plan.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::Value;
use termaxa_parse::{Apply, FileOp, Word};

use super::Previewer;
use crate::{Access, ApplyImpact, InfraPlan, PathImpact, spawn};

/// The variables of the line that a plan is given. Others, such as `PATH`, could make it run anything.
const PASSED: &[&str] =
    &["TF_VAR_", "TF_WORKSPACE", "TF_DATA_DIR", "AWS_", "GOOGLE_", "CLOUDSDK_", "ARM_", "KUBE_"];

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

    fn plan(&self, apply: &Apply) -> Result<InfraPlan, String> {
        let Access::Live(_) = self.access else {
            return Err(
                "a plan runs providers, so it is made only for a command that is about to run"
                    .into(),
            );
        };
        let unknown =
            || "its directory or an option is not known until the command runs".to_owned();
        let directory = apply.directory.path().ok_or_else(unknown)?;
        if let Some(name) = ["TF_CLI_ARGS", "TF_CLI_ARGS_apply"]
            .into_iter()
            .find(|name| variable(apply, name).is_some())
        {
            return Err(format!("{name} adds options that a plan would not get"));
        }
        let (fixed, given): (&[_], _) = match &apply.saved_plan {
            Some(file) => (&["show", "-json"], std::slice::from_ref(file)),
            None => (&["plan", "-json", "-input=false", "-lock=false"], &apply.options[..]),
        };
        let given: Vec<_> =
            given.iter().map(resolved).collect::<Option<_>>().ok_or_else(unknown)?;
        let passed = apply
            .environment
            .iter()
            .filter(|(name, _)| PASSED.iter().any(|start| name.starts_with(start)));
        let passed: Option<Vec<_>> =
            passed.map(|(name, value)| Some((name, resolved(value)?))).collect();
        let passed = passed.ok_or_else(unknown)?;
        let output = spawn(&apply.program, b"", self.budget.deadline, |command| {
            command.args(fixed).args(given).envs(passed).current_dir(directory);
            command
                .env_remove("TF_CLI_ARGS_plan")
                .env_remove("TF_CLI_ARGS_show")
                .env("CHECKPOINT_DISABLE", "1");
        });
        let output = output.map_err(|error| error.to_string())?;
        let messages: Vec<Value> = output
            .stdout
            .split(|&byte| byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok())
            .collect();
        if output.status.success() {
            return Ok(changes(&messages));
        }
        Err(format!("the plan failed: {}", failure(&messages, &output.stderr)))
    }
}

/// The first error among a failed plan's messages, or else on its stderr.
fn failure(messages: &[Value], stderr: &[u8]) -> String {
    let stderr = String::from_utf8_lossy(stderr);
    let reported = messages.iter().find(|message| message["@level"] == "error");
    let reported = reported.and_then(|error| error["@message"].as_str());
    let line = reported.or_else(|| stderr.lines().find(|line| line.contains("Error")));
    line.and_then(|line| line.rsplit("Error: ").next()).unwrap_or("it gave no reason").to_owned()
}

/// `plan -json` prints a message for each change, and `show -json` one document with them all.
fn changes(messages: &[Value]) -> InfraPlan {
    let planned = messages.iter().filter(|message| message["type"] == "planned_change");
    let planned = planned.map(|message| {
        let change = &message["change"];
        (&change["resource"]["addr"], change["action"].as_str())
    });
    let saved = messages.iter().filter_map(|document| document["resource_changes"].as_array());
    let saved = saved.flatten().map(|resource| {
        // A replacement is listed as a delete and a create.
        let actions = &resource["change"]["actions"];
        let action = if actions[1].is_null() { actions[0].as_str() } else { Some("replace") };
        (&resource["address"], action)
    });
    let mut plan = InfraPlan::default();
    for (address, action) in planned.chain(saved) {
        let list = match action {
            Some("create") => &mut plan.created,
            Some("update") => &mut plan.updated,
            Some("replace") => &mut plan.replaced,
            Some("delete") => &mut plan.destroyed,
            _ => continue,
        };
        list.extend(address.as_str().map(str::to_owned));
    }
    for list in [&mut plan.created, &mut plan.updated, &mut plan.replaced, &mut plan.destroyed] {
        list.sort();
    }
    plan
}

fn resolved(word: &Word) -> Option<String> {
    word.resolve(|name| env::var(name).ok())
}

fn variable(apply: &Apply, name: &str) -> Option<String> {
    match apply.environment.iter().find(|(other, _)| other == name) {
        Some((_, value)) => Some(resolved(value).unwrap_or_default()),
        None => env::var(name).ok(),
    }
}

/// The state file, if the backend is local and there is a state already.
fn state_file(apply: &Apply, directory: &Path) -> Option<PathBuf> {
    let data =
        directory.join(variable(apply, "TF_DATA_DIR").unwrap_or_else(|| ".terraform".into()));
    let settings = fs::read(data.join("terraform.tfstate"))
        .ok()
        .and_then(|json| serde_json::from_slice(&json).ok());
    let settings: Value = settings.unwrap_or_default();
    let backend = &settings["backend"];
    if backend["type"].as_str().is_some_and(|kind| kind != "local") {
        return None;
    }
    let mut options = apply.options.iter().filter_map(resolved);
    let given = options
        .find_map(|option| Some(option.trim_start_matches('-').strip_prefix("state=")?.to_owned()));
    let workspace = variable(apply, "TF_WORKSPACE")
        .or_else(|| fs::read_to_string(data.join("environment")).ok());
    let configured = |name: &str, default| backend["config"][name].as_str().unwrap_or(default);
    let path = match (given, workspace.as_deref().map(str::trim)) {
        (Some(path), _) => directory.join(path),
        (None, None | Some("" | "default")) => {
            directory.join(configured("path", "terraform.tfstate"))
        }
        (None, Some(name)) => directory
            .join(configured("workspace_dir", "terraform.tfstate.d"))
            .join(name)
            .join("terraform.tfstate"),
    };
    dunce::canonicalize(path).ok()
}
