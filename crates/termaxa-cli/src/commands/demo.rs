//! `termaxa demo`

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use termaxa_audit::Source;
use termaxa_parse::Call;

use crate::failure::{Exit, Failure};
use crate::out::{BOLD, DIM, GOOD, say};

const DRAFTS: usize = 12;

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
        let scratch = tempfile::Builder::new().prefix("termaxa-demo-").tempdir()?;
        let stage = Stage::set(&dunce::canonicalize(scratch.path())?)?;
        stage.termaxa(&["init"], Stdio::null())?;

        stage.scene("Ordinary work passes.", &["check", "grep -rn TODO src | head"])?;
        stage.scene(
            "A forceful clean-up is denied, however it is reached.",
            &["check", "cd src && rm -rf ../drafts"],
        )?;
        heading("A plain delete asks. Say yes, and it is backed up first.", "run -- rm -r drafts");
        stage.termaxa(&["demo", "--approved-delete"], Stdio::inherit())?;
        stage.expect_drafts(0)?;
        stage.scene("Then take it back.", &["undo", "--yes"])?;
        stage.expect_drafts(DRAFTS)?;
        stage.scene("All of it is in the record.", &["log"])?;
        say!("\nNext, in a project of your own: {BOLD}termaxa init{BOLD:#}");
        Ok(ExitCode::SUCCESS)
    }
}

/// The real pipeline, with the answer given and the delete done in a way that every system has.
fn approved_delete() -> Exit {
    let site = crate::site::Site::here()?;
    let is_stage = site.cwd.iter().any(|part| part.to_string_lossy().starts_with("termaxa-demo-"));
    if !is_stage {
        return Err(Failure::new(
            "this option belongs to the demo's own project. Run `termaxa demo`.",
        ));
    }
    let say_yes = || {
        crate::out::note!("Proceed? [y/N] y");
        Some(true)
    };
    let delete = || Ok(fs::remove_dir_all("drafts").map(|()| std::process::ExitStatus::default())?);
    let caller = crate::gate::Caller::person(Source::Run);
    crate::gate::run_for_person(&site, &Call::shell("rm -r drafts"), caller, say_yes, delete)?;
    Ok(ExitCode::SUCCESS)
}

struct Stage {
    home: PathBuf,
    project: PathBuf,
}

impl Stage {
    fn set(home: &Path) -> Result<Self, Failure> {
        let project = home.join("shop");
        fs::create_dir_all(project.join("src"))?;
        fs::create_dir_all(project.join("drafts"))?;
        fs::write(project.join("src/main.py"), "print('shop')\n")?;
        for number in 1..=DRAFTS {
            fs::write(
                project.join(format!("drafts/{number}.md")),
                format!("The only copy of draft {number}.\n"),
            )?;
        }
        Ok(Self { home: home.to_owned(), project })
    }

    fn scene(&self, title: &str, arguments: &[&str]) -> Result<(), Failure> {
        heading(title, &Call::argv(arguments).to_string());
        self.termaxa(arguments, Stdio::inherit())
    }

    fn termaxa(&self, arguments: &[&str], stdout: Stdio) -> Result<(), Failure> {
        let mut command = Command::new(env::current_exe()?);
        for (name, _) in env::vars_os().filter(|(name, _)| name != "TERMAXA_NO_COLOR") {
            if name.to_string_lossy().starts_with("TERMAXA_") {
                command.env_remove(name);
            }
        }
        command
            .args(arguments)
            .current_dir(&self.project)
            .env("HOME", &self.home)
            .env("USERPROFILE", &self.home);
        match command.stdin(Stdio::null()).stdout(stdout).status()?.code() {
            Some(0 | 3 | 4) => Ok(()),
            _ => Err(Failure::new(format!(
                "the demo's `termaxa {}` failed. Its own message is above.",
                arguments[0]
            ))),
        }
    }

    fn expect_drafts(&self, expected: usize) -> Result<(), Failure> {
        let found = fs::read_dir(self.project.join("drafts")).map_or(0, Iterator::count);
        if found != expected {
            return Err(Failure::new(format!(
                "the demo expected {expected} drafts and found {found}. Please report this."
            )));
        }
        say!("{GOOD}drafts/ now holds {found} files.{GOOD:#}");
        Ok(())
    }
}

fn heading(title: &str, arguments: &str) {
    say!("\n{BOLD}{title}{BOLD:#}\n{DIM}$ termaxa {arguments}{DIM:#}");
}
