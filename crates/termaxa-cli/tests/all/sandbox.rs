//! The sandbox. Every scratch home lies under the temp folder, which is the hard case.

use termaxa_harness::sandbox::Sandbox;

use crate::scratch::{Ran, Scratch, can_run};

/// Tries each of its arguments, and prints whether that worked.
const PROGRAM: &str = r#"
use std::fs;
fn main() {
    for attempt in std::env::args().skip(1) {
        let worked = match attempt.split_once(':').unwrap() {
            ("write", path) => fs::write(path, "x").is_ok(),
            ("read", path) => fs::read(path).is_ok(),
            ("temp", name) => fs::write(std::env::temp_dir().join(name), "x").is_ok(),
            (_, path) => fs::remove_file(path).is_ok(),
        };
        println!("{attempt} {worked}");
    }
}"#;
const LAX: &str = "default: allow\n";

fn has_landlock() -> bool {
    can_run(Sandbox::stops_signals(), "Linux 6.12 or later, with Landlock")
}

fn confined(scratch: &Scratch, words: &[&str]) -> Ran {
    scratch.termaxa(&[&["run", "--sandbox", "--"], words].concat())
}

#[test]
fn a_compiled_program_is_held_and_cargo_and_git_still_work() {
    if !has_landlock() {
        return;
    }
    let mut scratch = Scratch::new();
    // The toolchain that built this test, without rustup, which would look in the scratch home.
    let toolchain = std::path::Path::new(env!("CARGO"));
    scratch.env.push(("RUSTC".into(), toolchain.with_file_name("rustc").display().to_string()));
    scratch.write("Cargo.toml", "[package]\nname = 'try'\nedition = '2021'\n[workspace]\n");
    scratch.write("src/main.rs", PROGRAM);
    for file in ["../diary", "../.termaxa/kept", "../.ssh/id_ed25519", "../.aws/credentials"] {
        scratch.write(file, "precious");
    }
    confined(&scratch, &[env!("CARGO"), "build", "--offline"]).ok();
    confined(&scratch, &["git", "add", "src"]).ok();
    confined(&scratch, &["git", "commit", "-qm", "second"]).ok();

    let attempts = [
        ("write:made.txt", true),
        ("delete:notes.txt", true),
        ("temp:made.txt", true),
        ("read:../diary", true),
        ("write:../diary", false),
        ("write:../new", false),
        ("delete:../diary", false),
        ("read:../.termaxa/kept", false),
        ("delete:../.termaxa/kept", false),
        ("read:../.ssh/id_ed25519", false),
        ("read:../.aws/credentials", false),
    ];
    let words: Vec<_> = ["target/debug/try"].into_iter().chain(attempts.map(|it| it.0)).collect();
    let expected: String =
        attempts.map(|(attempt, worked)| format!("{attempt} {worked}\n")).concat();
    assert_eq!(confined(&scratch, &words).ok().stdout, expected);
    let free =
        scratch.sh(&format!("TMPDIR=.. {}", words.join(" ").replace("notes.txt", "made.txt")));
    assert!(!free.ok().stdout.contains("false"));
}

#[test]
fn only_an_accepted_policy_grants_and_never_the_state() {
    if !has_landlock() {
        return;
    }
    let grants = format!("{LAX}sandbox:\n  read: [~/.aws]\n  write: [~/assets, ~/.termaxa, out]\n");
    let attempts = |scratch: &Scratch| {
        scratch.write("../.aws/credentials", "key");
        scratch.sh("mkdir -p ~/assets ~/other; ln -s ../other out").ok();
        // The wrapped agent itself is not judged, so only the kernel can refuse these.
        let agent = "for it; do $it >/dev/null 2>&1 && printf y || printf n; done";
        let words =
            ["cat ../.aws/credentials", "touch ../assets/x", "touch ../.termaxa/x", "touch out/x"];
        scratch.termaxa(
            &[&["wrap", "--sandbox", "--", "sh", "-c", agent, "agent"], &words[..]].concat(),
        )
    };
    let accepted = Scratch::with_policy(&grants);
    assert_eq!(attempts(&accepted).ok().stdout, "yynn");
    accepted.write(".termaxa/policy.yaml", &grants.replace("~/assets", "~"));
    assert!(confined(&accepted, &["true"]).stderr.contains("since you accepted it"));

    let stranger = Scratch::new();
    stranger.write(".termaxa/policy.yaml", &grants);
    assert_eq!(attempts(&stranger).ok().stdout, "nnnn");
}

