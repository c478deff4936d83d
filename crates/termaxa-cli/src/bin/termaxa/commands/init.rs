//! `termaxa init`

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use termaxa_cli::{Context, Failure};
use termaxa_harness::Agent;
use termaxa_harness::wiring::{self, Finding, Scope};
use termaxa_insure::Backup;
use termaxa_policy::{Mode, POLICY_PATH, PolicyFile, Preset, SCHEMA_FILE};
use termaxa_preview::{counted, size};

use crate::agents::{self, show_finding};
use crate::exit::{self, Exit};
use crate::out::{BAD, note, say};
use crate::progress::SavingBar;
use crate::wiring_up::{install, wire_project};

/// No agent is waiting for the first checkpoint, so it may take far longer than a hook.
const FIRST_CHECKPOINT_TIME: Duration = Duration::from_secs(600);

const AUTO_APPROVE: &str = "edits, builds, tests and commits in the project skip the agent's own \
    prompt. That trusts the project's code, which the agent can change, with all that your account \
    can do. Only the project's files are insured";

/// Give this project a policy, and put the gate in front of your agents
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa init
  termaxa init --claude-code --codex --observe
  termaxa init --global --observe

With no agent named, it wires those that the project is set up for, or else those that are installed.
The hooks go into the project's files, for the team, and into your own settings, where git cannot reach them.
It never rewrites a policy, puts back an accepted one whose file has gone, and is safe to run again.
`termaxa uninstall` takes the hooks out.")]
pub(crate) struct Args {
    /// Start in observe mode: record and back up, and stop only disasters
    #[arg(long)]
    observe: bool,
    /// The policy to start from [default: standard]
    #[arg(long, value_name = "NAME", value_parser = preset_parser(), ignore_case = true)]
    preset: Option<Preset>,
    /// Let edits, builds, tests, `git add` and `git commit` in the project skip the agent's own prompt.
    /// This trusts the project's code, as the agent leaves it, with all that your account can do
    #[arg(long, conflicts_with = "observe")]
    auto_approve: bool,
    /// Wire your user-level hooks, for every project, and write nothing in this one
    #[arg(long, conflicts_with_all = ["preset", "auto_approve"])]
    global: bool,
    /// Print the steps that put the gate under another account than the agent's, and do nothing
    #[arg(long, conflicts_with = "global")]
    supervised: bool,
    #[command(flatten)]
    agents: agents::Flags,
}

/// Where the policy file that `init` accepts has come from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum PolicyOrigin {
    AlreadyThere,
    /// The file was missing, and the gate had kept what the user accepted.
    AcceptedCopy,
    Preset(Preset),
}

