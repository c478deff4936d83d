//! Keeps the manual's console samples true. `cargo xtask fixtures --accept` rewrites them.

use std::path::Path;

use termaxa_policy::{POLICY_PATH, Preset};

use crate::cluster::Cluster;
use crate::scratch::Scratch;
use crate::timeline::turn;

const FENCE: &str = "```console\n";

/// Runs each `$ ` line of a sample, and returns the session as a terminal shows it.
fn replay(scratch: &Scratch, sample: &str) -> String {
    let commands = sample.lines().filter_map(|line| line.strip_prefix("$ "));
    let shown = commands
        .map(|line| format!("$ {line}\n{}", scratch.sh(&format!("exec 2>&1; {line}")).stdout));
    let text = scratch.steady(&shown.collect::<String>());
    regex::Regex::new(r"\b[0-9a-f]{8}\b").unwrap().replace_all(&text, "COMMIT").into_owned()
}

/// Checks that each sample of a page is what `session` makes of it.
fn assert_true(page: &str, session: impl Fn(&str) -> String) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(page);
    let text = std::fs::read_to_string(&path).unwrap();
    let mut stretches = text.split(FENCE);
    let mut truth = stretches.next().unwrap().to_owned();
    for stretch in stretches {
        let (sample, rest) = stretch.split_once("```").unwrap();
        truth += &format!("{FENCE}{}```{rest}", session(sample));
    }
    if std::env::var("INSTA_UPDATE").as_deref() == Ok("always") {
        return std::fs::write(path, truth).unwrap();
    }
    assert!(text.contains(FENCE) && truth == text, "{page} should read:\n{truth}");
}

fn two_prompts(scratch: &Scratch) {
    turn(scratch, "Add a cart", &["echo 'cart = []' > cart.py"]);
    turn(
        scratch,
        "Tidy up",
        &["rm notes.txt", "mv cart.py src/", "git add src && git commit -qm tidy"],
    );
}

#[test]
fn the_page_on_going_back_shows_what_the_binary_prints() {
    assert_true("docs/going-back.md", |sample| {
        let scratch = Scratch::new();
        two_prompts(&scratch);
        replay(&scratch, sample)
    });
}

#[test]
fn the_verdicts_in_the_manual_are_what_the_binary_prints() {
    for page in ["docs/getting-started.md", "docs/tuning.md", "docs/insurance.md"] {
        assert_true(page, |sample| replay(&Scratch::new(), sample));
    }
}

#[test]
fn the_readme_shows_what_the_binary_prints() {
    assert_true("README.md", |sample| {
        let scratch = Scratch::new();
        scratch.write(
            "../tidy.c",
            "#include <unistd.h>\nint main(void) { return unlink(\"notes.txt\"); }\n",
        );
        scratch.sh("cc -o tidy ../tidy.c && termaxa init").ok();
        replay(&scratch, sample)
    });
}

#[test]
fn the_databases_page_shows_what_the_binary_prints() {
    let schema = "
        CREATE TABLE users (id int PRIMARY KEY);
        CREATE TABLE orders (user_id int REFERENCES users);
        CREATE TABLE reviews (user_id int REFERENCES users);
        CREATE TABLE sessions (user_id int REFERENCES users);
        INSERT INTO users SELECT generate_series(1, 50000);
        ANALYZE users;";
    let Some((cluster, scratch)) = Cluster::start(schema) else { return };
    scratch.write(POLICY_PATH, Preset::Standard.text());
    scratch.at_terminal(&["policy", "accept"], "").ok();
    assert_true("docs/databases.md", |sample| {
        replay(&scratch, sample).replace(&cluster.socket(), "/var/run/postgresql")
    });
}
