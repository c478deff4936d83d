//! `termaxa policy`

use std::path::PathBuf;
use std::process::ExitCode;

use termaxa_policy::PolicyFile;
use termaxa_preview::Machine;

use crate::failure::{Exit, Failure};
use crate::out::{BAD, GOOD, printable, require_terminal, say};
use crate::site::Site;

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
            Action::Check { file } => check(&Site::here()?, file),
            Action::Accept => accept(&Site::here()?),
            Action::Schema => {
                say!("{}", termaxa_policy::schema().trim_end());
                Ok(ExitCode::SUCCESS)
            }
        }
    }
}

fn own_file(site: &Site) -> Result<PathBuf, Failure> {
    let path = site.policy_path().map(PathBuf::from);
    path.ok_or_else(|| Failure::new("there is no policy here. `termaxa init` writes one."))
}

fn check(site: &Site, file: Option<PathBuf>) -> Exit {
    let policy = PolicyFile::load(&file.map_or_else(|| own_file(site), Ok)?)?;
    let problems =
        policy.problems(site.root().unwrap_or(&site.cwd), &Machine::new(site.layout.clone()));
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

fn accept(site: &Site) -> Exit {
    require_terminal("policy accept")?;
    let path = own_file(site)?;
    let policy = PolicyFile::load(&path)?;
    site.home()?.open(path.ancestors().nth(2))?.accept(policy.fingerprint())?;
    let (path, rules) = (path.to_string_lossy(), policy.rules().len());
    say!("{GOOD}✓{GOOD:#} accepted {}", printable(&path));
    say!(
        "  rules: {rules}, default: {}, fingerprint: {:.12}",
        policy.default,
        policy.fingerprint()
    );
    Ok(ExitCode::SUCCESS)
}
