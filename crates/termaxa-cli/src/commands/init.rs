//! `termaxa init`

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::{DecimalBytes, ProgressBar, ProgressFinish, ProgressStyle};
use termaxa_harness::Agent;
use termaxa_harness::wiring::{self, Finding, Scope};
use termaxa_policy::{Mode, POLICY_PATH, PolicyFile, Preset};

use crate::agents::{self, show, show_edit};
use crate::failure::{self, Exit, Failure};
use crate::out::{BAD, note, printable, say};
use crate::site::Site;

/// No agent is waiting for the first checkpoint, so it may take far longer than a hook.
const PATIENCE: Duration = Duration::from_secs(600);

/// Give this project a policy, and put the gate in front of your agents
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa init
  termaxa init --claude-code --codex --observe
  termaxa init --global

With no agent named, it wires those that the project is set up for, or else those that are installed.
It never rewrites a policy, and is safe to run again. `termaxa uninstall` takes the hooks out.")]
pub(crate) struct Args {
    /// Start in observe mode: record and insure, and stop only at the floor
    #[arg(long)]
    observe: bool,
    /// The policy to start from [default: standard]
    #[arg(long, value_name = "NAME", value_parser = preset(), ignore_case = true)]
    preset: Option<Preset>,
    /// Wire your user-level hooks, for every project, and write nothing in this one
    #[arg(long, conflicts_with_all = ["observe", "preset"])]
    global: bool,
    /// Print the steps that put the gate under another account than the agent's, and do nothing
    #[arg(long, conflicts_with = "global")]
    supervised: bool,
    #[command(flatten)]
    agents: agents::Flags,
}

fn preset() -> impl TypedValueParser<Value = Preset> {
    let names = Preset::ALL.iter().map(|preset| preset.name());
    PossibleValuesParser::new(names).map(|name| Preset::named(&name).unwrap_or_default())
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let site = Site::here()?;
        if self.supervised {
            return print_supervised_setup(&site);
        }
        let configuration = agents::configuration(&site)?;
        let scope = if self.global { Scope::User } else { Scope::Project };
        let project = agents::project(&site).filter(|_| !self.global);
        match &project {
            Some(project) => self.adopt_policy(&site, project)?,
            None if self.global => {}
            None => {
                return Err(Failure::new(
                    "the home directory and those above it are not projects. \
                     Change to a project, or run `termaxa init --global`.",
                ));
            }
        }

        configuration.forget_deleted();
        let chosen = self.agents.named().unwrap_or_else(|| configuration.detect(scope));
        if chosen.is_empty() {
            let fix =
                "name yours, as in `termaxa init --claude-code`; `termaxa init --help` lists them";
            show(&Finding::warning("no agent was found, so none is gated yet", fix));
        }
        let failures = chosen.iter().filter(|&&agent| !wire(&configuration, agent, scope)).count();
        if let Some(project) = project {
            let taken = first_checkpoint(&Site::at(&project, None)).unwrap_or_else(|failure| {
                let text = format!("the first checkpoint failed: {failure}");
                vec![Finding::warning(text, "run `termaxa init` again, since backups may fail too")]
            });
            taken.iter().for_each(show);
        }
        if failures > 0 {
            return Ok(ExitCode::from(failure::STATUS));
        }
        say!("\n`termaxa doctor` proves that the gate fires.");
        Ok(ExitCode::SUCCESS)
    }

    /// Writes a policy if there is none, and records the one that is there as the user's own.
    fn adopt_policy(&self, site: &Site, project: &Path) -> Result<(), Failure> {
        let path = project.join(POLICY_PATH);
        let preset = self.preset.unwrap_or_default();
        let is_new = path.symlink_metadata().is_err();
        if is_new {
            let text = if self.observe { preset.observing_text() } else { preset.text().into() };
            create(&path, &text)?;
            create(&path.with_file_name("policy.schema.json"), &termaxa_policy::schema())?;
        }
        let policy = PolicyFile::load(&path)?;
        site.home()?.open(Some(project))?.accept(policy.fingerprint())?;

        let shown = if project == site.cwd { Path::new(POLICY_PATH) } else { &path }.display();
        let done = if is_new {
            format!("wrote the {} policy to", preset.name())
        } else {
            "kept and accepted".into()
        };
        let (rules, mode) = (policy.rules().len(), policy.mode.as_str());
        show(&Finding::ok(format!(
            "{done} {shown}: {rules} rules, default {}, {mode} mode",
            policy.default
        )));
        if self.observe && policy.mode != Mode::Observe {
            let fix = format!("set `mode: observe` in {shown}");
            show(&Finding::warning(
                "--observe was not applied, since a policy is never rewritten",
                fix,
            ));
        }
        if self.preset.is_some() && !is_new {
            let fix = format!("move {shown} away, and run this again");
            show(&Finding::warning(
                "--preset was not applied, since a policy is never rewritten",
                fix,
            ));
        }
        Ok(())
    }
}

#[cfg(unix)]
fn print_supervised_setup(site: &Site) -> Exit {
    let nowhere = || Failure::new("supervised mode needs a project. Change to one.");
    let project = site.root().ok_or_else(nowhere)?;
    say!("{}", crate::modes::setup::steps(project, &std::env::current_exe()?));
    Ok(ExitCode::SUCCESS)
}

#[cfg(not(unix))]
fn print_supervised_setup(_: &Site) -> Exit {
    Err(Failure::new("supervised mode needs Linux or macOS. Under WSL it works as on Linux."))
}

/// Whether it worked. One agent's broken file does not keep the others ungated.
fn wire(configuration: &wiring::Site, agent: Agent, scope: Scope) -> bool {
    let edits = configuration.install(agent, scope);
    match &edits {
        Ok(edits) => {
            edits.iter().for_each(|edit| show_edit(configuration, agent, edit));
            configuration.obstacles(agent, scope).iter().for_each(show);
        }
        Err(error) => {
            note!("{BAD}error:{BAD:#} {agent} is not wired. {}.", printable(&error.to_string()))
        }
    }
    edits.is_ok()
}

/// Reads the whole project now, so that no agent has to wait for that later.
fn first_checkpoint(site: &Site) -> Result<Vec<Finding>, Failure> {
    let store = site.store(&site.state()?)?;
    let style = ProgressStyle::with_template(
        "first checkpoint {wide_bar} {decimal_bytes} of {decimal_total_bytes}",
    )?;
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let taken = store.baseline(&site.budget(Instant::now() + PATIENCE), &|progress| {
        bar.set_length(progress.total);
        bar.set_position(progress.done);
    })?;
    let Some(backup) = taken else { return Ok(Vec::new()) };

    let (files, size) = (backup.files, DecimalBytes(backup.bytes));
    let plural = if files == 1 { "" } else { "s" };
    let saved = Finding::ok(format!("took a first checkpoint of {files} file{plural}, {size}"));
    let missed = backup.not_saved.first().map(|first| {
        let (path, why) = (first.path.display(), &first.why);
        let text = format!("it left out {}, such as {path}: {why}", backup.missed);
        Finding::warning(text, "if they are too big or too many, raise `budget` in the policy")
    });
    Ok([saved].into_iter().chain(missed).collect())
}

/// Writes a file unless something is already there.
fn create(path: &Path, text: &str) -> Result<(), Failure> {
    let folder = fs::create_dir_all(path.parent().unwrap_or(path));
    let failure = |error| {
        Failure::new(format!("cannot write {}: {error}. Check its folder.", path.display()))
    };
    folder.map_err(failure)?;
    match fs::File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes())) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(failure(error)),
        _ => Ok(()),
    }
}
