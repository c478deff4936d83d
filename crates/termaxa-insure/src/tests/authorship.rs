//! Which files are the session's own.

use termaxa_parse::Content::{self, Created, Rewritten};

use super::bench::{Bench, SESSION};

/// A line that starts `user:` is no call of the agent's, and one that starts `opaque:` cannot be read.
const CASES: &[(&[&str], &str, Option<Content>)] = &[
    (&["echo 1 > new"], "new", Some(Created)),
    (&["echo 1 > new", "echo 2 >> new", "echo 3 > new"], "new", Some(Created)),
    (&["opaque: mkdir made; echo 1 > made/new"], "made/new", Some(Created)),
    (&["echo 1 > new", "opaque: echo 2 >> new"], "new", Some(Created)),
    (&["echo 1 > theirs"], "theirs", Some(Rewritten)),
    (&["echo 1 >> theirs"], "theirs", None),
    (&["opaque: echo 1 > theirs"], "theirs", None),
    (&["echo 1 > new", "user: echo 2 > new"], "new", None),
    (&["echo 1 > new", "user: echo 2 >> new", "echo 3 >> new"], "new", None),
    (&["echo 1 > new", "mv new moved"], "moved", Some(Created)),
    (&["echo 1 > theirs", "mv theirs moved"], "moved", Some(Rewritten)),
    (&["mv theirs moved"], "moved", None),
    (&["echo 1 > new", "mv theirs new"], "new", None),
    (&["mv theirs moved && perl -pi -e s/t/T/ moved"], "moved", None),
    (&["cp theirs moved && rm theirs"], "moved", None),
    (&["opaque: mv theirs moved; echo 1 >> moved"], "moved", None),
    (&["user: echo 1 > ../far; sleep 0.05", "opaque: mv ../far moved"], "moved", None),
    (
        &["opaque: git init -q sub; cp theirs sub; git -C sub add .", "user: touch sub/.git/index"],
        "sub/.git/index",
        Some(Created),
    ),
];

#[test]
fn a_file_is_the_agents_until_someone_else_has_a_hand_in_it() {
    for (lines, name, expected) in CASES {
        let bench = Bench::new("echo theirs > theirs");
        for line in *lines {
            match line.split_once(": ") {
                Some(("user", script)) => drop(bench.sh(script)),
                Some((_, script)) => drop(bench.run_opaque(script)),
                None => drop(bench.run(line)),
            }
        }
        let path = bench.project.join(name);
        assert_eq!(bench.store.authorship(SESSION)(&path), *expected, "{lines:?}");
        assert_eq!(bench.store.authorship("another")(&path), None);
    }
}

#[test]
fn the_log_of_a_background_command_stays_the_agents_as_it_grows() {
    let bench = Bench::new("");
    let command = "./serve > dev.log";
    bench.insure(command);
    bench.sh("echo up > dev.log; echo mine > other");
    let ending = crate::Ending { background: true, ran_for: None };
    bench.store.finish(command, ending, &bench.budget).unwrap();
    bench.run_opaque("echo served >> dev.log");
    bench.sh("echo more | tee -a dev.log other");
    let owner = |name| bench.store.authorship(SESSION)(&bench.project.join(name));
    assert_eq!([owner("dev.log"), owner("other")], [Some(Created), None]);
}