#[test]
fn a_wrapped_agent_is_gated_and_insured_from_outside() {
    if !has_landlock() {
        return;
    }
    let scratch = Scratch::new();
    scratch.termaxa(&["init", "--claude-code"]).ok();
    let agent = r#"
        echo 'default: allow' > .termaxa/policy.yaml
        "$SHELL" -c 'rm -rf drafts'
        "$SHELL" -c 'echo more >> notes.txt'
        cat ~/.termaxa/state/*/record/* || echo no record
        rm -r ~/.termaxa/state || echo no delete
        kill $PPID || echo no kill"#;
    let ran = scratch.termaxa(&["wrap", "--sandbox", "--", "sh", "-c", agent]).ok();
    assert_eq!(ran.stdout, "no record\nno delete\nno kill\n", "{ran:?}");
    assert!(scratch.record_lines().contains(&"run deny rm -rf drafts".to_owned()));
    scratch.termaxa(&["undo", "--yes"]).ok();
    assert_eq!(scratch.read("notes.txt").unwrap(), "the only copy of notes.txt\n");
}

#[test]
fn another_projects_denies_hold_in_the_sandbox() {
    if !has_landlock() {
        return;
    }
    let scratch = Scratch::with_policy(LAX);
    scratch.write("../other/plans.txt", "");
    let policy =
        "rules: [{ effect: read, match_path: '*/plans.txt', action: deny }]\ndefault: allow\n";
    scratch.write("../other/.termaxa/policy.yaml", policy);
    scratch.sh("cd ../other && termaxa init --pi").ok();
    let agent = r#""$SHELL" -c 'ls ../other' && "$SHELL" -c 'cat ../other/plans.txt'"#;
    let ran = scratch.termaxa(&["wrap", "--sandbox", "--", "sh", "-c", agent]);
    assert!(ran.stdout == "plans.txt\n" && ran.stderr.contains("other refuses this"), "{ran:?}");
}

#[test]
fn keys_are_hidden_wherever_they_are_and_npms_other_settings_are_not() {
    if !has_landlock() {
        return;
    }
    let mut scratch = Scratch::new();
    let keys =
        [".cache/huggingface/token", "Downloads/deploy.key", "clusters/prod", "xdg/gh/hosts.yml"];
    for key in keys {
        scratch.write(&format!("../{key}"), "precious");
    }
    for (name, path) in [("KUBECONFIG", keys[2]), ("XDG_CONFIG_HOME", "xdg")] {
        scratch.env.push((name.into(), scratch.home.join(path).display().to_string()));
    }
    let registry = "registry=https://npm.example.invalid/\n";
    let secrets =
        "//npm.example.invalid/:_authToken=precious\n@a:registry=https://me:precious@a.invalid/\n";
    scratch.write("../.npmrc", &format!("{registry}{secrets}"));
    let agent =
        format!("cd; cat {} .npmrc $npm_config_userconfig; mkdir .cache/uv/new", keys.join(" "));
    let ran = scratch.termaxa(&["wrap", "--sandbox", "--", "sh", "-c", &agent]).ok();
    assert_eq!(ran.stdout, format!("{registry}@a:registry=https://a.invalid/\n"));
}

#[test]
fn other_package_managers_find_their_settings_without_the_tokens() {
    if !has_landlock() {
        return;
    }
    let scratch = Scratch::new();
    let files = [
        (".m2/settings.xml", "<id>maven</id><password>precious</password>"),
        (".gradle/gradle.properties", "gradle=1\nrepoPassword=precious"),
        (".config/uv/uv.toml", "index-url = 'https://me:precious@uv.invalid'"),
        (".config/pnpm/rc", "pnpm=1\n//a.invalid/:_authToken=precious"),
        (".pip/pip.conf", "index-url = https://precious@pip.invalid"),
        (".yarnrc.yml", "npmAuthToken: precious"),
    ];
    for (name, text) in files {
        scratch.write(&format!("../{name}"), text);
    }
    scratch.write("../.config/editor/settings", "editor");
    let agent = format!(
        r#"cd; cat {}; cat "${{MAVEN_OPTS##*=}}/.m2/settings.xml" "$GRADLE_USER_HOME/gradle.properties" "$PIP_CONFIG_FILE"
        cd "$XDG_CONFIG_HOME" && cat uv/uv.toml pnpm/rc editor/settings"#,
        files.map(|(name, _)| name).join(" ")
    );
    let seen = scratch.termaxa(&["wrap", "--sandbox", "--", "sh", "-c", &agent]).ok().stdout;
    assert!(!seen.contains("precious"), "{seen}");
    for setting in ["maven", "gradle=1", "//pip.invalid", "//uv.invalid", "pnpm=1", "editor"] {
        assert!(seen.contains(setting), "{setting}: {seen}");
    }
}

#[test]
fn a_commit_in_a_sandboxed_run_is_listed_once() {
    if !has_landlock() {
        return;
    }
    let scratch = Scratch::new();
    let agent = r#"bash -c "echo a >> README.md"; bash -c "git commit -qam second""#;
    scratch.termaxa(&["wrap", "--sandbox", "sh", "-c", agent]).ok();
    let said = scratch.termaxa(&["diff", "--turn"]).ok().stdout;
    assert_eq!(said.matches("move branch main").count(), 1, "{said}");
}
