//! Every project at a glance, for `doctor --all`.

use std::path::{Path, PathBuf};

use serde::Serialize;
use termaxa_audit::Project;
use termaxa_harness::Agent;
use termaxa_harness::wiring::{Finding, Level};

use crate::context::Context;
use crate::failure::Failure;

/// One project's health and disk use.
#[derive(Serialize)]
pub struct ProjectHealth {
    /// Where it is, or last was.
    pub path: PathBuf,
    /// Whether the gate is meant to be on there.
    pub standing: Standing,
    /// The agents that are gated.
    pub agents: Vec<Agent>,
    /// What its backups and record take on disk.
    pub bytes: u64,
    /// Its problems and warnings.
    pub findings: Vec<Finding>,
}

/// How the gate knows of a project.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// It was initialised, or its policy was accepted.
    Initialised,
    /// A command was merely judged in it.
    Seen,
    /// Its folder has gone, and its state is left.
    Gone,
}

/// Checks every project that the gate knows of.
pub fn overview(here: &Context, named: Option<&[Agent]>) -> Result<Vec<ProjectHealth>, Failure> {
    let mut projects = Vec::new();
    let mut gone = here.deleted_projects()?;
    for root in here.known_projects()? {
        projects.push(check_project(&root, named)?);
        // It may only have been renamed since a hook last ran in it.
        if let Some(state) = here.home()?.find(Some(&root))? {
            gone.retain(|other| other.id() != state.id());
        }
    }
    for state in gone {
        projects.push(ProjectHealth {
            path: state.root().unwrap_or(state.path()).to_owned(),
            standing: Standing::Gone,
            agents: Vec::new(),
            bytes: disk_use(here, &state),
            findings: Vec::new(),
        });
    }
    Ok(projects)
}

fn check_project(root: &Path, named: Option<&[Agent]>) -> Result<ProjectHealth, Failure> {
    let context = Context::at(root);
    let checkup = super::run(&context, named);
    let is_initialised = context.trusted.is_some() || !context.enrolled_agents()?.is_empty();
    let mut findings = Vec::new();
    if is_initialised {
        // What is wrong with the program is the same in every project, and `doctor` tells it.
        for section in checkup.sections.into_iter().filter(|section| section.name != super::PROGRAM)
        {
            findings.extend(section.findings);
        }
        findings.retain(|finding| finding.level >= Level::Warning);
    }
    let state = context.home()?.find(Some(root))?;
    Ok(ProjectHealth {
        path: root.to_owned(),
        standing: if is_initialised { Standing::Initialised } else { Standing::Seen },
        agents: checkup.gated,
        bytes: state.map_or(0, |state| disk_use(&context, &state)),
        findings,
    })
}

fn disk_use(context: &Context, state: &Project) -> u64 {
    let backups = context.store(state).ok().and_then(|store| store.size().ok());
    let record = state.log().file().metadata().map(|file| file.len());
    backups.unwrap_or_default() + record.unwrap_or_default()
}
