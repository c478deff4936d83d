//! `cargo xtask docs`: writes the files that are made from the code.

use std::fs;
use std::path::Path;
use std::process::Command;

use termaxa_policy::Preset;

use crate::{Result, cargo, execute, picture, root, target, write_file};

const NOTICE: &str = "<!-- Written by `cargo xtask docs`. -->";
const LINE_WIDTH: usize = 110;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Write nothing, and fail if a file is out of date
    #[arg(long)]
    check: bool,
}

pub(crate) fn run(options: &Options) -> Result {
    // Building only the binary would choose other features than the tests do, and so would build
    // the dependencies a second time.
    execute(cargo().args(["build", "--quiet", "--workspace", "--all-targets"]))?;
    let binary = target().join("debug/termaxa");
    let commands = format!("{NOTICE}\n# Commands\n{}", reference(&binary, &[])?);
    let mut files = vec![
        ("docs/commands.md".to_owned(), commands),
        ("docs/demo.svg".to_owned(), picture::of_the_demo(&binary)?),
        ("docs/programs.md".to_owned(), programs()),
        ("examples/presets/policy.schema.json".to_owned(), termaxa_policy::schema()),
    ];
    for preset in Preset::ALL {
        files.push((format!("examples/presets/{}.yaml", preset.name()), preset.text().to_owned()));
    }

    for (name, text) in files {
        let path = root().join(&name);
        if fs::read_to_string(&path).is_ok_and(|present| present == text) {
            continue;
        }
        if options.check {
            return Err(format!("{name} is out of date. Run `cargo xtask docs`.").into());
        }
        write_file(&path, &text)?;
        println!("Wrote {name}.");
    }
    Ok(())
}

/// The help of one command, then that of each of its subcommands.
fn reference(binary: &Path, words: &[&str]) -> Result<String> {
    let output = Command::new(binary).args(words).arg("--help").env("NO_COLOR", "1").output()?;
    let help: Vec<_> = str::from_utf8(&output.stdout)?.lines().map(str::trim_end).collect();
    let level = if words.len() > 1 { "###" } else { "##" };
    let title = [&["termaxa"], words].concat().join(" ");
    let mut page = format!("\n{level} {title}\n\n```text\n{}\n```\n", help.join("\n"));
    for name in subcommands(&help) {
        page += &reference(binary, &[words, &[name]].concat())?;
    }
    Ok(page)
}

/// The subcommands that a help text lists before its options, apart from `help` itself.
fn subcommands<'a>(help: &[&'a str]) -> Vec<&'a str> {
    let mut names = Vec::new();
    for line in help.iter().take_while(|line| !matches!(**line, "Arguments:" | "Options:")) {
        let Some((name, _)) = line.strip_prefix("  ").and_then(|entry| entry.split_once(' '))
        else {
            continue;
        };
        if !name.is_empty() && name != "help" {
            names.push(name);
        }
    }
    names
}

fn programs() -> String {
    let names = termaxa_parse::known_programs();
    let mut page = format!(
        "{NOTICE}\n# Known programs\n\n\
         Termaxa knows what these {} programs do with their arguments, also when one is named by its path or with a\n\
         version. Any other program gets [an ask](reading-programs.md#unknown-programs), unless it is a file of the project.\n\
         [Contributing](contributing.md#add-a-program) shows how to add one.\n\n```text\n",
        names.len()
    );
    let mut line = String::new();
    for name in names {
        if line.len() + name.len() > LINE_WIDTH {
            page += std::mem::take(&mut line).trim_end();
            page.push('\n');
        }
        line += name;
        line.push(' ');
    }
    page + line.trim_end() + "\n```\n"
}
