//! `cargo xtask docs`: writes the files that are made from the code.

use std::fs;
use std::path::Path;
use std::process::Command;

use termaxa_policy::Preset;

use crate::{Result, cargo, execute, root, target};

const NOTICE: &str = "<!-- Written by `cargo xtask docs`. -->";
const LINE_WIDTH: usize = 110;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Write nothing, and fail if a file is out of date
    #[arg(long)]
    check: bool,
}

pub(crate) fn run(options: &Options) -> Result {
    // With the whole workspace's features, so that nothing which the tests built is built again.
    execute(cargo().args(["build", "--quiet", "--workspace", "--all-targets"]))?;
    let binary = target().join("debug/termaxa");
    let mut files = vec![
        (
            "docs/commands.md".to_owned(),
            format!("{NOTICE}\n# Commands\n{}", reference(&binary, &[])?),
        ),
        ("docs/programs.md".to_owned(), programs()),
        ("examples/presets/policy.schema.json".to_owned(), termaxa_policy::schema()),
    ];
    let presets = Preset::ALL.iter();
    files.extend(presets.map(|preset| {
        (format!("examples/presets/{}.yaml", preset.name()), preset.text().to_owned())
    }));

    for (name, text) in files {
        let path = root().join(&name);
        if fs::read_to_string(&path).is_ok_and(|present| present == text) {
            continue;
        }
        if options.check {
            return Err(format!("{name} is out of date. Run `cargo xtask docs`.").into());
        }
        fs::create_dir_all(path.parent().unwrap_or(root()))?;
        fs::write(path, text)?;
        println!("Wrote {name}.");
    }
    Ok(())
}

/// The help of one command, then that of each of its subcommands.
fn reference(binary: &Path, words: &[&str]) -> Result<String> {
    let help = Command::new(binary).args(words).arg("--help").env("NO_COLOR", "1").output()?;
    let help: Vec<_> = str::from_utf8(&help.stdout)?.lines().map(str::trim_end).collect();
    let level = if words.len() > 1 { "###" } else { "##" };
    let mut page = format!(
        "\n{level} {}\n\n```text\n{}\n```\n",
        [&["termaxa"], words].concat().join(" "),
        help.join("\n")
    );
    let listed = help
        .iter()
        .skip_while(|line| **line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    for name in
        listed.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help")
    {
        page += &reference(binary, &[words, &[name]].concat())?;
    }
    Ok(page)
}

fn programs() -> String {
    let names = termaxa_parse::known_programs();
    let mut page = format!(
        "{NOTICE}\n# Known programs\n\nThe gate reads these {} program names, also when they are given by path or with a version. \
         Any other\nprogram asks, unless it is a file of the project. [Contributing](contributing.md) shows how to add one.\n\n```text\n",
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
