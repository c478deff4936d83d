//! `termaxa mode`

use std::path::Path;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use termaxa_cli::{Context, Failure};
use termaxa_parse::World;
use termaxa_policy::{Mode, POLICY_PATH, PolicyFile};

use super::policy::write_and_accept;
use crate::exit::Exit;
use crate::out::{GOOD, say, warn};

/// Switch between observing and enforcing, or show which is in force
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa mode
  termaxa mode enforce
  termaxa mode observe --global

Once the policy is committed it is the team's, and the switch is yours alone unless you add --team.
Until then, it is written into the policy.")]
pub(crate) struct Args {
    /// observe records and backs up, and stops only disasters. enforce also asks and refuses
    #[arg(value_parser = mode_parser(), ignore_case = true)]
    mode: Option<Mode>,
    /// Write it into the project's policy, for you to commit
    #[arg(long, requires = "mode")]
    team: bool,
    /// Switch every folder that has no policy, as `init --global` gates them
    #[arg(long, requires = "mode", conflicts_with = "team")]
    global: bool,
}

fn mode_parser() -> impl TypedValueParser<Value = Mode> {
    PossibleValuesParser::new(["observe", "enforce"])
        .map(|name| Mode::named(&name).unwrap_or_default())
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let context = Context::here()?;
        let Some(mode) = self.mode else {
            context.valid_policy()?;
            say!("{}", context.describe_mode());
            return Ok(ExitCode::SUCCESS);
        };
        let name = mode.as_str();
        if self.global {
            context.choose_mode_everywhere(mode)?;
            say!("{GOOD}✓{GOOD:#} {name} mode, wherever there is no policy");
            return Ok(ExitCode::SUCCESS);
        }
        if context.root().is_none() {
            return Err(Failure::usage("this is not a project", "Change to one, or add --global."));
        }
        context.require_possible(mode)?;
        match self.file_to_edit(&context)? {
            Some(path) => {
                let edited = PolicyFile::load(path)?.with_mode(mode, path)?;
                write_and_accept(&context, path, &edited)?;
                Context::here()?.choose_mode(mode)?;
                say!("{GOOD}✓{GOOD:#} {name} mode, written into {POLICY_PATH}");
            }
            None => {
                context.choose_mode(mode)?;
                say!(
                    "{GOOD}✓{GOOD:#} {name} mode in this project, for you alone. No file in it has changed"
                );
            }
        }
        if Context::here()?.mode() != mode {
            warn("TERMAXA_MODE is set, and overrides that until you unset it.");
        }
        Ok(ExitCode::SUCCESS)
    }

    /// The edited file is accepted, so it must hold nothing else that the user has not accepted.
    fn file_to_edit<'a>(&self, context: &'a Context) -> Result<Option<&'a Path>, Failure> {
        let accepted = context.trusted.as_ref().map(|trusted| trusted.path.as_path());
        match (accepted, context.waiting.first()) {
            (Some(path), None) if self.team || !context.machine().is_tracked(path) => {
                Ok(Some(path))
            }
            (_, Some(waiting)) if self.team => Err(Failure::usage(
                waiting.to_string().trim_end_matches('.'),
                "Then run this again.",
            )),
            (None, None) if self.team => {
                Err(Failure::usage("you have accepted no policy here", "Run `termaxa init`."))
            }
            _ => Ok(None),
        }
    }
}
