//! `termaxa policy`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use termaxa_cli::{Context, Failure};
use termaxa_policy::PolicyFile;
use termaxa_preview::Machine;

use crate::exit::Exit;
use crate::out::{BAD, GOOD, printable, require_terminal, say};

/// Test the policy, or accept it as your own
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa policy check
  termaxa policy accept")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Run the rules' examples, and report rules that can never fire. Exits 1 on a problem
    #[command(after_help = "Example:\n  termaxa policy check ~/.termaxa/user-policy.yaml")]
    Check {
        /// A policy file. By default, this project's
        file: Option<PathBuf>,
    },
    /// Vouch for this project's policy as it stands, after an edit or in a fresh clone
    #[command(after_help = "Example:\n  termaxa policy accept")]
    Accept,
    /// Print the JSON Schema of a policy file
    #[command(after_help = "Example:\n  termaxa policy schema > .termaxa/policy.schema.json")]
    Schema,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        match self.action {
            Action::Check { file } => check(&Context::here()?, file),
            Action::Accept => accept(&Context::here()?),
            Action::Schema => {
                say!("{}", termaxa_policy::schema().trim_end());
                Ok(ExitCode::SUCCESS)
            }
        }
    }
}

fn project_file(context: &Context) -> Result<PathBuf, Failure> {
    match context.policy_path() {
        Some(path) => Ok(path.to_owned()),
        None => Err(Failure::usage("there is no policy here", "`termaxa init` writes one.")),
    }
}

fn check(context: &Context, file: Option<PathBuf>) -> Exit {
    let path = match file {
        Some(path) => path,
        None => project_file(context)?,
    };
    let policy = PolicyFile::load(&path)?;
    let directory = context.root().unwrap_or(&context.cwd);
    let problems = policy.problems(directory, &Machine::new(context.layout.clone()));
    for problem in &problems {
        say!("{BAD}✗{BAD:#} {}", printable(&problem.to_string()));
    }
    if !problems.is_empty() {
        return Ok(ExitCode::FAILURE);
    }
    say!(
        "{GOOD}✓{GOOD:#} rules: {}, examples: {}, problems: none",
        policy.rules().len(),
        policy.example_count()
    );
    Ok(ExitCode::SUCCESS)
}

fn accept(context: &Context) -> Exit {
    require_terminal("policy accept")?;
    let path = project_file(context)?;
    if path.symlink_metadata().is_err() {
        context.accept_removal_of_policy()?;
        say!("{GOOD}✓{GOOD:#} accepted that {} has gone", printable(&path.to_string_lossy()));
        return Ok(ExitCode::SUCCESS);
    }
    let policy = PolicyFile::load(&path)?;
    // The file is `.termaxa/policy.yaml` in its project, which may lie deeper than the context's.
    let project = path.parent().and_then(Path::parent).unwrap_or(&context.cwd);
    context.accept_policy(project, &policy)?;
    say!("{GOOD}✓{GOOD:#} accepted {}", printable(&path.to_string_lossy()));
    say!(
        "  rules: {}, default: {}, fingerprint: {:.12}",
        policy.rules().len(),
        policy.default,
        policy.fingerprint()
    );
    Ok(ExitCode::SUCCESS)
}
