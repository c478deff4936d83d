//! `check`, `explain`, `run`, `policy` and `demo`.

use crate::scratch::Scratch;

#[test]
fn the_exit_status_is_the_verdict() {
    let scratch = Scratch::with_policy(
        "default: deny\nrules:\n- {match: 'ls*', action: allow}\n- {match: pwd, action: Ask}\n",
    );
    let status = |words: &[&str]| scratch.termaxa(&[&["check"], words].concat()).status;
    assert_eq!([&["ls", "-l"][..], &["pwd"], &["--", "whoami"]].map(status), [0, 3, 4]);
}

#[test]
fn json_has_the_typed_effects_and_the_impact() {
    let report = Scratch::new().termaxa(&["check", "--json", "rm", "-rf", "drafts"]).json();
    assert_eq!(
        [&report["decision"], &report["rule"], &report["effects"][0]["kind"]],
        ["deny", "rm-rf", "delete"]
    );
    assert_eq!(report["effects"][0]["target"]["place"], "project");
    assert_eq!(report["impact"]["paths"][0]["tally"]["files"], 3);
}

#[test]
fn a_phrase_given_as_one_word_stays_data() {
    Scratch::new().termaxa(&["check", "git", "commit", "-m", "tidy; rm -rf src"]).ok();
}

#[test]
fn checks_never_feed_the_breaker() {
    let scratch = Scratch::new();
    for _ in 0..4 {
        assert_eq!(scratch.termaxa(&["check", "rm -r drafts"]).status, 3);
    }
    assert_eq!(scratch.judge("rm -r drafts").verdict, "ask");
}

#[test]
fn control_characters_are_shown_escaped() {
    for subcommand in ["check", "explain"] {
        let text = Scratch::new().termaxa(&[subcommand, "rm 'a\x1b[2K\rb\u{9b}'"]).text();
        assert!(text.contains("[2K") && !text.contains(['\x1b', '\r', '\u{9b}']), "{text:?}");
    }
}

#[test]
fn colour_is_off_in_a_pipe_unless_forced_and_no_color_wins() {
    let mut scratch = Scratch::new();
    let is_coloured = |scratch: &Scratch| scratch.termaxa(&["check", "ls"]).stdout.contains('\x1b');
    assert!(!is_coloured(&scratch));
    scratch.env.push(("CLICOLOR_FORCE".into(), "1".into()));
    assert!(is_coloured(&scratch));
    scratch.env.push(("NO_COLOR".into(), String::new()));
    assert!(!is_coloured(&scratch));
}

#[test]
fn run_keeps_stdout_and_the_status_for_the_command() {
    let ran = Scratch::new().termaxa(&["run", "--", "sh", "-c", "echo out; exit 7"]);
    assert_eq!((ran.status, &*ran.stdout, &*ran.stderr), (7, "out\n", ""));
}

#[test]
fn run_takes_a_yes_only_from_a_terminal() {
    let scratch = Scratch::new();
    assert_eq!(scratch.sh("echo y | termaxa run -- rm notes.txt").status, 1);
    assert_eq!(scratch.at_terminal(&["run", "--", "rm", "notes.txt"], "n\n").status, 1);
    assert_eq!(scratch.at_terminal(&["run", "--", "rm", "-rf", "notes.txt"], "y\n").status, 1);
    assert!(scratch.read("notes.txt").is_some());

    let ran = scratch.at_terminal(&["run", "--", "rm", "notes.txt"], "YES\n").ok();
    assert!(ran.stdout.is_empty() && ran.stderr.contains("termaxa rollback b-"), "{ran:?}");
    assert_eq!(scratch.read("notes.txt"), None);
    scratch.termaxa(&["undo", "--yes"]).ok();
    assert_eq!(scratch.read("notes.txt").unwrap(), "the only copy of notes.txt\n");
}

#[test]
fn the_demo_runs_and_leaves_no_state() {
    let scratch = Scratch::new();
    let text = scratch.termaxa(&["demo"]).ok().text();
    assert!(
        ["Tidy up", "asks", "holds 0 files", "holds 4 files", "deny"]
            .iter()
            .all(|part| text.contains(part)),
        "{text}"
    );
    assert!(!scratch.home.join(".termaxa").exists());
}

#[test]
fn json_where_there_is_none_names_the_commands_that_have_it() {
    let scratch = Scratch::new();
    for arguments in [&["paths", "--json"][..], &["explain", "--json", "ls"], &["--json"]] {
        let ran = scratch.termaxa(arguments);
        assert_eq!(ran.status, 2);
        assert!(ran.stderr.contains("check, diff, doctor"), "{}", ran.stderr);
    }
}

#[test]
fn there_are_completions_and_a_man_page() {
    let scratch = Scratch::new();
    assert!(scratch.termaxa(&["completions", "bash"]).ok().stdout.contains("rollback"));
    assert!(scratch.termaxa(&["man"]).ok().stdout.contains(".TH termaxa"));
}
