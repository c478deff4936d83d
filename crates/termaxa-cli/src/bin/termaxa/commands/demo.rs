//! `termaxa demo`

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus, Stdio};
use std::{env, fs};

use termaxa_cli::{Context, Failure};
use termaxa_parse::Call;

use crate::exit::{self, Exit};
use crate::interactive;
use crate::out::{BOLD, DIM, GOOD, note, say};

const DRAFTS: usize = 12;
const FOLDER_PREFIX: &str = "termaxa-demo-";

/// Watch the real gate work on a throwaway project: a deny, an ask, a delete, its rollback and the record
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  termaxa demo

It works in a temp folder with a home of its own, and removes that afterwards.")]
pub(crate) struct Args {
    /// Play the agent whose delete the user approves
    #[arg(long, hide = true)]
    approved_delete: bool,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        if self.approved_delete {
            return approved_delete();
        }
        let scratch = tempfile::Builder::new().prefix(FOLDER_PREFIX).tempdir()?;
        let demo = DemoProject::create(&dunce::canonicalize(scratch.path())?)?;
        demo.termaxa(&["init"], Stdio::null())?;

        demo.show("Ordinary work passes.", &["check", "grep -rn TODO src | head"])?;
        demo.show(
            "A forceful clean-up is denied, however it is reached.",
            &["check", "cd src && rm -rf ../drafts"],
        )?;
        heading("A plain delete asks. Say yes, and it is backed up first.", "run -- rm -r drafts");
        demo.termaxa(&["demo", "--approved-delete"], Stdio::inherit())?;
        demo.expect_drafts(0)?;
        demo.show("Then take it back.", &["undo", "--yes"])?;
        demo.expect_drafts(DRAFTS)?;
        demo.show("All of it is in the record.", &["log"])?;
        say!("\nNext, in a project of your own: {BOLD}termaxa init{BOLD:#}");
        Ok(ExitCode::SUCCESS)
    }
}

/// Does what `termaxa run` would, but answers its own question, and needs no `rm` on the system.
fn approved_delete() -> Exit {
    let context = Context::here()?;
    let is_demo = context.cwd.iter().any(|part| part.to_string_lossy().starts_with(FOLDER_PREFIX));
    if !is_demo {
        let cause = "this option belongs to the demo's own project";
        return Err(Failure::usage(cause, "Run `termaxa demo`."));
    }
    interactive::run(&context, &Call::shell("rm -r drafts"), answer_yes, delete_drafts)?;
    Ok(ExitCode::SUCCESS)
}

fn answer_yes() -> Option<bool> {
    note!("Proceed? [y/N] y");
    Some(true)
}

fn delete_drafts() -> Result<ExitStatus, Failure> {
    fs::remove_dir_all("drafts")?;
    Ok(ExitStatus::default())
}

struct DemoProject {
    home: PathBuf,
    root: PathBuf,
}

impl DemoProject {
    fn create(home: &Path) -> Result<Self, Failure> {
        let root = home.join("shop");
        fs::create_dir_all(root.join("src"))?;
        fs::create_dir_all(root.join("drafts"))?;
        fs::write(root.join("src/main.py"), "print('shop')\n")?;
        for number in 1..=DRAFTS {
            let text = format!("The only copy of draft {number}.\n");
            fs::write(root.join(format!("drafts/{number}.md")), text)?;
        }
        Ok(Self { home: home.to_owned(), root })
    }

    fn show(&self, title: &str, arguments: &[&str]) -> Result<(), Failure> {
        heading(title, &Call::argv(arguments).to_string());
        self.termaxa(arguments, Stdio::inherit())
    }

    /// Runs this binary in the project, out of reach of the user's own state and settings.
    fn termaxa(&self, arguments: &[&str], stdout: Stdio) -> Result<(), Failure> {
        let mut command = Command::new(env::current_exe()?);
        command.args(arguments).current_dir(&self.root).stdin(Stdio::null()).stdout(stdout);
        command.env("HOME", &self.home).env("USERPROFILE", &self.home);
        for (name, _) in env::vars_os() {
            if name.to_string_lossy().starts_with("TERMAXA_") && name != "TERMAXA_NO_COLOR" {
                command.env_remove(name);
            }
        }
        let code = command.status()?.code().and_then(|code| u8::try_from(code).ok());
        if !matches!(code, Some(0 | exit::ASK | exit::DENY)) {
            let cause = format!("the demo's `termaxa {}` failed", arguments[0]);
            return Err(Failure::usage(cause, "Its own message is above."));
        }
        Ok(())
    }

    fn expect_drafts(&self, expected: usize) -> Result<(), Failure> {
        let found = fs::read_dir(self.root.join("drafts")).map_or(0, Iterator::count);
        if found != expected {
            let cause = format!("the demo expected {expected} drafts and found {found}");
            return Err(Failure::usage(cause, "Please report this."));
        }
        say!("{GOOD}drafts/ now holds {found} files.{GOOD:#}");
        Ok(())
    }
}

fn heading(title: &str, arguments: &str) {
    say!("\n{BOLD}{title}{BOLD:#}\n{DIM}$ termaxa {arguments}{DIM:#}");
}
