//! `termaxa demo`

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use serde_json::{Value, json};
use termaxa_cli::Failure;
use termaxa_parse::Call;

use crate::exit::{self, Exit};
use crate::out::{BOLD, DIM, GOOD, say};

const DRAFTS: usize = 4;
const CART: &str = "cart = []\n";
const USERS_LINE: &str = "# The user's own line.\n";

/// Watch the real gate on a throwaway project: two prompts, their timeline, an undo and a deny
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  termaxa demo

It works in a temp folder with a home of its own, and removes that afterwards.")]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let scratch = tempfile::Builder::new().prefix("termaxa-demo-").tempdir()?;
        let demo = DemoProject::create(&dunce::canonicalize(scratch.path())?)?;
        demo.termaxa(&["init"], Stdio::null())?;

        say!(
            "{BOLD}An agent gets two prompts. The demo plays the agent, and the gate is real.{BOLD:#}"
        );
        demo.play_the_agent()?;
        demo.expect_drafts(0)?;
        demo.show("See what each prompt did.", &["timeline"])?;
        demo.show(
            "The second one went wrong. Take back all of it, and nothing else.",
            &["undo", "--turn", "--yes"],
        )?;
        demo.expect_drafts(DRAFTS)?;
        demo.expect_text("src/cart.py", CART)?;
        demo.expect_text("src/main.py", USERS_LINE)?;
        say!("{GOOD}The first prompt's cart is still there, and so is your own edit.{GOOD:#}");

        demo.show(
            "A forceful clean-up is denied, however it is reached.",
            &["check", "cd src && rm -rf ../drafts"],
        )?;
        say!("\nNext, in a project of your own: {BOLD}termaxa init{BOLD:#}");
        Ok(ExitCode::SUCCESS)
    }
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

    fn play_the_agent(&self) -> Result<(), Failure> {
        let cart = self.root.join("src/cart.py");
        self.prompt("Add a cart")?;
        self.call("echo 'cart = []' > src/cart.py", || fs::write(&cart, CART))?;
        self.send("Stop", json!({}))?;

        fs::write(self.root.join("src/main.py"), USERS_LINE)?;
        say!("{DIM}you edit src/main.py{DIM:#}");

        self.prompt("Tidy up")?;
        self.call("mv src/cart.py cart.py", || fs::rename(&cart, self.root.join("cart.py")))?;
        self.call("rm -r drafts", || fs::remove_dir_all(self.root.join("drafts")))?;
        self.send("Stop", json!({}))?;
        Ok(())
    }

    fn prompt(&self, text: &str) -> Result<(), Failure> {
        say!("> {text}");
        self.send("UserPromptSubmit", json!({ "prompt": text }))?;
        Ok(())
    }

    /// Takes `command` through the hook. `effect` does what it would, so the demo needs no shell.
    fn call(&self, command: &str, effect: impl FnOnce() -> io::Result<()>) -> Result<(), Failure> {
        let call = json!({ "tool_name": "Bash", "tool_input": { "command": command }, "tool_use_id": command });
        let reply = self.send("PreToolUse", call.clone())?;
        let verdict = match reply["hookSpecificOutput"]["permissionDecision"].as_str() {
            None | Some("allow") => "passes",
            Some("ask") => "the gate asks, and you say yes",
            Some(_) => return Err(broken(&format!("the demo's `{command}` was refused"))),
        };
        say!("    {command:<32}{DIM}{verdict}{DIM:#}");
        effect()?;
        self.send("PostToolUse", call)?;
        Ok(())
    }

    /// Sends the hook one of Claude Code's events. The reply is null if the hook is silent.
    fn send(&self, event: &str, mut payload: Value) -> Result<Value, Failure> {
        payload["hook_event_name"] = event.into();
        payload["session_id"] = "demo".into();
        payload["cwd"] = self.root.to_string_lossy().into();
        let mut hook =
            self.command(&["hook"])?.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        if let Some(mut stdin) = hook.stdin.take() {
            write!(stdin, "{payload}")?;
        }
        Ok(serde_json::from_slice(&hook.wait_with_output()?.stdout).unwrap_or_default())
    }

    fn show(&self, title: &str, arguments: &[&str]) -> Result<(), Failure> {
        say!("\n{BOLD}{title}{BOLD:#}\n{DIM}$ termaxa {}{DIM:#}", Call::argv(arguments));
        self.termaxa(arguments, Stdio::inherit())
    }

    fn termaxa(&self, arguments: &[&str], stdout: Stdio) -> Result<(), Failure> {
        let status = self.command(arguments)?.stdin(Stdio::null()).stdout(stdout).status()?;
        let code = status.code().and_then(|code| u8::try_from(code).ok());
        if !matches!(code, Some(0 | exit::DENY)) {
            let cause = format!("the demo's `termaxa {}` failed", arguments[0]);
            return Err(Failure::usage(cause, "Its own message is above."));
        }
        Ok(())
    }

    /// This binary in the project, out of reach of the user's own state and settings.
    fn command(&self, arguments: &[&str]) -> Result<Command, Failure> {
        let mut command = Command::new(env::current_exe()?);
        command.args(arguments).current_dir(&self.root);
        command.env("HOME", &self.home).env("USERPROFILE", &self.home).env("PAGER", "");
        command.env_remove("CLAUDE_PROJECT_DIR");
        for (name, _) in env::vars_os() {
            if name.to_string_lossy().starts_with("TERMAXA_") && name != "TERMAXA_NO_COLOR" {
                command.env_remove(name);
            }
        }
        Ok(command)
    }

    fn expect_drafts(&self, expected: usize) -> Result<(), Failure> {
        let found = fs::read_dir(self.root.join("drafts")).map_or(0, Iterator::count);
        if found != expected {
            return Err(broken(&format!("the demo expected {expected} drafts and found {found}")));
        }
        say!("{GOOD}drafts/ now holds {found} files.{GOOD:#}");
        Ok(())
    }

    fn expect_text(&self, name: &str, expected: &str) -> Result<(), Failure> {
        if fs::read_to_string(self.root.join(name))? != expected {
            return Err(broken(&format!("the demo's {name} is not as it should be")));
        }
        Ok(())
    }
}

fn broken(cause: &str) -> Failure {
    Failure::usage(cause, "Please report this.")
}
