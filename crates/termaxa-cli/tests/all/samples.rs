//! Keeps the README's console samples true. `cargo xtask fixtures --accept` rewrites them.

use std::path::Path;

use crate::scratch::Scratch;

const FENCE: &str = "```console\n";

/// Runs each `$ ` line of a sample in a fresh project, and returns the session as a terminal shows it.
fn replay(sample: &str) -> String {
    let scratch = Scratch::new();
    scratch.write(
        "../tidy.c",
        "#include <unistd.h>\nint main(void) { return unlink(\"notes.txt\"); }\n",
    );
    scratch.sh("cc -o tidy ../tidy.c && termaxa init").ok();
    let commands = sample.lines().filter_map(|line| line.strip_prefix("$ "));
    let shown = commands
        .map(|line| format!("$ {line}\n{}", scratch.sh(&format!("exec 2>&1; {line}")).stdout));
    scratch.steady(&shown.collect::<String>())
}

#[test]
fn the_readme_shows_what_the_binary_prints() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../README.md");
    let readme = std::fs::read_to_string(&path).unwrap();
    let mut stretches = readme.split(FENCE);
    let mut truth = stretches.next().unwrap().to_owned();
    for stretch in stretches {
        let (sample, rest) = stretch.split_once("```").unwrap();
        truth += &format!("{FENCE}{}```{rest}", replay(sample));
    }
    if std::env::var("INSTA_UPDATE").as_deref() == Ok("always") {
        return std::fs::write(path, truth).unwrap();
    }
    assert!(readme.contains(FENCE) && truth == readme, "the README should read:\n{truth}");
}
