//! `termaxa policy`

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use termaxa_cli::{Context, Failure};
use termaxa_policy::{PolicyFile, Problem, SCHEMA_FILE};
use termaxa_preview::Machine;

use crate::exit::Exit;
use crate::out::{BAD, GOOD, confirm, printable, require_terminal, say};

/// Show or test the policy, accept it as your own, or shorten it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa policy show
  termaxa policy check
  termaxa policy accept")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print every file of the policy in force, with the rules of the preset that it extends
    #[command(after_help = "Example:\n  termaxa policy show")]
    Show,
    /// Run the rules' examples, and report rules that can never fire. Exits 1 on a problem
    #[command(after_help = "Example:\n  termaxa policy check ~/.termaxa/user-policy.yaml")]
    Check {
        /// A policy file. By default, this project's and your own
        file: Option<PathBuf>,
    },
    /// Accept this project's policy as it stands, after an edit or in a fresh clone
    #[command(after_help = "Example:\n  termaxa policy accept")]
    Accept,
    /// Replace the policy's copy of a preset with `extends`, so that it improves with Termaxa
    #[command(after_help = "Example:\n  termaxa policy upgrade")]
    Upgrade {
        /// Do not ask before writing it
        #[arg(short, long)]
        yes: bool,
    },
    /// Print the JSON Schema of a policy file
    #[command(after_help = "Example:\n  termaxa policy schema > .termaxa/policy.schema.json")]
    Schema,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        match self.action {
            Action::Show => show(&Context::here()?),
            Action::Upgrade { yes } => upgrade(&Context::here()?, || yes || confirm("Write it?")),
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

fn show(context: &Context) -> Exit {
    let policy = context.valid_policy()?;
    match &context.trusted {
        Some(trusted) => {
            say!("# {}, as you accepted it", printable(&trusted.path.to_string_lossy()))
        }
        None => say!("# The built-in starter"),
    }
    show_lines(&policy.settings().in_full()?);
    for file in policy.untrusted_files() {
        say!("---\n# Text that you have not accepted. Only its asks and denies apply");
        show_lines(&file.in_full()?);
    }
    if let Some(file) = policy.user_file() {
        say!("---\n# Your own policy, for every project");
        show_lines(&file.in_full()?);
    }
    for (path, file) in context.overlays.iter().zip(policy.overlays()) {
        let path = path.to_string_lossy();
        say!("---\n# The overlay {}. Only its asks and denies apply", printable(&path));
        show_lines(&file.in_full()?);
    }
    Ok(ExitCode::SUCCESS)
}

fn show_lines(text: &str) {
    for line in termaxa_audit::redact(text).lines() {
        say!("{}", printable(line));
    }
}

fn check(context: &Context, file: Option<PathBuf>) -> Exit {
    let paths = match file {
        Some(path) => vec![path],
        None => files_in_force(context)?,
    };
    let mut is_sound = true;
    for path in &paths {
        let policy = PolicyFile::load(path)?;
        let problems = problems_of(context, path, &policy);
        let mut label = String::new();
        if paths.len() > 1 {
            label = format!("{}: ", printable(&path.to_string_lossy()));
        }
        for problem in &problems {
            say!("{BAD}✗{BAD:#} {label}{}", printable(&problem.to_string()));
        }
        if problems.is_empty() {
            say!(
                "{GOOD}✓{GOOD:#} {label}rules: {}, examples: {}, problems: none",
                policy.rules().len(),
                policy.example_count()
            );
        }
        is_sound &= problems.is_empty();
    }
    Ok(if is_sound { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn files_in_force(context: &Context) -> Result<Vec<PathBuf>, Failure> {
    let mut paths = context.untrusted.clone();
    paths.extend(context.trusted.as_ref().map(|trusted| trusted.path.clone()));
    paths.extend(context.user_policy());
    paths.extend_from_slice(&context.overlays);
    paths.retain(|path| path.symlink_metadata().is_ok());
    if paths.is_empty() {
        paths.push(project_file(context)?);
    }
    Ok(paths)
}

/// The user's own rules can be dead behind the project's, so that file is not checked by itself.
fn problems_of(context: &Context, path: &Path, policy: &PolicyFile) -> Vec<Problem> {
    let directory = context.root().unwrap_or(&context.cwd);
    let machine = Machine::new(context.layout.clone());
    if context.user_policy().as_deref() == Some(path) && context.policy.fault().is_none() {
        context.policy.user_problems(directory, &machine)
    } else {
        policy.problems(directory, &machine)
    }
}

fn upgrade(context: &Context, is_confirmed: impl FnOnce() -> bool) -> Exit {
    require_terminal("policy upgrade")?;
    context.require_accepted_policy()?;
    let path = project_file(context)?;
    let policy = PolicyFile::load(&path)?;
    if let Some(preset) = policy.extends {
        say!("The policy extends `{}` already.", preset.name());
        return Ok(ExitCode::SUCCESS);
    }
    let upgrade = policy.upgraded(&path)?;
    say!("{} would become:\n", printable(&path.to_string_lossy()));
    show_lines(upgrade.file.text());
    if !upgrade.new_rules.is_empty() {
        say!("\nThe preset's rules that are new or changed: {}.", upgrade.new_rules.join(", "));
    }
    if !is_confirmed() {
        say!("Nothing was changed.");
        return Ok(ExitCode::FAILURE);
    }
    write_and_accept(context, &path, &upgrade.file)?;
    say!(
        "{GOOD}✓{GOOD:#} upgraded and accepted. `termaxa policy show` prints all that is in force."
    );
    Ok(ExitCode::SUCCESS)
}

/// Writes a project's policy, and puts it in force.
pub(super) fn write_and_accept(
    context: &Context,
    path: &Path,
    policy: &PolicyFile,
) -> Result<(), Failure> {
    let written = write_policy(path, policy)?;
    context.accept_policy(project_of(path), policy)?;
    let store = context.store(&context.state()?)?;
    for file in written {
        store.note_users_write(&file)?;
    }
    Ok(())
}

/// Writes a policy's text, and brings the schema beside it up to date if there is one. Returns the
/// files that it wrote.
pub(super) fn write_policy(path: &Path, policy: &PolicyFile) -> Result<Vec<PathBuf>, Failure> {
    let failure = |error| {
        Failure::system(format!("cannot write {}", path.display()), error, "Check its folder.")
    };
    fs::create_dir_all(path.parent().unwrap_or(path)).map_err(failure)?;
    fs::write(path, policy.text()).map_err(failure)?;
    let mut written = vec![path.to_owned()];
    let schema = path.with_file_name(SCHEMA_FILE);
    if schema.symlink_metadata().is_ok_and(|found| found.is_file()) {
        let current = termaxa_policy::schema();
        if !fs::read(&schema).is_ok_and(|text| text == current.as_bytes()) {
            fs::write(&schema, current).map_err(failure)?;
            written.push(schema);
        }
    }
    Ok(written)
}

/// The project that holds `.termaxa/policy.yaml`, which may lie deeper than the context's.
fn project_of(policy_path: &Path) -> &Path {
    policy_path.ancestors().nth(2).unwrap_or(policy_path)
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
    context.accept_policy(project_of(&path), &policy)?;
    say!("{GOOD}✓{GOOD:#} accepted {}", printable(&path.to_string_lossy()));
    say!(
        "  rules: {}, default: {}, fingerprint: {:.12}",
        policy.rules().len(),
        policy.default,
        policy.fingerprint()
    );
    Ok(ExitCode::SUCCESS)
}