pub(super) fn preset_parser() -> impl TypedValueParser<Value = Preset> {
    let names = Preset::ALL.iter().map(|preset| preset.name());
    PossibleValuesParser::new(names).map(|name| Preset::named(&name).unwrap_or_default())
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let context = Context::here()?;
        if self.supervised {
            return print_supervised_setup(&context);
        }
        let mut wiring = context.wiring()?;
        let failures = if self.global {
            self.choose_mode_everywhere(&context)?;
            self.wire_user(&wiring)
        } else {
            let Some(project) = context.project_to_wire() else {
                return Err(Failure::usage(
                    "the home directory and those above it are not projects",
                    "Change to a project, or run `termaxa init --global`.",
                ));
            };
            if self.preset.is_none() && context.is_policy_put_aside() {
                // New files would be in the way when git brings its own back.
                wiring = wiring.leaving_shared_files();
                self.keep_policy_aside(&context);
            } else {
                self.adopt_policy(&context, &project)?;
            }
            self.gate_project(&wiring, &project)
        };
        if let Some(copy) = wiring.examine_copy() {
            show_finding(&copy);
        }
        if failures > 0 {
            return Ok(ExitCode::from(exit::ERROR));
        }
        say!("\n`termaxa doctor` proves that the gate fires.");
        Ok(ExitCode::SUCCESS)
    }

    /// Wires the agents and takes a checkpoint. Returns how many agents could not be wired.
    fn gate_project(&self, wiring: &wiring::Site, project: &Path) -> usize {
        // A new context has the policy that was just accepted.
        let context = Context::at(project);
        let agents = self.chosen_agents(wiring, Scope::Project);
        let wired = wire_project(&context, wiring, project, &agents);
        if let Err(failure) = take_checkpoint(&context) {
            show_finding(&Finding::warning(
                format!("the checkpoint failed: {failure}"),
                "run `termaxa init` again, since backups may fail too",
            ));
        }
        wired.show_summary(&context, wiring);
        wired.failures
    }

    fn keep_policy_aside(&self, context: &Context) {
        show_finding(&Finding::ok(format!(
            "kept the policy that you accepted. Git has put {POLICY_PATH} aside, so only your own \
             files are wired. `termaxa init --preset standard` starts afresh"
        )));
        self.warn_of_unapplied_flags(context.policy.settings());
    }

    /// Writes a policy if there is none, and accepts the one that is there as the user's own.
    fn adopt_policy(&self, context: &Context, project: &Path) -> Result<(), Failure> {
        let path = project.join(POLICY_PATH);
        let origin = self.write_missing_policy(context, &path)?;
        let policy = PolicyFile::load(&path)?;
        context.accept_policy(project, &policy)?;

        let shown = path.strip_prefix(&context.cwd).unwrap_or(&path).display();
        let done = match origin {
            PolicyOrigin::AlreadyThere => "kept and accepted".to_owned(),
            PolicyOrigin::AcceptedCopy => "put the policy that you accepted back in".to_owned(),
            PolicyOrigin::Preset(preset) => format!("wrote the {} policy to", preset.name()),
        };
        show_finding(&Finding::ok(format!(
            "{done} {shown}: {} rules, in {} mode; where no rule fits: {}",
            policy.rules().len(),
            policy.mode.as_str(),
            policy.default
        )));
        if origin == PolicyOrigin::AcceptedCopy {
            show_finding(&Finding::note(
                "to start afresh, delete it and run `termaxa init --preset standard`",
            ));
        }
        self.warn_of_unapplied_flags(&policy);
        if policy.auto_approve {
            show_finding(&Finding::note(format!("auto_approve is on: {AUTO_APPROVE}")));
        } else if origin == PolicyOrigin::Preset(Preset::Standard) && !self.observe {
            show_finding(&Finding::note(
                "your agent will still ask for its own permissions. To skip most of that, see \
                 --auto-approve in `termaxa init --help`",
            ));
        }
        if self.preset.is_some() && origin == PolicyOrigin::AlreadyThere {
            warn_not_applied("--preset", &format!("move {shown} away, and run this again"));
        }
        Ok(())
    }

    /// The accepted copy may be all that is left of the user's rules, so only `--preset` replaces it.
    fn write_missing_policy(
        &self,
        context: &Context,
        path: &Path,
    ) -> Result<PolicyOrigin, Failure> {
        if path.symlink_metadata().is_ok() {
            return Ok(PolicyOrigin::AlreadyThere);
        }
        let (origin, text) = match (self.preset, context.accepted_text_for(path)) {
            (None, Some(accepted)) => {
                (PolicyOrigin::AcceptedCopy, self.with_flags(&accepted, path)?)
            }
            (preset, _) => {
                let preset = preset.unwrap_or_default();
                (PolicyOrigin::Preset(preset), self.new_policy(preset))
            }
        };
        write_if_absent(path, &text)?;
        write_if_absent(&path.with_file_name(SCHEMA_FILE), &termaxa_policy::schema())?;
        Ok(origin)
    }

    /// The text of an accepted policy, with the settings that this `init` asks for.
    fn with_flags(&self, accepted: &str, path: &Path) -> Result<String, Failure> {
        let mut policy = PolicyFile::parse(accepted.as_bytes(), path)?;
        // If its layout allows no edit, the user is warned that the flag was not applied.
        if self.observe {
            policy = policy.with_mode(Mode::Observe, path).unwrap_or(policy);
        }
        if self.auto_approve {
            policy = policy.with_auto_approve(path).unwrap_or(policy);
        }
        Ok(policy.text().to_owned())
    }

    fn new_policy(&self, preset: Preset) -> String {
        let mode = if self.observe { Mode::Observe } else { Mode::Enforce };
        let mut text = preset.extending_text(mode);
        if self.auto_approve {
            text.push_str("\nauto_approve: true\n");
        }
        text
    }

    fn warn_of_unapplied_flags(&self, policy: &PolicyFile) {
        if self.observe && policy.mode != Mode::Observe {
            warn_not_applied("--observe", "run `termaxa mode observe`");
        }
        if self.auto_approve && !policy.auto_approve {
            let fix = format!("set `auto_approve: true` in {POLICY_PATH}");
            warn_not_applied("--auto-approve", &fix);
        }
    }

    fn choose_mode_everywhere(&self, context: &Context) -> Result<(), Failure> {
        if self.observe {
            context.choose_mode_everywhere(Mode::Observe)?;
        }
        if context.home()?.mode_choice().get().is_some() {
            show_finding(&Finding::ok(
                "observe mode, wherever there is no policy. `termaxa mode enforce --global` ends it",
            ));
        }
        Ok(())
    }

    /// Returns how many agents could not be wired. One's broken file does not stop the others.
    fn wire_user(&self, wiring: &wiring::Site) -> usize {
        let mut failures = 0;
        for agent in self.chosen_agents(wiring, Scope::User) {
            if let Err(error) = install(wiring, agent, Scope::User) {
                note!("{BAD}error:{BAD:#} {agent} is not wired. {error}.");
                failures += 1;
                continue;
            }
            for obstacle in wiring.obstacles(agent, Scope::User) {
                show_finding(&obstacle);
            }
        }
        failures
    }

    fn chosen_agents(&self, wiring: &wiring::Site, scope: Scope) -> Vec<Agent> {
        wiring.forget_deleted();
        let agents = self.agents.named().unwrap_or_else(|| wiring.detect(scope));
        if agents.is_empty() {
            show_finding(&Finding::warning(
                "no agent was found, so none is gated yet",
                "name yours, as in `termaxa init --claude-code`; `termaxa init --help` lists them",
            ));
        }
        agents
    }
}

