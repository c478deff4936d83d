//! Runs `fixtures/commands/*.cases`. Set `TERMAXA_CASES=TOPIC` for one file.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use termaxa_parse::{Call, Content, Kind, Shell, read};
use termaxa_policy::{Facts, Policy, Preset};

use crate::shop;

/// A keyword, and its text with any `| ` lines that continue it. A blank line is an empty keyword.
fn entries(text: &str) -> Vec<(usize, &str, String)> {
    let mut entries: Vec<(usize, &str, String)> = Vec::new();
    for (index, line) in text.lines().enumerate().filter(|(_, line)| !line.starts_with('#')) {
        match (line.trim_start().strip_prefix('|'), entries.last_mut()) {
            (Some(more), Some((.., text))) => {
                write!(text, "\n{}", more.strip_prefix(' ').unwrap_or(more)).unwrap()
            }
            _ => {
                let (keyword, rest) = line.split_once(' ').unwrap_or((line, ""));
                entries.push((index + 1, keyword, rest.trim_start().to_owned()));
            }
        }
    }
    entries
}

/// Judges one file's cases. Returns the ones that are wrong, and every case with its effects.
fn run(file: &Path) -> (String, String) {
    let mut shown = String::new();
    let (mut policy, fresh) = (Policy::starter().unwrap(), shop::world());
    let (mut world, mut shell, mut wrong) = (fresh.clone(), None, String::new());
    for (line, keyword, text) in entries(&std::fs::read_to_string(file).unwrap()) {
        match keyword {
            "" => world = fresh.clone(),
            "preset" => policy = Policy::new(Preset::named(&text).unwrap().parse().unwrap()),
            "shell" => shell = serde_json::from_value::<Shell>(text.into()).ok(),
            "file" => {
                let (name, content) = text.split_once('\n').unwrap_or((&text, ""));
                world.add_file(
                    Path::new(shop::PROJECT).join(name),
                    Some(&format!("{content}\n")),
                    Content::Unsaved,
                );
            }
            "allow" | "ask" | "deny" | "stop" => {
                let plan = read(
                    &Call::Shell { command: text.clone(), shell },
                    shop::PROJECT.as_ref(),
                    &world,
                );
                let got = policy.settle(&policy.judge(&plan), &Facts::default()).decision.as_str();
                writeln!(shown, "{got:5} {}", text.lines().next().unwrap_or_default()).unwrap();
                let effects = plan.effects().filter(|effect| effect.kind() != Kind::Nothing);
                effects.take(6).for_each(|effect| writeln!(shown, "        {effect}").unwrap());
                if got != keyword && (keyword != "stop" || got == "allow") {
                    let name = file.file_name().unwrap().display();
                    writeln!(wrong, "{name}:{line}: want {keyword}, got {got}: {text}").unwrap();
                    plan.effects()
                        .take(8)
                        .for_each(|effect| writeln!(wrong, "    {effect}").unwrap());
                }
            }
            other => panic!("{}:{line}: unknown keyword `{other}`", file.display()),
        }
    }
    (wrong, shown)
}

#[test]
fn every_case_gets_its_verdict() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/commands");
    let only = std::env::var("TERMAXA_CASES").unwrap_or_default();
    let mut files: Vec<PathBuf> =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|end| end == "cases"));
    files.retain(|file| file.file_stem().unwrap().to_string_lossy().starts_with(&only));
    files.sort();
    assert!(!files.is_empty(), "no cases match `{only}`");
    let (wrong, shown): (String, Vec<String>) = files.iter().map(|file| run(file)).unzip();
    assert!(wrong.is_empty(), "\n{wrong}");

    let mut settings = insta::Settings::new();
    settings.set_snapshot_path(folder.join("snapshots"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    for (file, shown) in files.iter().zip(shown) {
        settings
            .bind(|| insta::assert_snapshot!(file.file_stem().unwrap().to_str().unwrap(), shown));
    }
}