fn warn_not_applied(flag: &str, fix: &str) {
    let text = format!("{flag} was not applied, since a policy is never rewritten");
    show_finding(&Finding::warning(text, fix));
}

/// Reads the whole project now, so that no agent has to wait for that later.
fn take_checkpoint(context: &Context) -> Result<(), Failure> {
    let store = context.store(&context.state()?)?;
    context.refresh_links()?;
    let name = if store.ids()?.is_empty() { "first checkpoint" } else { "checkpoint" };
    let budget = context.budget(Instant::now() + FIRST_CHECKPOINT_TIME);
    let taken = {
        let bar = SavingBar::new(name)?;
        store.baseline(&budget, &|progress| bar.show(progress))?
    };
    if let Some(backup) = taken {
        show_checkpoint(name, &backup);
    }
    Ok(())
}

fn show_checkpoint(name: &str, backup: &Backup) {
    let files = counted(backup.files, "file");
    show_finding(&Finding::ok(format!("took a {name} of {files}, {}", size(backup.bytes))));
    if let Some(first) = backup.not_saved.first() {
        show_finding(&Finding::warning(
            format!(
                "it left out {}, such as {}: {}",
                backup.missed,
                first.path.display(),
                first.why
            ),
            "if they are too big or too many, raise `budget` in the policy",
        ));
    }
}

fn write_if_absent(path: &Path, text: &str) -> Result<(), Failure> {
    create_file(path, text).map_err(|error| {
        Failure::system(format!("cannot write {}", path.display()), error, "Check its folder.")
    })
}

fn create_file(path: &Path, text: &str) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    match fs::File::create_new(path) {
        Ok(mut file) => file.write_all(text.as_bytes()),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        Err(error) => Err(error),
    }
}

#[cfg(unix)]
fn print_supervised_setup(context: &Context) -> Exit {
    let Some(project) = context.root() else {
        return Err(Failure::usage("supervised mode needs a project", "Change to one."));
    };
    say!("{}", termaxa_harness::supervisor::setup_script(project, &std::env::current_exe()?));
    Ok(ExitCode::SUCCESS)
}

#[cfg(not(unix))]
fn print_supervised_setup(_: &Context) -> Exit {
    Err(Failure::usage("supervised mode needs Linux or macOS", "Under WSL it works as on Linux."))
}
